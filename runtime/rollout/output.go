package rollout

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/runtime/trace"
)

// An output is a trace file that a run appends to.
type output struct {
	path string
	// length is where the run's whole episodes end. Anything after it is replaced,
	// but not before there is an episode to put there.
	length  int64
	file    *os.File
	summary Summary
	// last is the last episode that the file held before this run.
	last *trace.Trace
}

type finished struct {
	trace *trace.Trace
	line  []byte
}

func encode(t *trace.Trace) (finished, error) {
	line, err := jsontext.Line(t)
	return finished{t, line}, err
}

// resume reads what a run has written so far, and deletes those episodes from wanted.
func resume(path string, wanted map[string]bool, force bool) (*output, error) {
	out := &output{path: path}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist), force:
		return out, nil
	case err != nil:
		return nil, files.Named(path, err)
	case !info.Mode().IsRegular() && !info.IsDir():
		return out, nil // a pipe or a device has no past
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, files.Named(path, err)
	}
	defer f.Close()
	for lines := bufio.NewReader(f); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) && tornTrace(line, wanted) {
			out.summary.Resumed = out.summary.Episodes
			return out, nil
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, files.Named(path, err)
		}
		if len(bytes.TrimSpace(line)) > 0 {
			t, bad := trace.Decode(line)
			if err != nil || bad != nil || !wanted[t.ID] {
				return nil, fmt.Errorf("%s: %w", path, files.ErrExists)
			}
			delete(wanted, t.ID)
			out.summary.add(t)
			out.last = t
		}
		out.length += int64(len(line))
	}
}

// tornTrace reports whether a last line with no newline is what a killed run
// leaves: nothing, or the start of one of its own episodes.
func tornTrace(line []byte, wanted map[string]bool) bool {
	const opening, beforeID = `{"format":`, `"id":"`
	if n := min(len(line), len(opening)); string(line[:n]) != opening[:n] {
		return false
	}
	_, rest, _ := bytes.Cut(line, []byte(beforeID))
	if id, _, whole := bytes.Cut(rest, []byte(`"`)); whole {
		return wanted[string(id)]
	}
	return !bytes.Contains(line, []byte("}"))
}

func (o *output) keep(f finished, progress func(done, total int), total int) error {
	if o.file == nil {
		if err := o.open(); err != nil {
			return files.Named(o.path, err)
		}
	}
	if _, err := o.file.Write(f.line); err != nil {
		return files.Named(o.path, err)
	}
	o.summary.add(f.trace)
	if progress != nil {
		progress(o.summary.Episodes, total)
	}
	return nil
}

func (o *output) open() (err error) {
	if err := os.MkdirAll(filepath.Dir(o.path), 0o777); err != nil {
		return err
	}
	if o.file, err = os.OpenFile(o.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
		return err
	}
	if info, err := o.file.Stat(); err != nil || !info.Mode().IsRegular() {
		return err
	}
	return o.file.Truncate(o.length)
}

func (o *output) close() error {
	if o.file == nil {
		return nil
	}
	return o.file.Close()
}
