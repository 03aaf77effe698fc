package envscaler_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/importer/envscaler"
	"github.com/orrery/orrery/internal/importer/importertest"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/internal/testpack"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

type object = map[string]any

func write(t *testing.T, dir, name string, v any) {
	testenv.Write(t, filepath.Join(dir, name), testenv.Must(json.Marshal(v))(t))
}

func environment(code string) object {
	var tools []object
	// Upstream gives a parameter that is Optional[Any] the type null.
	parameters := json.RawMessage(`{"type": "object", "properties": {"name": {"type": ["null"]}, "all": {"type": "array", "items": {"type": ["null"]}}}}`)
	for _, name := range []string{"look", "order", "tag", "unwritten"} {
		tools = append(tools, object{"type": "function", "function": object{"name": name, "description": "A tool.", "parameters": parameters}})
	}
	return object{"env_class_code": code, "environment_introduction": "A shop.", "constraints_rules": []string{"Be fair."}, "tools": tools}
}

// scenario has a check function for each expression, in which s is the final state.
func scenario(env, id string, expressions ...string) object {
	var checks []object
	for _, e := range expressions {
		checks = append(checks, object{"check_item": e, "check_func": "def check_func(s):\n    " + e})
	}
	return object{
		"env_id": env, "env_class_name": "Shop", "task_id": id, "task": "Order two pens.", "checklist_with_func": checks,
		"init_config": json.RawMessage(`{"stock": {"pen": {"price": 2.0, "count": 5, "note": null}}}`),
	}
}

func TestWrongPath(t *testing.T) {
	dir := t.TempDir()
	refused := func(says string) {
		t.Helper()
		_, err := envscaler.Import(t.Context(), dir)
		testenv.WantError(t, err, says)
	}
	write(t, dir, "other.json", []int{1})
	refused("has no JSON file of EnvScaler's environments")
	write(t, dir, "a.json", object{"env_1": environment("a")})
	refused("no JSON file of scenarios")
	write(t, dir, "b.json", object{"env_1": environment("b")})
	refused("give one id to different environments")
	testenv.Write(t, filepath.Join(dir, "b.json"), "[\n"+`{"env_id": "env_1", "init_config": {"limit": Infinity}, "task": "Wait."}]`)
	refused("b.json:2: it is not JSON")
	// The scenarios are found behind a byte-order mark, and a copy may be spaced in another way.
	testenv.Write(t, filepath.Join(dir, "b.json"), testenv.Must(json.MarshalIndent(object{"env_1": environment("a")}, "", " "))(t))
	testenv.Write(t, filepath.Join(dir, "c.JSON"), "\ufeff"+`[{"env_id": 1, "init_config": {}, "task": "Wait."}]`)
	refused("c.JSON: json: cannot unmarshal number into Go struct field scenario.env_id")
}

func TestPythonImport(t *testing.T) {
	testpack.Need(t, "python")
	dir, shop := t.TempDir(), string(testenv.Must(os.ReadFile("testdata/shop.py"))(t))
	testenv.Write(t, filepath.Join(dir, "suite/LICENSE"), "MIT License")
	for _, copy := range []string{"suite/one/", "suite/two/"} {
		write(t, dir, copy+"envs.json", object{
			"env_1": environment(shop), "env_2": environment(shop), "env_3": environment("def f():\n    import pytz"), "env_4": environment("class Shop"),
			"env_5": environment("raise ValueError('x' * 9999)"),
		})
		write(t, dir, copy+"rl.json", []object{
			scenario("env_1", "pens",
				`return s["stock"]["pen"]["count"] == initial_state["stock"]["pen"]["count"] - 2`,
				`return list(s["orders"].values())[0]["count"] == 2`,
				`return repr(s["stock"]["pen"]).startswith("{'price': 2.0, ") and s["stock"]["pen"]["note"] is None`),
			scenario("env_1", "pens", `return s["tags"][7] == {"red"} and s["tags"]["on"][0].year == 2020`, "return 1"),
			scenario("env_1", "zones", "import pytz"),
			scenario("env_1", "unchecked"), scenario("env_2", "unchecked"),
			scenario("env_3", "a", "return True"), scenario("env_4", "a", "return True"), scenario("env_5", "a", "return True"),
			scenario("env_9", "a", "return True"),
		})
	}
	found := testenv.Must(envscaler.Import(t.Context(), dir))(t)
	importertest.WantLines(t, found.Left, "env_9: no file defines it", "env_2: it has no scenario with check functions",
		"env_3: it needs the module pytz", "env_4: it does not load: SyntaxError",
		"env_5: it does not load: ValueError: "+strings.Repeat("x", 300)+"…, from dynamic_env.py:1")
	if len(found.Environments) != 1 {
		t.Fatalf("got %d environments, want 1", len(found.Environments))
	}
	e := found.Environments[0]
	if e.Name != "env_1" || e.Origin.Suite != "envscaler" || e.Origin.Licence != "MIT" {
		t.Errorf("got %s from %+v", e.Name, e.Origin)
	}
	importertest.WantLines(t, e.Origin.NotCarried,
		"1 of 4 scenarios have no check functions", "the scenario zones is left out: a check needs the module pytz", "upstream's other mode")
	for name, data := range e.Python.Files {
		if strings.Contains(string(data), "initial_state[") {
			t.Errorf("the tools' file %s holds a check", name)
		}
	}

	e.Limits.Calls = 4
	env, _ := importertest.Load(t, e)
	if got, want := env.Tasks(), []episode.ListedTask{{ID: "pens", Split: "rl"}, {ID: "pens#2", Split: "rl"}}; !slices.Equal(got, want) {
		t.Errorf("the tasks are %v, want %v", got, want)
	}
	instruction := testenv.Must(env.Start(t.Context(), episode.Setup{}))(t).Instruction()
	for _, want := range []string{"A shop.", "- Be fair.", "Order two pens."} {
		if !strings.Contains(instruction, want) {
			t.Errorf("the instruction lacks %q: %s", want, instruction)
		}
	}
	const order = `order {"item": "pen", "count": 2} => {'success': True}`
	const look = `look {"item": "pen"} => {'success': True, 'data': {'price': 2.0, 'count': 3, 'note': None}}`
	importertest.Check(t, env, []importertest.Play{
		{Name: "right", Task: "pens", Steps: []string{order, look, "bye Task Completed"}, Reward: 1},
		{Name: "quitting is finishing", Task: "pens", Steps: []string{order}, Reward: 1},
		{Name: "a check raises", Task: "pens", Steps: []string{"unwritten {} => Error: Invalid action"}, Reward: 0.3333},
		{Name: "half-done change stays", Task: "pens", Steps: []string{`order {"item": "pen", "count": 9} => {'success': False…`, `order {"item": "pen", "count": -7}`}, Reward: 0.6667},
		{Name: "a tool raises", Task: "pens", Steps: []string{order, "look {} => Error: <Exception>\nTraceback…"}, End: trace.Finished},
		{Name: "out of calls", Task: "pens", Steps: []string{order, look, look, look}, End: trace.CallLimit},
		{Name: "types reach the checks, and 1 is not True", Task: "pens#2", Steps: []string{`tag {"name": "red"} => None`}, Reward: 0.5},
		{Name: "another value", Task: "pens#2", Steps: []string{`tag {"name": "blue"}`}},
	})
}
