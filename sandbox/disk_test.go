//go:build unix

package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/wasm"
)

// crowd returns a runtime that holds many modules, and the folder of kept code.
func crowd(t *testing.T) (*Runtime, string) {
	runtime := NewRuntime(RuntimeConfig{})
	for step := range manyModules {
		must(runtime.Load(counter(step), Interpreter, Limits{}))
	}
	return runtime, filepath.Join(os.Getenv("ORRERY_CACHE"), "code")
}

// bulky is a guest that is worth keeping. Each call returns 7.
var bulky = newBuilder(0).export("orrery_call", "iii:i", slices.Repeat(code(i32(1), wasm.Drop), leastKept/3), i32(7)).Encode()

func playBulky(t *testing.T, runtime *Runtime, e Engine) {
	t.Helper()
	m := must(runtime.Load(bulky, e, Limits{}))
	defer m.Unload()
	if r := must(m.Call(t.Context(), first(t, m), Request{})); r.Status != 7 {
		t.Errorf("%s: %s", e, outcome(r))
	}
}

func keptFiles(folder string) []string { return must(filepath.Glob(filepath.Join(folder, "*", "*"))) }

func TestCodeIsKeptOnDiskOnceThereIsMuch(t *testing.T) {
	for _, e := range slices.DeleteFunc(Engines(), func(e Engine) bool { return e == Interpreter }) {
		t.Setenv("ORRERY_CACHE", t.TempDir())
		runtime, folder := crowd(t)
		if playBulky(t, NewRuntime(RuntimeConfig{}), e); len(keptFiles(folder)) != 0 {
			t.Fatalf("%s: a runtime with one module kept its code", e)
		}
		if playBulky(t, runtime, e); len(keptFiles(folder)) != 1 {
			t.Fatalf("%s: it kept %v", e, keptFiles(folder))
		}
		file := keptFiles(folder)[0]
		written := must(os.Stat(file))
		if playBulky(t, runtime, e); !os.SameFile(written, must(os.Stat(file))) {
			t.Errorf("%s: it compiled the module again", e)
		}

		if err := os.Truncate(file, written.Size()/2); err != nil {
			t.Fatal(err)
		}
		playBulky(t, runtime, e)
		if playBulky(t, runtime, e); must(os.Stat(file)).Size() != written.Size() {
			t.Errorf("%s: a damaged file was not replaced", e)
		}
	}
}

func TestAFolderThatOthersMayWriteToIsNotUsed(t *testing.T) {
	spoilers := []func(string) error{func(folder string) error { return os.Chmod(folder, 0o770) }}
	if os.Geteuid() == 0 {
		spoilers = append(spoilers, func(folder string) error { return os.Chown(folder, 1, 1) })
	}
	for i, spoil := range spoilers {
		t.Setenv("ORRERY_CACHE", t.TempDir())
		runtime, folder := crowd(t)
		if err := spoil(codeFolder()); err != nil {
			t.Fatal(err)
		}
		if playBulky(t, runtime, Wazero); len(keptFiles(folder)) != 0 {
			t.Errorf("case %d: it kept %v", i, keptFiles(folder))
		}
	}
}

func TestTheOldestCodeGoesFirst(t *testing.T) {
	t.Setenv("ORRERY_CACHE", t.TempDir())
	folder := codeFolder()
	below := must(os.MkdirTemp(folder, ""))
	var all []string
	for age := range 3 {
		path := filepath.Join(below, fmt.Sprint(age))
		f := must(os.Create(path))
		// The files are all holes.
		if f.Truncate(mostKept/2) != nil || f.Close() != nil || os.Chtimes(path, time.Time{}, time.Now().Add(-time.Duration(age)*time.Hour)) != nil {
			t.Fatal("a file could not be made")
		}
		all = append(all, path)
	}
	if codeFolder(); !slices.Equal(keptFiles(folder), all) {
		t.Errorf("a folder that was trimmed just now has %v", keptFiles(folder))
	}
	if err := os.Chtimes(folder, time.Time{}, time.Now().Add(-2*trimPeriod)); err != nil {
		t.Fatal(err)
	}
	if codeFolder(); !slices.Equal(keptFiles(folder), all[:2]) {
		t.Errorf("it kept %v", keptFiles(folder))
	}
}
