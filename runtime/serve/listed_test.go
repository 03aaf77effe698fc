package serve

import (
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
)

// withBank serves the bank's task set as the bundle that every protocol's player starts.
func withBank(t *testing.T) Options {
	dir := t.TempDir()
	testbundle.Write(t, dir, "knapsack", testbundle.Bank(t))
	return Options{Bundles: dir}
}

func TestEveryProtocolPlaysAConversationAndKeepsTheAnswer(t *testing.T) {
	o := withBank(t)
	for name, start := range protocols {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, o)
			p := start(f, "1")
			if got := p.read(t, "message_user", `{"message":"Hello?"}`); !strings.Contains(got, "Pay Ann 4.") {
				t.Errorf("the user said %s", got)
			}
			p.read(t, "pay", `{"from":"cy","to":"ann","amount":4}`)
			p.read(t, "hang_up", `{}`)

			lost := start(f, "2")
			seen := lost.opening + lost.read(t, "balances", `{}`) + testenv.Must(lost.outcome())(t).Raw
			seen += f.ok("GET /v1/bundles", nil).Raw + f.ok("GET /v1/bundles/knapsack", nil).Raw
			if strings.Contains(seen, "SECRET") || strings.Contains(seen, `"`+testbundle.SecretAmount) || strings.Contains(seen, "mismatches") {
				t.Errorf("an agent can see the answer in %s", seen)
			}

			_, _, err := start(f, "2").call(call{"message_user", []byte(`{"message":"Hello?"}`)})
			testenv.WantError(t, err, "no user model", "no reward")

			traces := f.traces()
			if len(traces) != 2 || *traces[0].Reward != 1 || traces[0].TaskID != "ask" || *traces[1].Reward != 0 || traces[1].Mismatches == nil {
				t.Errorf("recorded %s", text(traces))
			}
		})
	}
}

func TestTheNativeAPIChoosesTasksAndSpeaks(t *testing.T) {
	f := newFixture(t, withBank(t))
	has(t, f.ok("GET /v1/bundles/knapsack", nil), "listed", "true", "tasks.1", `{"id":"ask","split":"test"}`)
	f.fails("400 invalid", "POST /v1/episodes", object{"task": "none"})
	started := f.ok("POST /v1/episodes", object{"task": "brief"})
	has(t, started, "task", `"brief"`)
	path := pathOf(started)
	f.fails("400 invalid", "POST "+path+"/call", object{"say": "Hello?"})
	f.fails("400 invalid", "POST "+path+"/call", object{"say": "Hello?", "tool": "pay"})
	for range 2 {
		has(t, f.ok("POST "+path+"/call", object{"say": "Hello?", "user": "Hi.", "request_id": "1"}), "user", `"Hi."`, "text", `"Hi."`, "done", "false")
	}
	restored := pathOf(f.ok("POST /v1/restore", f.ok("POST "+path+"/snapshot", nil).Raw))
	fork := f.ok("POST "+restored+"/fork", nil).Get("episode").Str
	has(t, f.ok("POST /v1/calls", object{"calls": []object{
		{"episode": fork, "tool": "pay", "arguments": object{"from": "di", "to": "ed", "amount": testbundle.SecretAmount}},
		{"episode": fork, "say": "Bye.", "done": true},
	}}), "replies.1.outcome.reward", "1", "replies.1.outcome.calls", "3", "replies.1.outcome.end", `"finished"`)

	f.ok("POST "+f.start(object{"split": "test", "seed": 1})+"/outcome", nil)
	if traces := f.traces(); traces[0].Group != traces[1].Group {
		t.Error("one task, chosen in two ways, is in two groups")
	}
}

func TestARowsOwnTaskAndSplitMeanNothingToAFamily(t *testing.T) {
	f := newFixture(t, Options{})
	f.ok("POST /seed_session", object{"task": object{"of": "mine"}, "split": "train"})
	f.ok("POST /reset", object{"task": "mine"})
	f.fails("400 invalid", "POST /v1/episodes", object{"task": "mine"})
}

func TestNeMoGymsLastMessageIsHeard(t *testing.T) {
	const request = `{"response":{"output":[{"type":"function_call"},{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Paid."}]}]}}`
	for o, want := range map[*Options]int{new(withBank(t)): 1, {}: 0} {
		g := &gym{fixture: newFixture(t, *o)}
		g.must("seed_session", object{"bundle": "knapsack"})
		has(t, g.must("verify", request), "reward", "0", "mask_sample", "false")
		if steps := g.traces()[0].Steps; len(steps) != want || want > 0 && steps[0].Said() != "Paid." {
			t.Errorf("the steps are %s", text(steps))
		}
	}
}

func TestATrainerCanCutAnEpisodeOff(t *testing.T) {
	f := newFixture(t, Options{})
	has(t, f.ok("DELETE "+f.start(nil)+"?cut_off=true", nil), "end", `"cut_off"`, "cause", `"abandoned"`, "reward", "null")
	ended := f.start(nil)
	f.ok("POST "+ended+"/outcome", nil)
	has(t, f.ok("DELETE "+ended+"?cut_off=true", nil), "end", `"quit"`, "reward", "0")
	equal(t, "traces", len(f.traces()), 2)
}

func TestATaskShowsOnlyWhatItOffers(t *testing.T) {
	c, dir := testbundle.Bank(t), t.TempDir()
	c.Tasks = []byte(`{"id":"late","user":["Pay Bob.","Go on."],"offer":["balances",{"tool":"pay","after":2}]}` + "\n")
	testbundle.Write(t, dir, "bank", c)
	f := newFixture(t, Options{Bundles: dir})
	path := pathOf(f.ok("POST /v1/episodes", object{}))
	for _, want := range []string{`["balances","message_user"]`, `["balances","message_user"]`, `["balances","pay","message_user"]`} {
		has(t, f.ok("GET "+path, nil), "tools.#.name", want)
		f.ok("POST "+path+"/call", object{"say": "Hello?"})
	}
	if format := testbundle.Make(t, c).Manifest.Format; format != 3 {
		t.Errorf("a bundle that an older release would misread has format %d", format)
	}
}
