package episode_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

func TestOracleGetsOneAndDefaultZeroInEveryView(t *testing.T) {
	env := unruly(t)
	for _, view := range []mechanisms.View{mechanisms.Hidden, mechanisms.Informed, mechanisms.Written} {
		for policy, want := range map[mechanisms.Policy]float64{mechanisms.Oracle: 1, mechanisms.Default: 0} {
			ep := testenv.Must(env.Start(t.Context(), episode.Setup{Seed: new(uint64(3)), View: view}))(t)
			if err := ep.Follow(t.Context(), testenv.Must(ep.Task().Moves(policy, view, 0))(t)); err != nil {
				t.Fatal(err)
			}
			record := testenv.Must(ep.Trace(t.Context()))(t)
			if *record.Score != want || record.End != trace.Finished {
				t.Errorf("%s in the %s view: score %v, end %s", policy, view, *record.Score, record.End)
			}
			if err := env.Replay(t.Context(), record); err != nil {
				t.Errorf("%s in the %s view: %v", policy, view, err)
			}
		}
	}
}

// wrongCalls pairs a call with what its error must say.
var wrongCalls = [][3]string{
	{"tkae", `{"item":0}`, `there is no tool "tkae"; the tools are given, touched,`},
	{"\xff" + strings.Repeat("é", 500), `{}`, "there is no tool"},
	{"take", `{}`, "argument item is missing; it is a whole number of at least 0"},
	{"take", `{"item":"first"}`, `argument item must be a whole number of at least 0, not "first"`},
	{"take", `{"item":0,"price":1}`, `"price" is not part of that`},
	{"take", `{"item":`, "the arguments must be an object with item"},
	{"take", `{"item":29}`, "offer"},
	{"refuse", `{}`, "no"},
	{"echo", `{"text":"` + strings.Repeat("x", 64<<10) + `"}`, "the limits are 65536 bytes and 64 levels"},
	{"echo", strings.Repeat("[", 65) + strings.Repeat("]", 65), "the limits are 65536 bytes and 64 levels"},
	{"echo", strings.Repeat("\x01", 20<<10), "the limits are 65536 bytes and 64 levels"},
}

func TestAWrongCallSaysWhatIsRightAndChangesNothing(t *testing.T) {
	ep := start(t, unruly(t))
	before := budget(t, ep)
	for _, c := range wrongCalls {
		if s := call(t, ep, c[0], c[1]); !strings.Contains(s.Error, c[2]) || s.Fault != "" || s.Move != nil {
			t.Errorf("%.20s(%.20s): error %q, fault %q; want %q", c[0], c[1], s.Error, s.Fault, c[2])
		}
	}
	if touched := call(t, ep, "touched", "").Text(); touched != "0" || budget(t, ep) != before {
		t.Errorf("%s changes were kept, and the budget went from %d to %d", touched, before, budget(t, ep))
	}
}

func TestSpellingsOfACallShareADigest(t *testing.T) {
	env := unruly(t)
	digests := map[string]bool{}
	for _, arguments := range []string{`{"item":1}`, ` { "item" : 1.0 } `, `{"item":"1"}`, `"{\"item\":1}"`} {
		ep := start(t, env)
		if s := call(t, ep, "appraise", arguments); s.Move == nil {
			t.Errorf("%s: %s", arguments, s.Error)
		}
		digests[finish(t, ep).Digest] = true
	}
	if len(digests) != 1 {
		t.Errorf("got %d digests", len(digests))
	}
}

func TestTheCallLimitEndsAnEpisode(t *testing.T) {
	ep := start(t, load(t, testbundle.Unruly(t), episode.Options{Limits: trace.Limits{Calls: 3}}))
	for range 5 {
		call(t, ep, "nothing", "")
	}
	if o := finish(t, ep); o.End != trace.CallLimit || ep.Calls() != 3 {
		t.Errorf("ended by %s after %d calls", o.End, ep.Calls())
	}
}

