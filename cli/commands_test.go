package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/chat/chattest"
	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms/catalogue"
	"github.com/orrery/orrery/runtime/rollout"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	return string(testenv.Must(os.ReadFile(path))(t))
}

// inFolder moves to a new folder that holds the unruly bundle as a.orrery.
func inFolder(t *testing.T) {
	dir := t.TempDir()
	testbundle.Write(t, dir, "a", testbundle.Unruly(t))
	t.Chdir(dir)
}

func TestTheDemoAndThenEveryStepByHand(t *testing.T) {
	t.Chdir(t.TempDir())
	orrery(t, "demo --out envs", "", 0, "oracle   mean reward 1.000", "thorough mean reward", "default  mean reward 0.000", "4. Replay")
	orrery(t, "inspect envs/routing-0001.orrery --source", "", 0, "package main")
	orrery(t, "inspect envs/routing-0001.orrery --json", "", 0, `"family":"routing"`, `"kind":"probe"`)
	orrery(t, "rollout envs --policy oracle --tasks 2 --out oracle.jsonl", "", 0, "6 episodes", "mean reward 1.000")
	orrery(t, "rollout envs --policy default --tasks 2 --out oracle.jsonl", "", exitRefused, "oracle.jsonl", "--force")
	orrery(t, "replay oracle.jsonl --bundles envs", "", 0, "6 episodes")
	orrery(t, "audit oracle.jsonl --redraws 2", "", 0, "unprobed_win")
	orrery(t, "eval compare envs/oracle.jsonl envs/default.jsonl", "", 0, "1.000 [1.000, 1.000]")
	orrery(t, "report oracle.jsonl envs/online.jsonl --out report.html", "", 0, "report.html")

	lines := strings.SplitAfter(readFile(t, "oracle.jsonl"), "\n")
	for field, old := range map[string]string{"fuel": `"fuel":`, "result": `"result":`} {
		step := gjson.Get(lines[3], "steps.1")
		changed := strings.Replace(step.Raw, old+step.Get(field).Raw, old+"7", 1)
		testenv.Write(t, "changed.jsonl", strings.Join(lines[:3], "")+strings.Replace(lines[3], step.Raw, changed, 1))
		orrery(t, "replay changed.jsonl --bundles envs", "", exitFailed, "changed.jsonl: episode 4: step 2: "+field+" differs")
	}
}

func TestPlayOverPipes(t *testing.T) {
	inFolder(t)
	input := "\ufeff" + `{"tool":"take","arguments":{"item":0}}` + "\r\n\nnonsense\n" + `{"tool":"echo","arguments":{"text":"\u001b[2J\u009b\u202e"}}`
	out := strings.Split(orrery(t, "play a.orrery --seed 4 --out played.jsonl", input, 0), "\n")
	for i, keys := range []string{`["instruction","tools"]`, `["result","done"]`, `["error","done"]`, `["result","done"]`, `["reward","score","utility","end","faults","digest"]`} {
		if got := gjson.Get(out[i], "@keys").Raw; got != keys {
			t.Errorf("line %d has the keys %s, want %s", i+1, got, keys)
		}
	}
	if gjson.Get(out[4], "utility").Raw != gjson.Get(out[1], "result").Raw || out[3] != `{"result":"\u001b[2J\u009b\u202e","done":false}` {
		t.Errorf("got %q", out[1:])
	}
	orrery(t, "play a.orrery --out played.jsonl", "", exitRefused, "--force")
	orrery(t, "replay played.jsonl --bundles a.orrery --engine all", "", 0, "2 steps")

	taken := strings.Split(orrery(t, "play . --from played.jsonl --step 1 --out more.jsonl", `{"tool":"take","arguments":{"item":0}}`, 0), "\n")
	if gjson.Get(taken[0], "steps.#.tool").Raw != `["take"]` || !gjson.Get(taken[1], "error").Exists() {
		t.Errorf("taking over after step 1 gave %q", taken[1:])
	}
	orrery(t, "replay more.jsonl --bundles .", "", 0, "2 steps")
	orrery(t, "play . --from played.jsonl --step 3", "", exitRefused, "has 2 steps")
}

