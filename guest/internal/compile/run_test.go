package compile_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/orrery/orrery/guest/internal/compile"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/sandbox"
)

var programLimits = sandbox.Limits{Fuel: sandbox.ProgramFuel, Output: 16 << 20}

func build(t testing.TB, source []byte) []byte {
	t.Helper()
	wasm, diagnostics, err := compile.Compile("main.go", source)
	if err != nil || diagnostics != nil {
		t.Fatal(err, diagnostics)
	}
	return wasm
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	return testenv.Must(os.ReadFile(path))(t)
}

func load(t testing.TB, wasm []byte, limits sandbox.Limits) *sandbox.Module {
	t.Helper()
	return testenv.Must(sandbox.Load(wasm, sandbox.Wazero, limits))(t)
}

// run returns what a program writes to both its outputs, and how it ends.
func run(t testing.TB, wasm []byte) (string, sandbox.Result) {
	t.Helper()
	var output strings.Builder
	result, err := load(t, wasm, programLimits).Run(t.Context(), &output, &output)
	if err != nil {
		t.Fatal(err)
	}
	return output.String(), result
}

// eachProgram runs a subtest for each program in dir, with the output that it should give.
func eachProgram(t *testing.T, dir string, test func(t *testing.T, path, want string)) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	if len(paths) == 0 {
		t.Fatalf("no programs in %s", dir)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			test(t, path, string(read(t, strings.TrimSuffix(path, ".go")+".out")))
		})
	}
}

func checkOutput(t *testing.T, path, want string) {
	got, result := run(t, build(t, read(t, path)))
	if got != want || result.Trap != "" {
		t.Errorf("trap %q %s\ngot:\n%s\nwant:\n%s", result.Trap, result.Detail, got, want)
	}
}

func TestModelWrittenPrograms(t *testing.T) {
	eachProgram(t, testenv.Shared(t, "programs/core"), checkOutput)
}

func TestPrograms(t *testing.T) { eachProgram(t, "testdata/programs", checkOutput) }

// The expected outputs are the toolchain's, and stay so.
func TestProgramsUnderGo(t *testing.T) {
	if !testenv.Long() {
		t.Skip("set ORRERY_LONG=1")
	}
	eachProgram(t, "testdata/programs", func(t *testing.T, path, want string) {
		if got := string(testenv.Must(exec.Command("go", "run", path).Output())(t)); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	})
}

func TestTraps(t *testing.T) {
	for _, test := range []struct {
		body   string
		trap   sandbox.Trap
		detail string
	}{
		{`panic("no stock")`, sandbox.TrapPanic, "no stock"},
		{`panic(failure{})`, sandbox.TrapPanic, "it failed"},
		{`type code int8; panic(code(-3))`, sandbox.TrapPanic, "main.code(-3)"},
		{`panic(2.5)`, sandbox.TrapPanic, "2.5"},
		{`s := []int{1}; _ = s[len(s)+1]`, sandbox.TrapPanic, "runtime error: index out of range [2] with length 1"},
		{`defer func() { panic("second") }(); panic("first")`, sandbox.TrapPanic, "second"},
		{`defer func() { recover() }(); deep(0)`, sandbox.TrapDepth, "stack overflow"},
		{`defer func() { recover() }(); n := 1 << 40; _ = make([]int, n)`, sandbox.TrapMemory, "out of memory"},
		{`defer func() { recover() }(); for s := "x"; ; { s += s }`, sandbox.TrapMemory, ""},
	} {
		_, result := run(t, build(t, fmt.Appendf(nil, `package main
			type failure struct{}
			func (failure) Error() string { return "it failed" }
			func deep(n int) int { var a [1000]int; a[n%%9] = n; return deep(n+1) + a[n%%7] }
			func main() { %s }`, test.body)))
		if result.Trap != test.trap || test.detail != "" && result.Detail != test.detail {
			t.Errorf("%s: got trap %q %q, want %q %q", test.body, result.Trap, result.Detail, test.trap, test.detail)
		}
	}
}

func TestOutputIsTheSameEachTime(t *testing.T) {
	source := read(t, "testdata/guests/churn.go")
	var modules [4][]byte
	var group sync.WaitGroup
	for i := range modules {
		group.Go(func() { modules[i], _, _ = compile.Compile(fmt.Sprint(i, ".go"), source) })
	}
	group.Wait()
	for _, wasm := range modules {
		if wasm == nil || !bytes.Equal(wasm, modules[0]) {
			t.Fatal("concurrent compilations of one source differ")
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	source := read(b, "testdata/guests/churn.go")
	for b.Loop() {
		b.ReportMetric(float64(len(build(b, source))), "bytes")
	}
}