func TestAnEpisodeEndsBeforeItsTraceIsTooLargeToRead(t *testing.T) {
	env := load(t, testbundle.Unruly(t), episode.Options{Limits: trace.Limits{Arguments: 1 << 20}})
	ep := start(t, env)
	call(t, ep, "nothing", strings.Repeat("x", 1<<20-2))
	ep = testenv.Must(env.Restore(t.Context(), testenv.Must(ep.Snapshot())(t)))(t)
	for !ep.Done() && ep.Calls() < 100 {
		call(t, ep, "nothing", strings.Repeat("x", 1<<20-2))
	}
	if o := finish(t, ep); o.End != trace.CallLimit || ep.Calls() != 48 {
		t.Errorf("ended by %s after %d calls of 1 MiB", o.End, ep.Calls())
	}
}

func TestLimitsHaveACeiling(t *testing.T) {
	limits := trace.Limits{Limits: sandbox.Limits{Fuel: 1 << 60}}
	_, err := episode.Load(t.Context(), testbundle.Make(t, testbundle.Unruly(t)), episode.Options{Limits: limits})
	testenv.WantError(t, err, "limit on fuel must be from 1 to")
}

func TestAForkIsIndependent(t *testing.T) {
	env := unruly(t)
	ep, straight := start(t, env), start(t, env)
	moves := len(ep.Task().Plan())
	follow(t, ep, 0, 2)
	fork := ep.Fork()
	call(t, fork, "touch", "")
	call(t, fork, "next", "")
	follow(t, ep, 2, moves)
	follow(t, straight, 0, moves)
	if finish(t, ep).Digest != finish(t, straight).Digest {
		t.Error("play in a fork changed the original")
	}
	if err := env.Replay(t.Context(), testenv.Must(fork.Trace(t.Context()))(t)); err != nil {
		t.Errorf("the fork's trace: %v", err)
	}
}

func TestASnapshotResumesOnEveryEngine(t *testing.T) {
	ep := start(t, unruly(t))
	moves := len(ep.Task().Plan())
	call(t, ep, "echo", `{"text":"<&>\u2028"}`)
	call(t, ep, "crash", "")
	follow(t, ep, 0, 3)
	snapshot := testenv.Must(ep.Snapshot())(t)
	follow(t, ep, 3, moves)
	want := finish(t, ep)
	for _, engine := range sandbox.Engines() {
		env := load(t, testbundle.Unruly(t), episode.Options{Engine: engine})
		restored := testenv.Must(env.Restore(t.Context(), snapshot))(t)
		follow(t, restored, 3, moves)
		got := testenv.Must(restored.Trace(t.Context()))(t)
		if got.Digest != want.Digest || *got.Reward != 1 || got.Faults != 1 {
			t.Errorf("%s: got %+v, want %+v", engine, got.Outcome, want)
		}
		if err := env.Replay(t.Context(), got); err != nil {
			t.Errorf("%s: %v", engine, err)
		}
	}
}

func TestABadSnapshotIsRefused(t *testing.T) {
	env := unruly(t)
	good := testenv.Must(start(t, env).Snapshot())(t)
	changed := func(key string, v any) []byte { return rewrite(t, good, func(m map[string]any) { m[key] = v }) }
	for want, data := range map[string][]byte{
		"cut short":          good[:len(good)/2],
		"not a snapshot":     []byte("{}"),
		"use a newer Orrery": changed("snapshot", episode.SnapshotFormat+1),
		"is illegal":         changed("moves", []mechanisms.Move{mechanisms.NewMove("take", 29)}),
		"the snapshot: ":     changed("image", "AAAA"),
		"it is of bundle":    testenv.Must(start(t, load(t, testbundle.Stockroom(t), episode.Options{})).Snapshot())(t),
	} {
		_, err := env.Restore(t.Context(), data)
		testenv.WantError(t, err, want)
	}
}

