// Package os gives a guest its output streams and Exit. There are no files.
package os

import "github.com/orrery/orrery/guest/internal/std/internal/host"

type File struct{ fd int }

var (
	Stdout = &File{1}
	Stderr = &File{2}
)

func (f *File) Write(b []byte) (n int, err error) {
	host.Write(f.fd, b)
	return len(b), nil
}

func (f *File) WriteString(s string) (n int, err error) { return f.Write([]byte(s)) }

func Exit(code int) { host.Exit(code) }
