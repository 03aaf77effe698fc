package files

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/orrery/orrery/internal/setting"
)

// ErrExists marks a refusal to overwrite another run's output.
var ErrExists = setting.Error("already exists with other contents; choose another path, or force its replacement", "force")

// ErrBusy marks a refusal to write a file that another run is writing.
var ErrBusy = errors.New("another run is writing it; give each run a file of its own")

// Write makes a file whole or not at all. Unless force is set, it refuses to
// replace a file that holds anything else.
func Write(path string, data []byte, force bool) error {
	return Replace(path, force, func(w io.Writer) error {
		if _, err := w.Write(data); err != nil {
			return Named(path, err)
		}
		return nil
	})
}

// Replace is [Write] for what fill writes. It makes the folder if need be. Runs that
// write one path take turns, so each finds the other's whole file.
func Replace(path string, force bool, fill func(io.Writer) error) error {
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
	turn, err := await(temporary)
	if err != nil {
		return Named(path, err)
	}
	defer turn.Close()
	if err = fillAndRename(temporary, path, force, fill); err != nil {
		// After a rename the name may be the next run's.
		_ = os.Remove(temporary)
	}
	return err
}

// await locks the file that a name stands for once its last holder has renamed or removed it.
func await(path string) (*flock.Flock, error) {
	for {
		lock := flock.New(path, flock.SetPermissions(0o666), flock.SetFlag(os.O_CREATE|os.O_RDWR))
		if err := lock.Lock(); err != nil {
			return nil, err
		}
		held, err := lock.Stat()
		if err == nil && Names(path, held) {
			return lock, nil
		}
		if err := errors.Join(err, lock.Close()); err != nil {
			return nil, err
		}
	}
}

func fillAndRename(temporary, path string, force bool, fill func(io.Writer) error) error {
	f, err := os.Create(temporary)
	if err != nil {
		return Named(path, err)
	}
	sum := sha256.New()
	if err := fill(io.MultiWriter(f, sum)); err != nil {
		f.Close()
		return err
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return Named(path, err)
	}
	if err := mayReplace(path, force, sum.Sum(nil)); err != nil {
		return Named(path, err)
	}
	if err := os.Rename(temporary, path); err != nil {
		return Named(path, err)
	}
	return nil
}

// mayReplace refuses a file that a run is appending to and, unless forced, one that
// holds anything but the bytes with this hash.
func mayReplace(path string, force bool, want []byte) error {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) || force && err != nil {
		return nil
	}
	if err != nil {
		return err
	}
	defer f.Close()
	lock := flock.New(path, flock.SetFlag(os.O_RDWR))
	defer lock.Close()
	// The run that renamed the file here holds its lock a moment longer.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return ErrBusy
	}
	if force {
		return nil
	}
	sum := sha256.New()
	n, err := io.Copy(sum, f)
	if err == nil && n > 0 && !bytes.Equal(sum.Sum(nil), want) {
		return ErrExists
	}
	return err
}

// Names reports whether a path leads to this very file.
func Names(path string, file fs.FileInfo) bool {
	now, err := os.Stat(path)
	return err == nil && os.SameFile(now, file)
}

// Spare refuses an output that is one of the inputs, under whatever name.
func Spare(out string, inputs ...string) error {
	info, err := os.Stat(out)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	for _, in := range inputs {
		if Names(in, info) {
			return fmt.Errorf("%s: it is also the input %s, which would be lost; choose another path", out, in)
		}
	}
	return nil
}
