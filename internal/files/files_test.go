package files

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
)

func TestTextReadsAlikeHoweverItWasSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.txt")
	for _, saved := range []string{"é1", "\xef\xbb\xbfé1", "\xff\xfe\xe9\x001\x00", "\xfe\xff\x00\xe9\x001"} {
		if err := Write(path, []byte(saved), true); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadText(path, 6); got != "é1" || err != nil {
			t.Errorf("%q reads as %q, %v", saved, got, err)
		}
	}
	_, err := Read(path, 5)
	testenv.WantError(t, err, "a.txt: larger than the limit")
}

func TestAFileIsWrittenWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a")
	for range 2 {
		if err := Write(path, []byte("first"), false); err != nil {
			t.Fatal(err)
		}
	}
	if err := Write(path, []byte("second"), false); !errors.Is(err, ErrExists) {
		t.Errorf("overwriting gave %v", err)
	}
	err := Replace(path, true, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return io.ErrShortWrite
	})
	if got := testenv.Must(os.ReadFile(path))(t); err == nil || string(got) != "first" || len(testenv.Must(os.ReadDir(dir))(t)) != 1 {
		t.Errorf("a failed write left %q, with the error %v", got, err)
	}
}

func TestWritersOfOnePathTakeTurns(t *testing.T) {
	for _, force := range []bool{false, true} {
		path := filepath.Join(t.TempDir(), "a")
		var wrote atomic.Int32
		var writers sync.WaitGroup
		for _, letter := range []string{"a", "b", "c", "d"} {
			writers.Go(func() {
				err := Replace(path, force, func(w io.Writer) (err error) {
					for range 200 {
						_, err = io.WriteString(w, letter)
						runtime.Gosched()
					}
					return err
				})
				if err == nil {
					wrote.Add(1)
				} else if !errors.Is(err, ErrExists) && !errors.Is(err, ErrBusy) {
					t.Error(err)
				}
			})
		}
		writers.Wait()
		got := string(testenv.Must(os.ReadFile(path))(t))
		if got != strings.Repeat(got[:1], 200) || !force && wrote.Load() != 1 {
			t.Errorf("force %t: %d succeeded, and left %q", force, wrote.Load(), got)
		}
	}
}