func TestPracticeDisclosesNothing(t *testing.T) {
	env := unruly(t)
	real := start(t, env)
	call(t, real, "appraise", `{"item":0}`)
	// The twin agrees with the real task on item 0, and on no other hidden value.
	play := real.Task().Play(mechanisms.Hidden)
	testenv.Must(play.Move(mechanisms.NewMove("appraise", 0)))(t)
	twin := testenv.Must(env.Start(t.Context(), episode.Setup{Task: testenv.Must(play.Redraw(1))(t)}))(t)
	call(t, twin, "appraise", `{"item":0}`)
	untouched := finish(t, real.Fork()).Digest

	var records []*trace.Trace
	for _, ep := range []*episode.Episode{real, twin} {
		practice := testenv.Must(ep.Practice(7))(t)
		call(t, practice, "take", `{"item":0}`)
		call(t, practice, "take", `{"item":1}`)
		records = append(records, testenv.Must(practice.Trace(t.Context()))(t))
	}
	r := records[0]
	if r.Digest != records[1].Digest {
		t.Error("practice depends on the unrevealed values")
	}
	if r.Utility == nil || r.Reward != nil || r.Score != nil || r.Optimum != nil || r.Default != nil {
		t.Errorf("practice must give a utility alone: %+v", r.Outcome)
	}
	if r.Steps[1].Text() != r.Steps[0].Text() {
		t.Errorf("item 0 was appraised at %s and taken for %s", r.Steps[0].Text(), r.Steps[1].Text())
	}
	if finish(t, real).Digest != untouched {
		t.Error("practice changed the real episode")
	}
	if err := env.Replay(t.Context(), r); err != nil {
		t.Error(err)
	}
}

func TestTheWrittenViewTakesOneWholePlan(t *testing.T) {
	ep := testenv.Must(unruly(t).Start(t.Context(), episode.Setup{View: mechanisms.Written}))(t)
	profits := valuesOf(t, ep).Hidden.Profit
	if want := strings.ReplaceAll(fmt.Sprint(profits), " ", ","); !strings.Contains(ep.Instruction(), want) {
		t.Errorf("the instruction lacks the true profits %s", want)
	}
	s := call(t, ep, "submit_plan", `{"plan":[{"move":"take","args":[0]},{"move":"take","args":[0]}]}`)
	if !strings.Contains(s.Error, "move 2, take(0), is illegal") || ep.Done() {
		t.Errorf("an illegal plan gave %+v", s)
	}
	call(t, ep, "submit_plan", `{"plan":[{"move":"take","args":[0]}]}`)
	if !ep.Done() || *finish(t, ep).Utility != float64(profits[0]) {
		t.Errorf("done %t, utility %v, want %d", ep.Done(), *finish(t, ep).Utility, profits[0])
	}
}

func TestAPlainToolBundleHandsBackItsState(t *testing.T) {
	env := load(t, testbundle.Stockroom(t), episode.Options{})
	ep := testenv.Must(env.Start(t.Context(), episode.Setup{State: []byte(`{"stock": {"nails": 9007199254740993}}`)}))(t)
	call(t, ep, "ship", `{"item":"nails","quantity":2}`)
	ep = testenv.Must(env.Restore(t.Context(), testenv.Must(ep.Fork().Snapshot())(t)))(t)
	record := testenv.Must(ep.Trace(t.Context()))(t)
	if want := `{"stock":{"nails":9007199254740991},"shipped":2}`; string(record.State) != want || record.Reward != nil {
		t.Errorf("state %s, reward %v; want %s and none", record.State, record.Reward, want)
	}
	if err := env.Replay(t.Context(), record); err != nil {
		t.Error(err)
	}
	if got := call(t, start(t, env), "list_stock", "").Text(); got != `{"bolts":40,"hinges":6}` {
		t.Errorf("the bundle's own state lists %s", got)
	}
	_, err := env.Start(t.Context(), episode.Setup{Seed: new(uint64(1))})
	testenv.WantError(t, err, "no family")
	_, err = env.Start(t.Context(), episode.Setup{State: []byte(`{"stock":`)})
	testenv.WantError(t, err, "not JSON")
}
