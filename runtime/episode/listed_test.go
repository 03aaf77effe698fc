package episode_test

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

func bank(t testing.TB) *episode.Environment { return load(t, testbundle.Bank(t), episode.Options{}) }

func startTask(t testing.TB, env *episode.Environment, id string) *episode.Episode {
	t.Helper()
	return testenv.Must(env.Start(t.Context(), episode.Setup{TaskID: id}))(t)
}

func say(t testing.TB, ep *episode.Episode, words string, answer *episode.Answer) trace.Step {
	t.Helper()
	return testenv.Must(ep.Say(t.Context(), words, answer))(t)
}

// replayed returns an episode's trace as a file holds it, having replayed that.
func replayed(t testing.TB, env *episode.Environment, ep *episode.Episode) *trace.Trace {
	t.Helper()
	line := testenv.Must(jsontext.Line(testenv.Must(ep.Trace(t.Context()))(t)))(t)
	if err := env.Replay(t.Context(), testenv.Must(trace.Decode(rewrite(t, line, func(map[string]any) {})))(t)); err != nil {
		t.Error(err)
	}
	return testenv.Must(trace.Decode(line))(t)
}

func TestSolutionsEarnOneAndIdlenessZero(t *testing.T) {
	whole := testbundle.Bank(t)
	whole.Wasm = testbundle.Source(t, string(whole.Source), "{}", "").Wasm
	for name, c := range map[string]bundle.Contents{"a guest that shares its base": testbundle.Bank(t), "one that does not": whole} {
		env := load(t, c, episode.Options{})
		for _, task := range env.Tasks() {
			for policy, want := range map[mechanisms.Policy]float64{mechanisms.Oracle: 1, mechanisms.Idle: 0, mechanisms.Random: 0} {
				ep := testenv.Must(env.Restore(t.Context(), testenv.Must(startTask(t, env, task.ID).Snapshot())(t)))(t)
				if err := ep.Script(t.Context(), policy, 1); err != nil {
					t.Fatal(err)
				}
				if r := replayed(t, env, ep); *r.Reward != want || r.TaskID != task.ID {
					t.Errorf("%s: %s on %s earned %v: %s", name, policy, task.ID, *r.Reward, r.Reason)
				}
			}
		}
		if got := call(t, startTask(t, env, "ask"), "balances", "").Text(); got != `{"ann":100,"cy":9}` {
			t.Errorf("%s: the patch gave %s", name, got)
		}
	}
}

func TestChoosingAListedTask(t *testing.T) {
	env := bank(t)
	seed := func(n uint64) *uint64 { return &n }
	for want, setups := range map[string][]episode.Setup{
		"pay":   {{}, {Seed: seed(3)}, {Split: "train", Seed: seed(1)}},
		"ask":   {{Split: "test"}, {Seed: seed(1)}, {TaskID: "ask", Seed: seed(0)}},
		"brief": {{Split: "test", Seed: seed(3)}},
	} {
		for _, setup := range setups {
			if got := testenv.Must(env.Start(t.Context(), setup))(t).TaskID(); got != want {
				t.Errorf("%+v chose %s, want %s", setup, got, want)
			}
		}
	}
	for says, setup := range map[string]episode.Setup{
		`no task "x"`: {TaskID: "x"}, `["test" "train"]`: {Split: "dev"}, "not in the split": {TaskID: "pay", Split: "test"},
		"no family": {View: mechanisms.Written}, "tasks that it lists": {State: []byte("{}")},
	} {
		_, err := env.Start(t.Context(), setup)
		if testenv.WantError(t, err, says); !episode.IsBadSetup(err) {
			t.Errorf("%v is not blamed on the setup", err)
		}
	}
	if got := start(t, env).Instruction(); got != "You are a bank's clerk.\n\nPay Bob 30." {
		t.Errorf("the instruction is %q", got)
	}
}

