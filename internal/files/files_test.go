package files

import (
	"errors"
	"io"
	"os"
	"path/filepath"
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
	err := Replace(path, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return io.ErrShortWrite
	})
	if got := testenv.Must(os.ReadFile(path))(t); err == nil || string(got) != "first" || len(testenv.Must(os.ReadDir(dir))(t)) != 1 {
		t.Errorf("a failed write left %q, with the error %v", got, err)
	}
}
