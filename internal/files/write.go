package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrExists marks a refusal to overwrite another run's output.
var ErrExists = errors.New("already exists with other contents; choose another path, or give --force")

// Write makes a file whole or not at all. Unless force is set, it refuses to
// replace a file that holds anything else.
func Write(path string, data []byte, force bool) error {
	if !force {
		switch old, err := os.ReadFile(path); {
		case err == nil && bytes.Equal(old, data):
			return nil
		case err == nil && len(old) > 0:
			return fmt.Errorf("%s: %w", path, ErrExists)
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return Named(path, err)
		}
	}
	return Replace(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Replace fills a temporary file and renames it to path, making its folder if need be.
func Replace(path string, fill func(io.Writer) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Named(path, err)
	}
	// A rename would put a plain file in the place of a device or a pipe.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s: not a regular file", path)
	}
	// The name is fixed, so a run that follows a killed one clears what that left.
	temporary := filepath.Join(dir, "."+filepath.Base(path)+".partial")
	f, err := os.Create(temporary)
	if err != nil {
		return Named(path, err)
	}
	defer os.Remove(temporary)
	if err := fill(f); err != nil {
		f.Close()
		return err
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return Named(path, err)
	}
	if err := os.Rename(temporary, path); err != nil {
		return Named(path, err)
	}
	return nil
}
