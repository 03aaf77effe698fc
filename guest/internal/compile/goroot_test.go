package compile_test

import (
	"bytes"
	gobuild "go/build"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/guest/internal/compile"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/sandbox"
)

// What becomes of one of Go's own test programs.
const (
	passed     = "passed"
	excluded   = "outside the language"
	noLibrary  = "refused for want of a library"
	refused    = "refused by a limit"
	stopped    = "stopped by a limit"
	miscompile = "accepted and wrong"
)

var outsideLanguage = regexp.MustCompile(`^(goroutines|channels|select|complex numbers|package "(unsafe|reflect|C)")`)

// mustPass lists the programs for which a refusal or a limit is a failure too.
const mustPass = "testdata/goroot.txt"

// TestGoTests runs the "// run" programs in GOROOT/test. They check themselves,
// and print nothing unless there is a .out file.
func TestGoTests(t *testing.T) {
	dirs, step := []string{".", "ken", "typeparam"}, 10
	if testenv.Long() {
		step = 1
	}
	runGoTests(t, dirs, step)
}

// TestGoRegressions runs the programs that once showed a bug in a Go compiler.
func TestGoRegressions(t *testing.T) {
	if !testenv.Long() {
		t.Skip("set ORRERY_LONG=1")
	}
	runGoTests(t, []string{"fixedbugs", "interface", "abi"}, 1)
}

func runGoTests(t *testing.T, dirs []string, step int) {
	counts := map[string]int{}
	root, paths := goTests(t, dirs)
	pinned := strings.Fields(string(read(t, mustPass)))
	for _, name := range pinned {
		if slices.Contains(dirs, filepath.Dir(name)) && !slices.Contains(paths, filepath.Join(root, name)) {
			t.Errorf("%s lists %s, which this Go does not have as a program to run", mustPass, name)
		}
	}
	for i := 0; i < len(paths); i += step {
		name := filepath.ToSlash(strings.TrimPrefix(paths[i], root))
		t.Run(name, func(t *testing.T) {
			outcome, why := tryGoTest(t, paths[i])
			counts[outcome]++
			switch listed := slices.Contains(pinned, name); {
			case outcome == miscompile, listed && outcome != passed:
				t.Errorf("%s: %s", outcome, why)
			case !listed && outcome == passed:
				t.Logf("it passes, so add it to %s: %s", mustPass, name)
			case outcome != passed && outcome != excluded:
				t.Logf("%s: %s", outcome, why)
			}
		})
	}
	t.Log(counts)
}

func goTests(t *testing.T, dirs []string) (root string, paths []string) {
	output, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	root = filepath.Join(strings.TrimSpace(string(output)), "test") + string(filepath.Separator)
	if _, err := os.Stat(root); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("this installation of Go has no test folder")
	}
	context := gobuild.Default
	context.GOOS, context.GOARCH, context.CgoEnabled = "wasip1", "wasm", false
	for _, dir := range dirs {
		all, _ := filepath.Glob(filepath.Join(root, dir, "*.go"))
		for _, path := range all {
			if ok, _ := context.MatchFile(filepath.Split(path)); ok && bytes.HasPrefix(read(t, path), []byte("// run\n")) {
				paths = append(paths, path)
			}
		}
	}
	return root, paths
}

func tryGoTest(t *testing.T, path string) (outcome, why string) {
	wasm, diagnostics, err := compile.Compile(filepath.Base(path), read(t, path))
	has := func(match func(string) bool) bool {
		return slices.ContainsFunc(diagnostics, func(d compile.Diagnostic) bool { return match(d.Message) })
	}
	switch {
	case err != nil:
		t.Fatal(err)
	case has(outsideLanguage.MatchString):
		return excluded, diagnostics[0].String()
	case has(func(message string) bool { return strings.HasSuffix(message, "not in the guest library") }):
		return noLibrary, diagnostics[0].String()
	case diagnostics != nil:
		return refused, diagnostics[0].String()
	}
	want, _ := os.ReadFile(strings.TrimSuffix(path, ".go") + ".out")
	got, result := run(t, wasm)
	switch {
	case slices.Contains([]sandbox.Trap{sandbox.TrapFuel, sandbox.TrapDepth, sandbox.TrapMemory}, result.Trap):
		return stopped, string(result.Trap)
	case result.Trap != "" || result.Status != 0 || got != string(want):
		return miscompile, string(result.Trap) + " " + result.Detail + "\n" + got[:min(len(got), 1000)]
	}
	return passed, ""
}
