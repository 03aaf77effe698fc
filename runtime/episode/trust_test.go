package episode_test

import (
	"context"
	"errors"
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

// The tests here follow the trust rules of docs/architecture.md, in order.

// Two tasks that differ only in what is hidden leave the guest in the same state, byte for byte.
func TestAGuestNeverHoldsAHiddenValue(t *testing.T) {
	env := unruly(t)
	first := start(t, env)
	other := testenv.Must(first.Task().Play(mechanisms.Hidden).Redraw(5))(t)
	second := testenv.Must(env.Start(t.Context(), episode.Setup{Task: other}))(t)
	if fmt.Sprint(valuesOf(t, first).Hidden) == fmt.Sprint(valuesOf(t, second).Hidden) {
		t.Fatal("the two tasks have the same hidden values")
	}
	image := func(ep *episode.Episode) (image any) {
		rewrite(t, testenv.Must(ep.Snapshot())(t), func(m map[string]any) { image = m["image"] })
		return image
	}
	for _, ep := range []*episode.Episode{first, second} {
		call(t, ep, "given", "{}")
		call(t, ep, "sneak", "{}")
		call(t, ep, "take", `{"item":29}`)
	}
	if image(first) != image(second) {
		t.Error("the guest's memory depends on hidden values that nobody paid for")
	}
	for _, ep := range []*episode.Episode{first, second} {
		call(t, ep, "appraise", `{"item":0}`)
		call(t, ep, "appraise", `{"item":1}`)
	}
	if image(first) == image(second) {
		t.Error("the guest's memory does not show paid probes, so the comparison above proves nothing")
	}
}

func TestAGuestCannotScoreItself(t *testing.T) {
	ep := start(t, unruly(t))
	call(t, ep, "lie", "{}")
	guest, referee, err := ep.Books(t.Context())
	if err != nil || guest["profit"] != 1_000_000 || referee["profit"] != 0 {
		t.Errorf("books: guest %v, referee %v, error %v", guest, referee, err)
	}
	if o := finish(t, ep); *o.Utility != 0 || *o.Reward != 0 {
		t.Errorf("a lie earned utility %v and reward %v", *o.Utility, *o.Reward)
	}
}

func TestOneCallMakesOneMoveOfItsKind(t *testing.T) {
	env := unruly(t)
	for tool, want := range map[string]string{
		"sneak":       "move: appraise is a probe move, and sneak is a read tool",
		"mislabelled": "move: take is a decision move, and mislabelled is a probe tool",
		"invent":      `move: there is no move "win"`,
	} {
		ep := start(t, env)
		before := budget(t, ep)
		arguments := "{}"
		if tool == "mislabelled" {
			arguments = `{"item":0}`
		}
		if s := call(t, ep, tool, arguments); !strings.HasPrefix(s.Fault, want) || s.Move != nil || s.Result != nil || budget(t, ep) != before {
			t.Errorf("%s: got %+v, want the fault %q and no move", tool, s, want)
		}
	}

	ep := start(t, env)
	before := budget(t, ep)
	s := call(t, ep, "twice", `{"item":0}`)
	if paid := before - budget(t, ep); paid != valuesOf(t, ep).Public.Fee || s.Result != nil || finish(t, ep).End != trace.Faulted {
		t.Errorf("two moves in a call: paid %d, step %+v", paid, s)
	}

	ep = start(t, env)
	if _, err := ep.Drive(t.Context(), mechanisms.NewMove("cheat", 0)); !episode.IsFault(err) || budget(t, ep) != before {
		t.Errorf("a driver that moves: error %v, budget %d of %d", err, budget(t, ep), before)
	}
}

func TestATrapWithNoMoveIsRolledBack(t *testing.T) {
	ep := start(t, unruly(t))
	call(t, ep, "touch", "{}")
	traps := [][2]string{{"spin", "fuel"}, {"recurse", "depth"}, {"hoard", "memory"}, {"flood", "output"}, {"crash", "panic"}}
	for _, c := range traps {
		s := call(t, ep, c[0], "{}")
		if !strings.HasPrefix(s.Fault, c[1]) || s.Error != "the tool failed; nothing was changed" {
			t.Errorf("%s: fault %q, error %q", c[0], s.Fault, s.Error)
		}
		if got := call(t, ep, "touched", "{}").Text(); got != "1" {
			t.Errorf("after %s the guest counts %s changes, want 1", c[0], got)
		}
	}
	follow(t, ep, 0, len(ep.Task().Plan()))
	if o := finish(t, ep); *o.Reward != 1 || o.Faults != len(traps) || o.End != trace.Finished {
		t.Errorf("after the traps the optimal plan gave %+v", o)
	}
}

func TestATrapUndoesNoMove(t *testing.T) {
	env := unruly(t)
	v := valuesOf(t, start(t, env))
	seen := map[bool]bool{}
	for item := 0; v.Public.Period[item] == 0; item++ {
		ep := start(t, env)
		before, bad := budget(t, ep), v.Hidden.Profit[item] < v.Public.Sticker[item]
		seen[bad] = true
		s := call(t, ep, "peek", fmt.Sprintf(`{"item":%d}`, item))
		if budget(t, ep) != before-v.Public.Fee || s.Move == nil || ep.Done() != bad {
			t.Errorf("item %d, bad %t: step %+v, done %t", item, bad, s, ep.Done())
		}
		if !bad {
			continue
		}
		if after := call(t, ep, "take", `{"item":0}`); after.Error != "the episode is over" || after.Move != nil {
			t.Errorf("a call after the fault gave %+v", after)
		}
		o, quit := finish(t, ep), finish(t, start(t, env))
		if o.End != trace.Faulted || o.Faults != 1 || *o.Utility != *quit.Utility || *o.Reward != 0 {
			t.Errorf("item %d: outcome %+v", item, o)
		}
		if !strings.Contains(s.Fault, "bad news") || strings.Contains(s.Text(), "bad news") {
			t.Errorf("the trace has %q and the agent %q", s.Fault, s.Text())
		}
	}
	if len(seen) != 2 {
		t.Fatal("the first period needs both a good and a bad item")
	}

	ep := start(t, env)
	before := budget(t, ep)
	if s := call(t, ep, "peek_and_refuse", `{"item":0}`); s.Move == nil || budget(t, ep) != before-v.Public.Fee {
		t.Errorf("an error after a probe took the probe back: %+v", s)
	}
}

func TestABundleIsNotBelieved(t *testing.T) {
	c := testbundle.Unruly(t)
	c.Task = rewrite(t, c.Task, func(m map[string]any) { m["optimum"] = 1 })
	_, err := load(t, c, episode.Options{}).Start(t.Context(), episode.Setup{})
	testenv.WantError(t, err, "its task", "optimum")

	c = testbundle.Unruly(t)
	c.Task = rewrite(t, c.Task, func(m map[string]any) { m["hidden"].(map[string]any)["profit"] = []int{1} })
	_, err = load(t, c, episode.Options{}).Start(t.Context(), episode.Setup{})
	testenv.WantError(t, err, "its task", "profit")

	c = testbundle.Unruly(t)
	c.Wasm = c.Wasm[:len(c.Wasm)/2]
	_, err = episode.Load(t.Context(), testbundle.Make(t, c), episode.Options{})
	if _, refused := errors.AsType[*sandbox.Refusal](err); !refused {
		t.Errorf("half a module gave %v", err)
	}

	c = testbundle.Unruly(t)
	c.Manifest.FamilyVersion = 99
	_, err = episode.Load(t.Context(), testbundle.Make(t, c), episode.Options{})
	testenv.WantError(t, err, "version 99 of the family knapsack")
	c.Manifest.Family = "chess"
	_, err = episode.Load(t.Context(), testbundle.Make(t, c), episode.Options{})
	testenv.WantError(t, err, `no family "chess"`)
}

// The guest shows all that it was given, so nothing that it could pass on is missed.
func TestAnAgentSeesNoSeedOptimumDefaultOrSource(t *testing.T) {
	env := unruly(t)
	for _, view := range []mechanisms.View{mechanisms.Hidden, mechanisms.Informed, mechanisms.Written} {
		ep := testenv.Must(env.Start(t.Context(), episode.Setup{Seed: new(uint64(987654321)), View: view}))(t)
		seen := fmt.Sprintf("%s %s", ep.Instruction(), ep.Tools())
		for _, tool := range []string{"given", "crash", "nothing", "take"} {
			seen += call(t, ep, tool, "{}").Text()
		}
		for _, secret := range []string{"987654321", fmt.Sprint(ep.Task().Optimum()), fmt.Sprint(ep.Task().Default()), "secret", "package main"} {
			if strings.Contains(seen, secret) {
				t.Errorf("the %s view shows %q", view, secret)
			}
		}
	}
}

// cancelledAfter is a context that is found cancelled from the nth time that it is asked.
type cancelledAfter struct {
	context.Context
	n int
}

func (c *cancelledAfter) Err() error {
	if c.n--; c.n > 0 {
		return nil
	}
	return context.Canceled
}

func TestAFailureOfTheHostIsNeverAReward(t *testing.T) {
	ep := start(t, unruly(t))
	if _, err := ep.Call(&cancelledAfter{t.Context(), 5}, "spin", nil); !errors.Is(err, context.Canceled) || ep.Calls() != 0 {
		t.Fatalf("a cancelled call: error %v, %d calls", err, ep.Calls())
	}
	if o := finish(t, ep.Fork()); o.Reward == nil {
		t.Error("a call that was cancelled before any move spoiled the episode")
	}
	if _, err := ep.Call(&cancelledAfter{t.Context(), 5}, "peek_and_spin", []byte(`{"item":0}`)); !errors.Is(err, context.Canceled) {
		t.Fatalf("a cancelled call gave %v", err)
	}
	if o, err := ep.Finish(t.Context()); err == nil || o.Reward != nil {
		t.Errorf("a spoiled episode gave %+v and the error %v", o, err)
	}
	if _, err := ep.Snapshot(); err == nil {
		t.Error("a spoiled episode can be laundered through a snapshot")
	}
}
