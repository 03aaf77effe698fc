package tau2_test

import (
	"context"
	"path/filepath"
	"slices"
	"testing"

	"github.com/orrery/orrery/internal/importer"
	"github.com/orrery/orrery/internal/importer/importertest"
	"github.com/orrery/orrery/internal/importer/tau2"
	"github.com/orrery/orrery/internal/python"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/internal/testpack"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

func TestWrongPath(t *testing.T) {
	t.Setenv("TAU2_DATA_DIR", "")
	dir := t.TempDir()
	for _, c := range []struct{ says, thenAdd string }{
		{"there is no tau2/environment/toolkit.py under " + dir, "tau2/environment/toolkit.py"},
		{"has no domain", "tau2/domains/desk/environment.py"},
		{"set TAU2_DATA_DIR", "data/README.md"},
	} {
		_, err := tau2.Import(t.Context(), dir)
		testenv.WantError(t, err, c.says)
		testenv.Write(t, filepath.Join(dir, c.thenAdd), "")
	}
}

func TestPythonImport(t *testing.T) {
	if !testenv.Long() {
		t.Skip("it needs the pack python-full, and pip: set ORRERY_LONG")
	}
	testpack.Need(t, "python-full")
	checkImport(t, tau2.Import)
}

func TestPythonImportWithoutPydantic(t *testing.T) {
	testpack.Need(t, "python")
	checkImport(t, func(ctx context.Context, path string) (importer.Found, error) {
		return tau2.ImportOn(ctx, path, "python", func(context.Context, ...string) (python.Files, error) {
			return python.ReadFolder(importertest.Unpack(t, "testdata/libraries.txtar"), nil)
		})
	})
}

func checkImport(t *testing.T, read func(context.Context, string) (importer.Found, error)) {
	t.Setenv("TAU2_DATA_DIR", "")
	found := testenv.Must(read(t.Context(), importertest.Unpack(t, "testdata/suite.txtar")))(t)
	importertest.WantLines(t, found.Left,
		"bare: its file data/tau2/domains/bare/db.json is missing", "phone: its user has tools", "search: it needs the module numpy")
	if len(found.Environments) != 1 {
		t.Fatalf("got %d environments, want 1", len(found.Environments))
	}
	desk := found.Environments[0]
	if o := desk.Origin; desk.Name != "desk" || o.Suite != "tau2" || o.Version != "3.1" || o.Licence != "MIT" {
		t.Errorf("got %s from %+v", desk.Name, o)
	}
	importertest.WantLines(t, desk.Origin.NotCarried,
		"1 of 5 tasks need a model to judge their reward, and are left out: judged",
		"1 of 5 tasks start in the middle of a conversation, and are left out: resumed",
		"a judge's criteria for 1 of", "the prompts", "upstream's limit")
	var tasks []string
	for _, task := range desk.Tasks {
		tasks = append(tasks, task.ID+" "+task.Split+" "+task.User.Brief)
	}
	importertest.WantLines(t, tasks, "lend test Borrow emma.", "any test", "look test")

	env, admission := importertest.Load(t, desk)
	if len(admission.Flawed())+len(admission.Unpatched) > 0 {
		t.Errorf("tasks are flawed: %+v", admission)
	}
	if got := testenv.Must(env.Start(t.Context(), episode.Setup{}))(t).Instruction(); got != "Lend books." {
		t.Errorf("the instruction is %q", got)
	}
	const lend, told = `lend {"book": "emma", "to": "ann", "fine": 2.0} => lent`, "bye It is worth 1,000."
	failing := func(n int, then ...string) []string {
		return slices.Concat([]string{lend}, slices.Repeat([]string{`show {"book": "none"} => Error: 'none'`}, n), then)
	}
	importertest.Check(t, env, []importertest.Play{
		{Name: "right", Task: "lend", Steps: []string{lend, told}, Reward: 1},
		{Name: "phrase unsaid", Task: "lend", Steps: []string{lend, "bye"}},
		{Name: "call left out", Task: "lend", Steps: []string{told}},
		{Name: "quits", Task: "lend", Steps: []string{lend, "say 1000"}},
		{Name: "int for float", Task: "lend", Steps: []string{`lend {"book": "emma", "to": "ann", "fine": 2} => lent`, told}},
		{Name: "reads are not replayed", Task: "lend", Steps: []string{`show {"book": "kim"} => held by cy`, lend, told}, Reward: 1},
		{Name: "half-done change stays", Task: "lend", Steps: []string{
			`lend {"book": "kim", "to": "ann", "fine": -1} => Error: unsupported…`, `show {"book": "kim"} => held by ann`, lend, told,
		}},
		{Name: "nine errors", Task: "lend", Steps: failing(9, told), Reward: 1},
		{Name: "ten errors", Task: "lend", Steps: failing(10), End: trace.Finished},
		{Name: "ten with an unknown tool", Task: "lend", Steps: failing(9, "burn {}", told)},
		{Name: "assertion holds", Task: "any", Steps: []string{`show {"book": "kim"} => held by None`, `lend {"book": "kim", "to": "bob"}`, "bye"}, Reward: 1},
		{Name: "assertion fails", Task: "any", Steps: []string{"bye"}},
		{Name: "action made", Task: "look", Steps: []string{`show {"book": "emma"} => held by di`, lend, "bye"}, Reward: 1},
		{Name: "another action", Task: "look", Steps: []string{`show {"book": "kim"}`, "bye"}},
		{Name: "tools see no tasks", Task: "look", Steps: []string{"files {} => db.toml notice.txt policy.md"}},
	})
}
