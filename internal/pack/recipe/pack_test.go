package recipe

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/internal/python"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/internal/testpack"
	"github.com/orrery/orrery/sandbox"
)

// script runs a file of testdata, which must exit with 0, and returns what it prints.
func script(t *testing.T, p *pack.Pack, name string, files python.Files, args ...string) string {
	t.Helper()
	files[name] = testenv.Must(os.ReadFile("testdata/" + name))(t)
	return string(testenv.Must(python.Script{Pack: p, Files: files, Main: name, Args: args}.Output(t.Context()))(t))
}

func TestPythonPackIsWhatTheRecipeIsKnownToBuild(t *testing.T) {
	if p := testpack.Need(t, pack.Python); !p.Current() {
		t.Errorf("the pack's digest is %s; if the recipe has changed, build both packs and add them to known.go", p.Digest)
	}
}

func TestPythonLibrary(t *testing.T) {
	p := testpack.Need(t, pack.Python)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a script reached a server") }))
	defer server.Close()
	script(t, p, "library.py", python.Files{}, server.URL)
}

func TestPythonRecursion(t *testing.T) {
	script(t, testpack.Need(t, pack.Python), "recursion.py", python.Files{})
}

func TestPythonFull(t *testing.T) {
	if !testenv.Long() {
		t.Skip("it needs python-full: run `make test-packs-long`")
	}
	p := testpack.Need(t, pack.PythonFull)
	if !p.Current() {
		t.Errorf("the pack's digest is %s, which known.go lacks", p.Digest)
	}
	script(t, p, "models.py", python.Files{})
}

func TestPythonFilesBehaveAsLinuxDoes(t *testing.T) {
	p := testpack.Need(t, pack.Python)
	if runtime.GOOS != "linux" {
		t.Skip("other systems have other error numbers")
	}
	native := testenv.Program(t, "python3")
	seeds := 3
	if testenv.Long() {
		seeds = 40
	}
	for seed := range seeds {
		dir, files := t.TempDir(), python.Files{}
		for _, name := range []string{"a/a/a", "a/a/b", "a/b", "a/c/d", "b/d/c", "b/b", "c"} {
			files["tree/"+name] = []byte("the file " + name)
			testenv.Write(t, filepath.Join(dir, name), files["tree/"+name])
		}
		want := testenv.Must(exec.Command(native, "testdata/shuffle_files.py", dir, strconv.Itoa(seed)).Output())(t)
		got := strings.Split(script(t, p, "shuffle_files.py", files, "/app/tree", strconv.Itoa(seed)), "\n")
		for i, line := range strings.Split(string(want), "\n") {
			if got[i] != line {
				t.Fatalf("seed %d: got %q, want %q", seed, got[i], line)
			}
		}
	}
}

// evaluator returns a state of the bare pack, and a function that evaluates an expression in such a state.
func evaluator(t *testing.T) (sandbox.State, func(sandbox.State, string) sandbox.Result) {
	p := testpack.Need(t, pack.Python)
	m := testenv.Must(sandbox.Load(p.Wasm(), "", sandbox.Limits{Fuel: sandbox.ProgramFuel}))(t)
	m = m.WithFiles(pack.Mount(p.Files(), pack.NewTree(map[string][]byte{
		"orrery/orrery_boot.py": []byte("import _orrery, json, os, threading\ndef dispatch(op, tool, text): return eval(text, globals())"),
		"app/note":              []byte("old"),
	})))
	eval := func(s sandbox.State, text string) sandbox.Result {
		return testenv.Must(m.Call(t.Context(), s, sandbox.Request{Input: []byte(text)}))(t)
	}
	return eval(testenv.Must(m.Init(t.Context()))(t).State, "''").State, eval
}

func TestPythonAnswers(t *testing.T) {
	start, eval := evaluator(t)
	for text, want := range map[string]struct {
		status uint32
		trap   sandbox.Trap
		says   string
	}{
		`"é" * 2`:                              {says: "éé"},
		`"` + strings.Repeat("x", 5000) + `y"`: {says: "xy"},
		`1, "\ud800"`:                          {status: 1, says: `\ud800`},
		`1 / 0`:                                {trap: sandbox.TrapPanic, says: "ZeroDivisionError"},
		`7`:                                    {trap: sandbox.TrapPanic, says: "TypeError"},
		`threading.Event().wait()`:             {trap: sandbox.TrapPanic, says: "deadlock"},
		`"x" * 2**29`:                          {trap: sandbox.TrapMemory},
	} {
		r := eval(start, text)
		if r.Status != want.status || r.Trap != want.trap || !strings.Contains(string(r.Output)+r.Detail, want.says) {
			t.Errorf("%.40s gave %d %q, trap %q %q; want %+v", text, r.Status, r.Output, r.Trap, r.Detail, want)
		}
	}
	if !eval(start, `str(_orrery.end())`).Ended {
		t.Error("end did not end the episode")
	}
}

func TestPythonFilesAreState(t *testing.T) {
	start, eval := evaluator(t)
	written := eval(start, `str(open("/app/note", "a").write("er"))`).State
	const read = `open("/app/note").read()`
	if before, after := eval(start, read).Output, eval(written, read).Output; string(before) != "old" || string(after) != "older" {
		t.Errorf("the file is %q before the write and %q after it", before, after)
	}
}

func TestPythonReadsAndComparesWithoutGrowingTheState(t *testing.T) {
	start, eval := evaluator(t)
	const make = `[{"id": n, "tags": [str(n), n / 2]} for n in range(20000)]`
	base := eval(start, `str(globals().update(a=`+make+`, b=`+make+`))`).State.AsBase()
	for _, text := range []string{
		`str(_orrery.same(a, b))`,
		`str(all(os.stat(folder + "/" + name) for folder, _, names in os.walk("/lib/python3.13/xml") for name in names))`,
	} {
		r := eval(base, text)
		if size := len(testenv.Must(r.State.MarshalBinary())(t)); string(r.Output) != "True" || size > 64<<10 {
			t.Errorf("%s gave %q%s, and a state of %d bytes", text, r.Output, r.Detail, size)
		}
	}
}
