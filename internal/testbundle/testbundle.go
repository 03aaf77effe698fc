// Package testbundle makes bundles for tests, without admission.
package testbundle

import (
	"context"
	_ "embed"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms/knapsack"
	"github.com/orrery/orrery/runtime/bundle"
)

//go:embed testdata/unruly.go
var unruly []byte

// compiled maps a source to the function that compiles it once.
var compiled sync.Map

func compile(t testing.TB, source []byte) []byte {
	t.Helper()
	once, _ := compiled.LoadOrStore(string(source), sync.OnceValues(func() ([]byte, error) {
		return compiler.Compile(context.Background(), "guest.go", source, compiler.Builtin)
	}))
	return testenv.Must(once.(func() ([]byte, error))())(t)
}

// Unruly is a knapsack guest whose driver is honest, and which also has a tool for
// each way to misbehave; see testdata/unruly.go.
func Unruly(t testing.TB) bundle.Contents {
	t.Helper()
	f := knapsack.Family
	task := testenv.Must(f.Task(1, nil, nil))(t)
	return bundle.Contents{
		Manifest: bundle.Manifest{Family: f.Name, FamilyVersion: f.Version, Size: task.Size(), Rules: task.Rules()},
		Source:   unruly, Wasm: compile(t, unruly), Task: testenv.Must(task.MarshalJSON())(t),
	}
}

// Stockroom is the example of a plain tool bundle.
func Stockroom(t testing.TB) bundle.Contents {
	t.Helper()
	dir := filepath.Join(testenv.Root(t), "guest", "examples", "stockroom")
	source := testenv.Must(os.ReadFile(filepath.Join(dir, "main.go")))(t)
	return bundle.Contents{Source: source, Wasm: compile(t, source), Task: testenv.Must(os.ReadFile(filepath.Join(dir, "state.json")))(t)}
}

// Make returns contents as a bundle.
func Make(t testing.TB, c bundle.Contents) *bundle.Bundle {
	t.Helper()
	return testenv.Must(bundle.Decode(testenv.Must(bundle.Encode(c))(t)))(t)
}

// Write writes contents to NAME.orrery in a folder, and returns the path.
func Write(t testing.TB, dir, name string, c bundle.Contents) string {
	t.Helper()
	return testenv.Write(t, filepath.Join(dir, name+bundle.Extension), testenv.Must(bundle.Encode(c))(t))
}