func TestTypedCalls(t *testing.T) {
	for line, want := range map[string]string{
		`next`:                              `next {}`,
		`ship item="two \"words\"", n = 3`:  `ship {"item":"two \"words\"","n":"3"}`,
		`plan slots=[1, 2] id=A-1`:          `plan {"id":"A-1","slots":"[1, 2]"}`,
		`ship {"n": 1}`:                     `ship {"n": 1}`,
		`{"tool":"a","arguments":{"n":1} }`: `a {"n":1}`,
	} {
		if a, err := parseTyped(line); err != nil || a.Tool+" "+string(a.Arguments) != want {
			t.Errorf("%s: got %s %s, %v", line, a.Tool, a.Arguments, err)
		}
	}
	_, err := parseTyped("ship item=two words")
	testenv.WantError(t, err, "quotes")
}

func TestUnreadableInputIsNamed(t *testing.T) {
	inFolder(t)
	whole := readFile(t, "a.orrery")
	testenv.Write(t, "cut/cut.orrery", whole[:len(whole)/2])
	testenv.Write(t, "cut.jsonl", `{"format":1,"bundle":"`)
	testenv.Write(t, "cut.tsp", "NAME: cut\nTYPE: TSP\nDIMENSION: 5\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n")
	for line, says := range map[string]string{
		"inspect none.orrery":                       "none.orrery: no such file",
		"play cut/cut.orrery":                       "cut/cut.orrery: the bundle is cut short",
		"rollout cut --out o.jsonl":                 "cut/cut.orrery: the bundle is cut short",
		"rollout a.orrery --out o.jsonl --policy x": "use oracle, online",
		"rollout a.orrery --out o.jsonl --view x":   "use hidden, informed or written",
		"replay cut.jsonl --bundles a.orrery":       "cut.jsonl: episode 1: the file is cut short",
		"audit none.jsonl":                          "none.jsonl: no such file",
		"report cut.jsonl --out o.html":             "cut.jsonl: episode 1",
		"generate --out o --corpus cut.jsonl":       "cut.jsonl",
		"solve routing cut.tsp":                     "cut.tsp: ",
		"solve routing --size stops=99":             "not 99",
		"solve a.orrery":                            "a.orrery: solve takes a family",
		"solve chess":                               "it has inventory",
		"exec cut.jsonl":                            "cut.jsonl:1",
	} {
		orrery(t, line, "", exitRefused, says)
	}
	if left, _ := filepath.Glob("o*"); len(left) > 0 {
		t.Errorf("refused commands left %v", left)
	}
}

func TestSolveReadsWhatItPrints(t *testing.T) {
	t.Chdir(t.TempDir())
	solved := orrery(t, "solve knapsack --seed 3 --size items=4 --rules offers=stay --json", "", 0)
	if keys := gjson.Get(solved, "@keys").Raw; keys != `["sense","optimum","default","plan","task"]` {
		t.Errorf("the keys are %s", keys)
	}
	testenv.Write(t, "task.json", solved)
	orrery(t, "solve knapsack task.json --json", "", 0, solved)
	if n := gjson.Get(orrery(t, "families --json", "", 0), "#(rules.#>0)#.name|#").Int(); int(n) != len(testenv.Must(catalogue.Wide())(t)) {
		t.Errorf("%d families have rule switches", n)
	}
}

func TestAnInterruptedRolloutGoesOn(t *testing.T) {
	inFolder(t)
	const line = "rollout a.orrery --policy random --tasks 20 --repeat 40 --out "
	cmd := process(t, line+"cut.jsonl")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for text := []byte(nil); !bytes.Contains(text, []byte("\n")); text, _ = os.ReadFile("cut.jsonl") {
		time.Sleep(time.Millisecond)
	}
	_, _ = cmd.Process.Kill(), cmd.Wait()
	orrery(t, line+"cut.jsonl", "", 0, "800 episodes", "from before")
	orrery(t, line+"whole.jsonl", "", 0)
	if readFile(t, "cut.jsonl") != readFile(t, "whole.jsonl") {
		t.Error("the resumed file differs")
	}
}

func TestExec(t *testing.T) {
	t.Chdir(t.TempDir())
	testenv.Write(t, "loop.go", "package main\nimport \"fmt\"\nfunc main() { fmt.Println(\"hi\"); for {} }\n")
	outputs := map[string]bool{}
	for _, engine := range []string{"wazero", "interpreter"} {
		outputs[orrery(t, "exec loop.go --fuel 100000 --json --engine "+engine, "", exitFailed, `"stdout":"hi\n"`, `"trap":"fuel"`)] = true
	}
	if len(outputs) != 1 {
		t.Errorf("the engines disagree: %v", outputs)
	}
	testenv.Write(t, "chan.go", "package main\nfunc main() { go main() }\n")
	orrery(t, "exec chan.go --json", "", exitRefused, `"line":2`, "call the function directly")
	testenv.Write(t, "churn.go", "package main\nvar b []byte\nfunc main() { for { b = make([]byte, 1<<20) } }")
	orrery(t, "exec churn.go", "", exitFailed, "trap: memory", "--max-memory")
	orrery(t, "exec chan.go --compiler go", "", exitRefused, "PATH")
}

