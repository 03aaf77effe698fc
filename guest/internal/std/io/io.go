// Package io holds the basic interfaces of input and output.
package io

import "errors"

var (
	EOF              = errors.New("EOF") //nolint:staticcheck // Go's name
	ErrUnexpectedEOF = errors.New("unexpected EOF")
	ErrShortWrite    = errors.New("short write")

	Discard Writer = discard{}
)

type Reader interface {
	Read(p []byte) (n int, err error)
}

type Writer interface {
	Write(p []byte) (n int, err error)
}

type Closer interface{ Close() error }

type ReadWriter interface {
	Reader
	Writer
}

type ReadCloser interface {
	Reader
	Closer
}

type WriteCloser interface {
	Writer
	Closer
}

type StringWriter interface {
	WriteString(s string) (n int, err error)
}

type ByteWriter interface{ WriteByte(c byte) error }

type ByteReader interface{ ReadByte() (byte, error) }

type RuneReader interface {
	ReadRune() (r rune, size int, err error)
}

type discard struct{}

func (discard) Write(p []byte) (int, error) { return len(p), nil }

func WriteString(w Writer, s string) (n int, err error) {
	if direct, ok := w.(StringWriter); ok {
		return direct.WriteString(s)
	}
	return w.Write([]byte(s))
}

func ReadAll(r Reader) ([]byte, error) {
	all, chunk := []byte{}, make([]byte, 512)
	for {
		n, err := r.Read(chunk)
		all = append(all, chunk[:n]...)
		if err == EOF { //nolint:errorlint // a Reader returns EOF itself
			return all, nil
		}
		if err != nil {
			return all, err
		}
	}
}

func ReadFull(r Reader, buf []byte) (n int, err error) {
	for n < len(buf) && err == nil {
		var more int
		more, err = r.Read(buf[n:])
		n += more
	}
	switch {
	case n == len(buf):
		return n, nil
	case n > 0 && err == EOF: //nolint:errorlint // a Reader returns EOF itself
		return n, ErrUnexpectedEOF
	}
	return n, err
}

type multiWriter struct{ writers []Writer }

func MultiWriter(writers ...Writer) Writer {
	return &multiWriter{append([]Writer(nil), writers...)}
}

func (m *multiWriter) Write(p []byte) (int, error) {
	for _, w := range m.writers {
		n, err := w.Write(p)
		if err == nil && n != len(p) {
			err = ErrShortWrite
		}
		if err != nil {
			return n, err
		}
	}
	return len(p), nil
}
