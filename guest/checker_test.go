//go:build !wasip1

package guest_test

import (
	"fmt"
	"testing"

	"github.com/orrery/orrery/guest/compiler"
)

const echoingChecker = `package main

import (
	"fmt"

	"github.com/orrery/orrery/guest"
)

type counter struct{ N float64 }

func init() {
	guest.Checker(func(e guest.Episode[counter, []string]) guest.Verdict {
		reason := fmt.Sprint(e.Task.ID, e.Task.Split, e.Task.Instruction, e.Task.Expect, e.Matches)
		for _, s := range append(e.Task.Solution, e.Steps...) {
			reason += fmt.Sprintf("|%s,%s,%s,%s,%s,%s", s.Tool, s.Arguments, s.Result, s.Error, s.Say, s.User)
		}
		return guest.Verdict{Reward: e.Final.N / e.First.N, Parts: map[string]float64{"inverse": 1 / e.Final.N}, Reason: reason}
	})
}

func main() {}`

func TestChecker(t *testing.T) {
	eachCompiler(t, func(t *testing.T, kind compiler.Kind) {
		checker := build(t, echoingChecker, kind)
		states := func(first, final int) string { return fmt.Sprintf(`{"first":{"n":%d},"final":{"n":%d}}`, first, final) }
		verdict := checker.ask(opCheck, `{"task":{"id":"I","split":"S","instruction":"T","expect":["E"],"solution":[{"say":"hi"}]},
			"steps":[{"tool":"a","arguments":{},"result":[1]},{"tool":"b","error":"no"},{"say":"x","user":"y"}],
			"matches":true,"first":{"n":4},"final":{"n":2}}`)
		for _, c := range [][2]string{
			{string(checker.ask(opDescribe, "{}").Output), `{"tools":[],"layered":true,"checker":true}`},
			{string(verdict.Output), `{"reward":0.5,"parts":{"inverse":0.5},"reason":"IST[E] true|,,,,hi,|a,{},[1],,,|b,,,no,,|,,,,x,y"}`},
			{checker.refusal(opCheck, states(0, 0)), "the reward is NaN"},
			{checker.refusal(opCheck, states(0, 1)), "the reward is +Inf"},
			{checker.refusal(opCheck, states(1, 0)), `the part "inverse" is +Inf`},
			{checker.refusal(opLoad, "{}"), "the guest does not call guest.Start in init"},
		} {
			if c[0] != c[1] {
				t.Errorf("got %s, want %s", c[0], c[1])
			}
		}
	})
}
