package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/runtime/trace"
)

// A recorder appends to a trace file. It has no buffer, so a killed server loses no
// finished episode. A nil recorder records nothing.
type recorder struct {
	mu   sync.Mutex
	file *os.File
	// lost is the first failure to write.
	lost error
}

func openRecorder(path string) (*recorder, error) {
	if path == "" {
		return nil, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, files.Named(path, err)
	}
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, files.Named(path, err)
	}
	if err := prepare(f); err != nil {
		f.Close()
		return nil, files.Named(path, err)
	}
	return &recorder{file: f}, nil
}

// prepare refuses a file that holds anything but traces, and drops the torn line
// that a full disk or a kill may have left.
func prepare(f *os.File) error {
	info, err := f.Stat()
	if err != nil || info.Size() == 0 {
		return err
	}
	start, last, err := lastLine(f, info.Size())
	if err != nil {
		return err
	}
	if len(last) > 0 && !json.Valid(last) && opensTrace(last) {
		if err := f.Truncate(start); err != nil {
			return err
		}
		return prepare(f)
	}
	for _, err := range trace.Read(io.NewSectionReader(f, 0, info.Size())) {
		if err != nil {
			return errors.New("it is not a trace file, so nothing will be added to it; choose another path")
		}
		break
	}
	if len(last) > 0 {
		_, err = f.WriteString("\n")
	}
	return err
}

func opensTrace(line []byte) bool {
	opening := []byte(`{"format":1,"abi":`)
	return bytes.HasPrefix(line, opening) || bytes.HasPrefix(opening, line)
}

// lastLine returns what follows the last newline, and where it starts.
func lastLine(f *os.File, size int64) (start int64, line []byte, err error) {
	for length := int64(4096); ; length *= 4 {
		tail := make([]byte, min(length, size))
		if _, err := f.ReadAt(tail, size-int64(len(tail))); err != nil {
			return 0, nil, err
		}
		if i := bytes.LastIndexByte(tail, '\n'); i >= 0 || length >= size {
			return size - int64(len(tail[i+1:])), tail[i+1:], nil
		}
	}
}

func (r *recorder) write(t *trace.Trace) error {
	if r == nil {
		return nil
	}
	line, err := jsontext.Line(t)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	n, err := r.file.Write(line)
	if err != nil {
		r.lost = cmp.Or(r.lost, err)
		// The disk may have room again later, and a torn line would hide all that follow it.
		if info, err := r.file.Stat(); err == nil && n > 0 {
			_ = r.file.Truncate(info.Size() - int64(n))
		}
	}
	return err
}

func (r *recorder) close() error {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = r.file.Sync() // a pipe has no use for it, and says so
	return errors.Join(r.lost, r.file.Close())
}
