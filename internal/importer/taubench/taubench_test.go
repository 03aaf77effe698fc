package taubench_test

import (
	"path/filepath"
	"testing"

	"github.com/orrery/orrery/internal/importer/importertest"
	"github.com/orrery/orrery/internal/importer/taubench"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/internal/testpack"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

func TestWrongPath(t *testing.T) {
	dir := t.TempDir()
	_, err := taubench.Import(t.Context(), dir)
	testenv.WantError(t, err, "there is no tau_bench/envs/base.py under "+dir)
	testenv.Write(t, filepath.Join(dir, "tau_bench/envs/base.py"), "")
	_, err = taubench.Import(t.Context(), dir)
	testenv.WantError(t, err, "has no domain")
}

func TestPythonImport(t *testing.T) {
	testpack.Need(t, "python")
	found := testenv.Must(taubench.Import(t.Context(), importertest.Unpack(t, "testdata/suite.txtar")))(t)
	importertest.WantLines(t, found.Left,
		"charts: it needs the module numpy", "cut: it does not load: JSONDecodeError: Expecting value: line 1 column 2 (char 1), from tau_bench/envs/cut/env.py:2",
		"graded: it has its own calculate_reward", "strict: it needs the module pydantic")
	if len(found.Environments) != 1 {
		t.Fatalf("got %d environments, want 1", len(found.Environments))
	}
	bank := found.Environments[0]
	if o := bank.Origin; bank.Name != "bank" || o.Suite != "tau-bench" || o.Version != "0.7" || o.Licence != "MIT" {
		t.Errorf("got %s from %+v", bank.Name, o)
	}
	var tasks []string
	for _, task := range bank.Tasks {
		tasks = append(tasks, task.ID+" "+task.Split+" "+task.User.Brief)
	}
	importertest.WantLines(t, tasks, "test-0 test Pay bob 30.", "test-1 test", "test-2 test", "train-0 train You are bob", "hard-0 hard")

	env, admission := importertest.Load(t, bank)
	if len(admission.Flawed())+len(admission.Unpatched) > 0 {
		t.Errorf("tasks are flawed: %+v", admission)
	}
	if got := testenv.Must(env.Start(t.Context(), episode.Setup{}))(t).Instruction(); got != "Serve the bank's customers." {
		t.Errorf("the instruction is %q", got)
	}
	const pay, told = `pay {"who": "ann", "to": "bob", "amount": 30} => paid`, "bye BOB has 1,000."
	importertest.Check(t, env, []importertest.Play{
		{Name: "right", Task: "test-0", Steps: []string{pay, told}, Reward: 1},
		{Name: "another way", Task: "test-0", Reward: 1, Steps: []string{
			"say 1000", `pay {"who": "ann", "to": "bob", "amount": 40}`, `pay {"who": "bob", "to": "ann", "amount": 10}`, "bye bob",
		}},
		{Name: "phrase unsaid", Task: "test-0", Steps: []string{pay, "bye Bob has it."}},
		{Name: "call left out", Task: "test-0", Steps: []string{told}},
		{Name: "quits", Task: "test-0", Steps: []string{pay, "say Bob has 1000."}, End: trace.Quit},
		{Name: "float for int", Task: "test-0", Steps: []string{`pay {"who": "ann", "to": "bob", "amount": 30.0} => paid`, told}},
		{Name: "only a type changes", Task: "test-2", Steps: []string{`pay {"who": "ann", "to": "bob", "amount": 0.0} => paid`, "bye"}},
		{Name: "half-done change stays", Task: "test-0", Steps: []string{
			`pay {"who": "ann", "to": "eve", "amount": 1} => Error: 'eve'`, `show {"who": "ann"} => {"balance": 99, "cards": []}`, pay, told,
		}},
		{Name: "arguments are not mended", Task: "test-0", Reward: 1, Steps: []string{
			`pay {"who": "ann", "to": "bob", "amount": "30"} => Error: unsupported operand…`, `show {} => Error: Show.invoke() missing…`, pay, told,
		}},
		{Name: "a tool ends it", Task: "test-1", Steps: []string{`shut {"who": "bob"}`, "hand_over {} => handed over"}, End: trace.Finished, Reward: 1},
		{Name: "record not removed", Task: "test-1", Steps: []string{"hand_over {}"}, End: trace.Finished},
		{Name: "result is not text", Task: "train-0", Steps: []string{`shut {"who": "bob"}`, `shut {"who": "bob"}`}, End: trace.Finished},
		{Name: "pairs hash as a dict", Task: "hard-0", Steps: []string{`set_cards {"who": "ann", "cards": [[["fee", 2.0], ["kind", "gold"]]]}`, "bye"}, Reward: 1},
		{Name: "int for float", Task: "hard-0", Steps: []string{`set_cards {"who": "ann", "cards": [{"fee": 2, "kind": "gold"}]}`, "bye"}},
		{Name: "empty dict hashes as a list", Task: "test-2", Steps: []string{`set_cards {"who": "ann", "cards": {}}`, "bye"}, Reward: 1},
		{Name: "tools see no tasks", Task: "test-2", Steps: []string{"files {} => data env tools", "bye"}, Reward: 1},
	})
}
