package recipe

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/cache"
	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/internal/python"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/internal/testpack"
)

// A suite is one of CPython's test modules.
type suite struct {
	module string
	least  int // tests that must pass, so that no skip hides them
	// failures explains each test that is expected to fail, by its name within the module.
	failures map[string]string
}

var suites = []suite{
	{"test_decimal", 708, nil},
	{"test_datetime", 947, nil},
	{"test_re", 160, nil},
	{"test_json", 166, nil},
	{"test_sqlite3", 473, nil},
	{"test_dataclasses", 248, nil},
	{"test_collections", 114, nil},
	{"test_deque", 77, nil},
	{"test_defaultdict", 11, nil},
	{"test_ordered_dict", 293, nil},
	// These cover what edits.go changes.
	{"test_functools", 276, nil},
	{"test_float", 48, nil},
}

// cpythonTests reads the suites and their helpers from the pinned source.
func cpythonTests(t *testing.T) python.Files {
	archive := testenv.Must(cpythonSource.fetch(t.Context(), filepath.Join(testenv.Must(cache.Dir())(t), "sources")))(t)
	files := python.Files{"main.py": testenv.Must(os.ReadFile("testdata/cpython.py"))(t)}
	err := walk(archive, func(name string, content io.Reader) (err error) {
		_, name, ok := strings.Cut(name, "/Lib/test/")
		wanted := func(s suite) bool { return under(name, s.module, s.module+".py") }
		if ok && (!strings.HasPrefix(name, "test_") || slices.ContainsFunc(suites, wanted)) {
			files["test/"+name], err = io.ReadAll(content)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestPythonPassesItsOwnTests(t *testing.T) {
	if os.Getenv("ORRERY_CPYTHON_TESTS") == "" {
		t.Skip("it is slow: run `make test-cpython`")
	}
	p := testpack.Need(t, pack.Python)
	files := cpythonTests(t)
	for _, s := range suites {
		t.Run(s.module, func(t *testing.T) {
			t.Parallel()
			script := python.Script{Pack: p, Files: files, Main: "main.py", Args: []string{s.module}}
			if testenv.Long() {
				script.Args = append(script.Args, "cpu", "decimal")
			}
			var got struct {
				Ran     int
				Skipped map[string]int    // by reason
				Failed  map[string]string // tracebacks by test
			}
			if err := json.Unmarshal(testenv.Must(script.Output(t.Context()))(t), &got); err != nil {
				t.Fatal(err)
			}
			prefix := "test." + s.module + "."
			for test, traceback := range got.Failed {
				if s.failures[strings.TrimPrefix(test, prefix)] == "" {
					t.Errorf("%s fails, with no explanation:\n%s", test, traceback)
				}
			}
			for test := range s.failures {
				if got.Failed[prefix+test] == "" {
					t.Errorf("%s is listed as failing, but does not", test)
				}
			}
			skipped := 0
			for reason, n := range got.Skipped {
				t.Logf("%d skipped: %s", n, reason)
				skipped += n
			}
			passed := got.Ran - skipped - len(got.Failed)
			t.Logf("%d passed, %d skipped, %d failed", passed, skipped, len(got.Failed))
			if passed < s.least {
				t.Errorf("only %d passed, want %d", passed, s.least)
			}
		})
	}
}
