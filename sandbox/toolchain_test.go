package sandbox

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/sandbox/internal/meter"
)

// built runs a compiler, and returns the module that it writes.
func built(t testing.TB, cmd *exec.Cmd, source string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.wasm")
	cmd.Args = append(cmd.Args, "-o", path, source)
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return must(os.ReadFile(path))
}

func goModule(t testing.TB, mode string) []byte {
	return built(t, exec.Command("go", "build", "-buildvcs=false", "-buildmode="+mode), "./testdata/goguest")
}

// goEngines leaves the engines that take seconds to compile Go's runtime to the long tests.
func goEngines(quick Engine) []Engine {
	if testenv.Long() {
		return Engines()
	}
	return []Engine{quick}
}

// The operations of testdata/goguest.
const (
	goNote = iota
	goAllocate
	goSleep
	goPanic
	goRecurse
	goEatMemory
	goSpin
)

func TestGoGuest(t *testing.T) {
	module, limits := goModule(t, "c-shared"), Limits{Fuel: 20_000_000, Memory: 16 << 20}
	fresh := loadFresh(t, module, limits)
	for _, e := range goEngines(Wazero) {
		m := load(t, module, e, limits)
		checkInterleaving(t, m, fresh, 1, 25, func(r *rand.Rand) Request {
			return Request{Op: r.Uint32N(goPanic + 1), Input: []byte{'a' + byte(r.IntN(26))}}
		})
		s := first(t, m)
		checkBudgets(t, m, s, Request{Op: goSleep})
		for op, want := range map[uint32]Trap{goPanic: TrapPanic, goRecurse: TrapDepth, goEatMemory: TrapMemory, goSpin: TrapFuel} {
			r := must(m.Call(t.Context(), s, Request{Op: op}))
			if r.Trap != want || op == goPanic && !strings.HasPrefix(r.Detail, "panic: asked to") {
				t.Errorf("%s, op %d: got %s, want trap %s", e, op, outcome(r), want)
			}
		}
	}
}

// checkProgram runs a program on the engines, and then with a naive counter.
func checkProgram(t *testing.T, module []byte, engines []Engine, stdout string, status uint32) {
	var outcomes []string
	var r Result
	for _, e := range engines {
		var out strings.Builder
		r = must(load(t, module, e, Limits{}).Run(t.Context(), &out, nil))
		if out.String() != stdout || r.Status != status || r.Trap != "" {
			t.Fatalf("%s: got %q and %s, want %q", e, &out, outcome(r), stdout)
		}
		outcomes = append(outcomes, outcome(r))
	}
	if len(slices.Compact(outcomes)) > 1 {
		t.Fatalf("%v differ: %q", engines, outcomes)
	}

	// The program needs WASI, so it counts inside the sandbox, and the test
	// adds what the services take.
	var hostFuel int64
	defer func(original []service) { services = original }(services)
	services = slices.Clone(services)
	for i, s := range services {
		services[i].serve = func(vm *machine, a *arguments) uint32 {
			before := vm.reserve
			defer func() { hostFuel += before - vm.reserve }()
			if i >= meter.FirstImport {
				hostFuel += 100
			}
			return s.serve(vm, a)
		}
	}
	counted := must(load(t, countNaively(module), Interpreter, Limits{Fuel: ProgramFuel}).Run(t.Context(), nil, nil))
	globals := counted.State.saved.globals
	if want := int64(globals[len(globals)-naiveGlobals]) + hostFuel; r.Fuel != want {
		t.Errorf("fuel is %d, and the naive count is %d", r.Fuel, want)
	}
}

func TestGoProgram(t *testing.T) {
	checkProgram(t, goModule(t, "exe"), goEngines(Interpreter), "2000-01-02 [guest] 0 true 0\n", 2)
}

func TestClangProgram(t *testing.T) {
	if os.Getenv("ORRERY_INTEROP") == "" {
		t.Skip("needs clang and wasi-libc: run make interop")
	}
	for _, flags := range []string{"-O0", "-O2 -mbulk-memory -msign-ext -mnontrapping-fptoint -mmutable-globals"} {
		module := built(t, exec.Command("clang", strings.Fields("--target=wasm32-wasi "+flags)...), "testdata/program.c")
		checkProgram(t, module, Engines(), "guest 3.9528 999 946684860 1 1\n", 3)
	}
}