func TestExecPrintsWhatGoPrints(t *testing.T) {
	programs := testenv.Must(filepath.Glob(filepath.Join(testenv.Shared(t, "programs/core"), "*.go")))(t)
	if len(programs) == 0 {
		t.Fatal("no programs")
	}
	for _, path := range programs {
		t.Chdir(filepath.Dir(path))
		if got := orrery(t, "exec "+filepath.Base(path), "", 0); got != readFile(t, strings.TrimSuffix(path, "go")+"out") {
			t.Errorf("%s printed\n%s", path, got)
		}
	}
}

func TestEvalNeedsNoModel(t *testing.T) {
	t.Chdir(t.TempDir())
	const small = " --family search --count 1 --tasks 3 --json"
	rows := orrery(t, "eval --policy oracle --repeat 2 --out d"+small, "", 0)
	if got := gjson.Get(rows, "#.[condition,reward.mean,drop.mean,equal_groups,scripted.default]").Raw; got != `[["written",1,1,0],["informed",1,0,1,0],["hidden",1,0,1,0]]` {
		t.Errorf("the diagnostic gave %s", got)
	}
	// A scripted policy sees through any style, so only a change of rules can move it.
	rows = orrery(t, "eval shift --policy online --out s"+small, "", 0)
	if got := gjson.Get(rows, `#(drop.mean==0)#.condition`).Raw; got != `["interface","observation","feedback"]` || !gjson.Get(rows, "2.drop").Exists() {
		t.Errorf("no drop in %s of %s", got, rows)
	}
	orrery(t, "eval sweep --over candidates=10,30 --out w"+small, "", 0, `"condition":"candidates=10"`, `"condition":"candidates=30"`)
	if err := os.Rename("d/bundles/diagnostic", "d/unseen"); err != nil {
		t.Fatal(err)
	}
	if table := orrery(t, "eval splits d --policy idle --out p", "", 0); !regexp.MustCompile(`unseen +search +1 +0.000`).MatchString(table) {
		t.Errorf("the splits gave\n%s", table)
	}
}

func TestAModelFromTheCommandLine(t *testing.T) {
	inFolder(t)
	down := chattest.Script(t, chattest.Fail(503, "down"))
	orrery(t, fmt.Sprint("rollout a.orrery --policy llm --model m --retries 0 --out o.jsonl --base-url ", down.URL), "", exitFailed, "unavailable")
	if _, err := os.Stat("o.jsonl"); err == nil {
		t.Error("an outage left a trace")
	}
	texty := chattest.Serve(t, func(chattest.Request) chattest.Response { return chattest.Say("<tool_call>next") })
	orrery(t, "eval memory a.orrery --tasks 2 --model m --out m --json --base-url "+texty.URL, "", 0, "tool parser", `"with_memory":2,"without_memory":2`)
}

func TestAShardMustBePartOfARun(t *testing.T) {
	inFolder(t)
	for _, shard := range []string{"", "2", "0/0", "0/3", "4/3", "-1/3", "1/0", "1/2/3", "a/b", "1/1000001"} {
		orrery(t, "rollout a.orrery --policy idle --out idle.jsonl --shard="+shard, "", exitRefused, "a shard is I/N")
	}
	orrery(t, "rollout a.orrery --policy idle --tasks 6 --out idle.jsonl --shard=2/3", "", 0, "2 episodes")

	var cmd cobra.Command
	var part rollout.Shard
	shardFlag(&cmd, &part)
	if err := cmd.Flags().Set("shard", " 2 / 3"); err != nil || part != (rollout.Shard{Index: 2, Count: 3}) {
		t.Errorf("with spaces, got %v, %v", part, err)
	}
}

func TestEvalsHelpGivesBothDefaultsOfTasks(t *testing.T) {
	orrery(t, "eval --help", "", 0, "(default 0 with a PATH, else 10)\n")
	orrery(t, "eval shift --help", "", 0, "its pinned one (default 10)\n")
}