func TestATraceSaysWhereTheStatesDifferAndWhatChanged(t *testing.T) {
	env := bank(t)
	ep := startTask(t, env, "ask")
	call(t, ep, "pay", `{"from":"cy","to":"ann","amount":5}`)
	final := testenv.Must(ep.State(t.Context()))(t)
	r := replayed(t, env, ep)
	if got := fmt.Sprint(r.Mismatches); got != "[{/balances/ann 104 105} {/balances/cy 5 4}]" || r.State != nil {
		t.Errorf("the mismatches are %s, and the state %s", got, r.State)
	}
	rebuilt := testenv.Must(testenv.Must(jsonpatch.DecodePatch(r.Changes))(t).Apply([]byte(testbundle.BankState)))(t)
	if !jsontext.Equal(rebuilt, final) || r.Base != fmt.Sprintf("%x", sha256.Sum256([]byte(testbundle.BankState))) {
		t.Errorf("the base %s and its changes give %s, not %s", r.Base, rebuilt, final)
	}
}

func TestAToolEndsTheEpisodeUnlessItIsRolledBack(t *testing.T) {
	ep := start(t, bank(t))
	if call(t, ep, "hang_up_and_refuse", ""); ep.Done() {
		t.Error("a refused call ended the episode")
	}
	if call(t, ep, "hang_up", ""); finish(t, ep).End != trace.Finished {
		t.Errorf("it ended by %s", finish(t, ep).End)
	}
}

func TestALowLimitOnCallsDoesNotShortenTheSolution(t *testing.T) {
	c := testbundle.Bank(t)
	const pay = `{"tool":"pay","arguments":{"from":"ann","to":"bob","amount":1}}`
	c.Tasks = []byte(`{"id":"twice","solution":[` + pay + "," + pay + "]}")
	ep := start(t, load(t, c, episode.Options{Limits: trace.Limits{Calls: 1}}))
	call(t, ep, "pay", `{"from":"ann","to":"bob","amount":1}`)
	if o := finish(t, ep); *o.Reward != 0 || o.End != trace.CallLimit {
		t.Errorf("half of the solution earned %v", *o.Reward)
	}
}

// A parrot is a user who repeats the number of things said, or fails.
type parrot struct{ err error }

func (parrot) Name() string { return "parrot" }

func (p parrot) Answer(_ context.Context, brief string, said []string) (episode.Answer, error) {
	return episode.Answer{Text: fmt.Sprint(brief == testbundle.SecretBrief, said), Ends: len(said) > 2}, p.err
}

func TestConversations(t *testing.T) {
	env := bank(t)
	scripted := startTask(t, env, "ask")
	heard := []string{say(t, scripted, "Hello?", nil).Text()}
	scripted = testenv.Must(env.Restore(t.Context(), testenv.Must(scripted.Snapshot())(t)))(t)
	heard = append(heard, call(t, scripted, trace.SayTool, `{"message":"Done."}`).Text(), say(t, scripted, "Bye.", nil).Text())
	if r := replayed(t, env, scripted); fmt.Sprintf("%q", heard) != `["Pay Ann 4." "Thanks." ""]` || r.End != trace.Finished || r.Steps[1].Said() != "Done." {
		t.Errorf("the script said %q, and ended by %s", heard, r.End)
	} else {
		r.Steps[0].Result = []byte(`"Pay Ann 5."`)
		testenv.WantError(t, env.Replay(t.Context(), r), "step 1: result differs")
	}

	briefed := startTask(t, env, "brief")
	if _, err := briefed.Say(t.Context(), "Hello?", nil); !errors.Is(err, episode.ErrNoUser) || briefed.Calls() != 0 {
		t.Errorf("with no one to play the brief: %v", err)
	}
	say(t, briefed, "a", &episode.Answer{Text: "b\xff<é>"})
	failing := briefed.Fork()
	briefed.SetUser(parrot{})
	if got := say(t, briefed, "c", nil).Text(); got != "true [a b\ufffd<é> c]" || !briefed.Done() {
		t.Errorf("the model said %q", got)
	}
	r := replayed(t, env, briefed)
	if r.UserModel != "parrot" || r.Steps[0].User.By != "caller" || r.Steps[1].User.By != "model" {
		t.Errorf("the trace has %s, %+v and %+v", r.UserModel, r.Steps[0].User, r.Steps[1].User)
	}
	r.Steps[1].Result = []byte(`"other words"`)
	testenv.WantError(t, env.Replay(t.Context(), r), "digest differs")

	outage := errors.New("outage")
	failing.SetUser(parrot{outage})
	_, sayErr := failing.Say(t.Context(), "c", nil)
	if o, err := failing.Finish(t.Context()); !errors.Is(sayErr, outage) || !errors.Is(err, outage) || o.Reward != nil {
		t.Errorf("an outage gave %v, %v and the reward %v", sayErr, err, o.Reward)
	}

	_, err := start(t, unruly(t)).Say(t.Context(), "Hello?", nil)
	testenv.WantError(t, err, "no user")
}

