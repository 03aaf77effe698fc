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
	"github.com/orrery/orrery/internal/deskdata"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms/knapsack"
	"github.com/orrery/orrery/runtime/bundle"
)

//go:embed testdata/unruly.go
var unruly []byte

// compiled maps a source to the function that compiles it once.
var compiled sync.Map

func compile(t testing.TB, source []byte) []byte {
	return compileOnce(t, "plain", source, compiler.Compile)
}

// Layered compiles the guest or the checker of a task set.
func Layered(t testing.TB, source []byte) []byte {
	return compileOnce(t, "layered", source, compiler.CompileLayered)
}

func compileOnce(t testing.TB, way string, source []byte, with func(context.Context, string, []byte, compiler.Kind) ([]byte, error)) []byte {
	t.Helper()
	once, _ := compiled.LoadOrStore(way+string(source), sync.OnceValues(func() ([]byte, error) {
		return with(context.Background(), "guest.go", source, compiler.Builtin)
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

// Source returns the contents of a guest with no family, compiled as a bundle with or without a task set needs it.
func Source(t testing.TB, source, state, tasks string) bundle.Contents {
	t.Helper()
	c := bundle.Contents{Source: []byte(source), Task: []byte(state)}
	if tasks == "" {
		c.Wasm = compile(t, c.Source)
	} else {
		c.Wasm, c.Tasks = Layered(t, c.Source), []byte(tasks)
	}
	return c
}

// Desk is the example of a task set, with a database of about that many bytes and the default checker.
func Desk(t testing.TB, bytes int) bundle.Contents {
	t.Helper()
	source := testenv.Must(os.ReadFile(filepath.Join(testenv.Root(t), "guest", "examples", "desk", "main.go")))(t)
	return Source(t, string(source), string(deskdata.State(bytes)), string(deskdata.Tasks()))
}

//go:embed testdata/bank.go
var bank string

// The texts in BankTasks that no agent may see.
const (
	SecretBrief  = "SECRET-BRIEF"
	SecretExpect = "SECRET-EXPECT"
	SecretAmount = "73519"
)

// BankState and BankTasks go with testdata/bank.go.
const (
	BankState = `{"balances":{"ann":100,"bob":5},"log":[]}`
	BankTasks = `{"id":"pay","split":"train","instruction":"Pay Bob 30.","solution":[{"tool":"pay","arguments":{"from":"ann","to":"bob","amount":30}}]}
{"id":"ask","split":"test","patch":{"balances":{"cy":9,"bob":null}},"user":["Pay Ann 4.","Thanks."],"solution":[{"say":"Hello?"},{"tool":"pay","arguments":{"from":"cy","to":"ann","amount":4}},{"tool":"hang_up"}]}
{"id":"brief","split":"test","state":{"balances":{"di":90000,"ed":0}},"user":"` + SecretBrief + `","expect":"` + SecretExpect + `","solution":[{"say":"Hello?"},{"tool":"pay","arguments":{"from":"di","to":"ed","amount":` + SecretAmount + `}}]}
`
)

// Bank is a small task set: one task has no user, one a script and a patch, and one a brief and a state.
func Bank(t testing.TB) bundle.Contents { return Source(t, bank, BankState, BankTasks) }