const checkerOf = `package main
import ("fmt"; "math"; "github.com/orrery/orrery/guest")
type books struct{ Balances map[string]int }
var checks int
func init() {
	guest.Checker(func(e guest.Episode[books, string]) guest.Verdict {
		checks++
		switch e.Steps[0].Say {
		case "nan": return guest.Verdict{Reward: math.NaN()}
		case "seven": return guest.Verdict{Reward: 7}
		case "negative": return guest.Verdict{Reward: -1}
		case "loop": for {}
		case "crash": panic(e.Task.Expect)
		}
		return guest.Verdict{Reward: 0.5, Parts: map[string]float64{"checks": float64(checks)},
			Reason: fmt.Sprintln(e.Task.ID, e.Task.Expect, len(e.Task.Solution), e.Matches, e.First, e.Final, e.Steps[0].User, e.Steps[1].Tool, string(e.Steps[1].Result))}
	})
}
func main() {}`

func TestACheckerGetsTheEpisodeAndFailsLoudly(t *testing.T) {
	c := testbundle.Bank(t)
	c.CheckerWasm = testbundle.Layered(t, []byte(checkerOf))
	env := load(t, c, episode.Options{Limits: trace.Limits{Budgets: trace.Budgets{CheckFuel: 5_000_000}}})
	play := func(words, tool string) *trace.Trace {
		ep := startTask(t, env, "brief")
		say(t, ep, words, &episode.Answer{Text: "heard"})
		call(t, ep, "pay", `{"from":"di","to":"ed","amount":`+testbundle.SecretAmount+`}`)
		call(t, ep, tool, "")
		return replayed(t, env, ep)
	}
	for range 2 {
		r := play("hello", "balances")
		want := `brief SECRET-EXPECT 2 true {map[di:90000 ed:0]} {map[di:16481 ed:73519]} heard pay "paid"` + "\n"
		if *r.Reward != 0.5 || r.Parts["checks"] != 1 || r.Reason != want {
			t.Errorf("the verdict is %v, %v, %q", *r.Reward, r.Parts, r.Reason)
		}
	}
	for _, c := range [][3]string{
		{"nan", "balances", "NaN"}, {"seven", "balances", "not 7"}, {"negative", "balances", "not -1"}, {"loop", "balances", "fuel"},
		{"crash", "balances", testbundle.SecretExpect}, {"hello", "spoil", "spoiled"},
	} {
		r := play(c[0], c[1])
		if *r.Reward != 0 || r.Faults != 1 || !strings.Contains(r.Fault, c[2]) || strings.Contains(r.Withheld().Fault, c[2]) {
			t.Errorf("%s: reward %v, %d faults: %s", c[0], *r.Reward, r.Faults, r.Fault)
		}
	}
}

func TestTheToolsNeverHoldTheAnswer(t *testing.T) {
	env := bank(t)
	ep := startTask(t, env, "brief")
	finish(t, ep.Fork()) // which plays the solution on the same instances
	call(t, ep, "balances", "")
	var stored struct{ Image []byte }
	snapshot := testenv.Must(ep.Snapshot())(t)
	if err := json.Unmarshal(snapshot, &stored); err != nil || len(stored.Image) == 0 {
		t.Fatal(err)
	}
	seen := fmt.Sprintf("%s %s %s %s %+v", stored.Image, snapshot, ep.Instruction(), ep.Tools(), finish(t, ep).Withheld())
	for _, secret := range []string{testbundle.SecretBrief, testbundle.SecretExpect, testbundle.SecretAmount} {
		if strings.Contains(seen, secret) {
			t.Errorf("%s can be seen", secret)
		}
	}
	// The same task with another answer leaves the guest in the very same state.
	other := testbundle.Bank(t)
	other.Tasks = []byte(strings.NewReplacer("SECRET", "OTHER", testbundle.SecretAmount, "1").Replace(testbundle.BankTasks))
	twin := startTask(t, load(t, other, episode.Options{}), "brief")
	call(t, twin, "balances", "")
	if got, want := gjson.GetBytes(testenv.Must(twin.Snapshot())(t), "image").Str, gjson.GetBytes(snapshot, "image").Str; got != want {
		t.Error("the guest's memory depends on the answer")
	}
	if o := finish(t, testenv.Must(start(t, env).Practice(1))(t)); o.Reward != nil || o.Mismatches != nil {
		t.Errorf("practice gave %+v", o)
	}
}

func TestABundlesLimitsHoldUnderTheHostsCeiling(t *testing.T) {
	c := testbundle.Bank(t)
	c.Manifest.Limits = trace.Limits{Limits: sandbox.Limits{Memory: 128 << 20}, Calls: 7}
	if l := load(t, c, episode.Options{Limits: trace.Limits{Calls: 9}}).Limits(); l.Memory != 128<<20 || l.Calls != 9 {
		t.Errorf("the limits are %+v", l)
	}
	ceiling := trace.Limits{Limits: sandbox.Limits{Memory: 100 << 20, Fuel: 5_000_000}}
	_, err := episode.Load(t.Context(), testbundle.Make(t, c), episode.Options{Ceiling: ceiling})
	testenv.WantError(t, err, "needs a limit on memory of 134217728, and the ceiling is 104857600")
	if l := load(t, testbundle.Bank(t), episode.Options{Ceiling: ceiling}).Limits(); l.Fuel != 5_000_000 {
		t.Errorf("under a ceiling the limits are %+v", l)
	}
}

func TestAnEpisodeCostsWhatItChangedAndNotItsBase(t *testing.T) {
	var first [3]int
	for _, size := range []int{100_000, 1_000_000} {
		c := testbundle.Desk(t, size)
		env := load(t, c, episode.Options{})
		ep := start(t, env)
		if err := ep.Script(t.Context(), mechanisms.Oracle, 0); err != nil {
			t.Fatal(err)
		}
		snapshot := testenv.Must(ep.Snapshot())(t)
		record := replayed(t, env, ep)
		costs := [3]int{ep.Size(), len(snapshot), len(testenv.Must(jsontext.Line(record))(t))}
		first = cmp.Or(first, costs)
		for i, cost := range costs {
			if cost > 40<<10 || cost > first[i]*3/2 {
				t.Errorf("over %d bytes an episode, its snapshot and its trace take %v, against %v", size, costs, first)
			}
		}
		restored := testenv.Must(load(t, c, episode.Options{}).Restore(t.Context(), snapshot))(t)
		if o := finish(t, restored); o.Digest != record.Digest || *o.Reward != 1 {
			t.Errorf("restored, it ends in %+v", o)
		}
	}
}

func TestALargePlainStateIsHandedBackAndNotRecorded(t *testing.T) {
	c := testbundle.Desk(t, 400_000)
	c.Tasks, c.Manifest.Layered = nil, true
	env := load(t, c, episode.Options{})
	ep := start(t, env)
	if o, r := finish(t, ep), replayed(t, env, ep); len(o.State) < 300_000 || r.State != nil || string(r.Changes) != "[]" || r.Reward != nil {
		t.Errorf("the outcome has %d bytes of state, and the trace %d with the changes %s", len(o.State), len(r.State), r.Changes)
	}
}
