package abi

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/sandbox"
)

// What a verdict may add to a trace.
const (
	mostParts     = 64
	longestPart   = 80
	longestReason = 4 << 10
)

// A Checker is a loaded checker. Each check begins from its first state, so none sees another.
type Checker struct {
	guest *Guest
	// Stateless is set if it has no use for the first and final states.
	Stateless bool
}

// LoadChecker is [Load] for a checker.
func LoadChecker(ctx context.Context, code Code, host Host) (*Checker, error) {
	g, described, err := describe(ctx, code, host)
	if err == nil && !described.Checker {
		err = &Fault{During: "describing itself", Cause: "it is not a checker; call guest.Checker in init"}
	}
	if err != nil {
		return nil, fmt.Errorf("the checker: %w", err)
	}
	return &Checker{g, described.Stateless}, nil
}

// HearsEnd reports whether its input says how the episode ended.
func (c *Checker) HearsEnd() bool { return c.guest.third() }

// On is [Guest.On] for a checker, which may be nil.
func (c *Checker) On(engine sandbox.Engine) (*Checker, error) {
	if c == nil {
		return nil, nil
	}
	g, err := c.guest.On(engine)
	return &Checker{g, c.Stateless}, err
}

// A Verdict is a checker's answer. Its reward is from 0 to 1.
type Verdict struct {
	Reward float64
	Parts  map[string]float64
	Reason string
}

// Check asks for the verdict on an ended episode. Any other answer is a [*Fault].
func (c *Checker) Check(ctx context.Context, episode []byte, budget sandbox.Budget) (Verdict, error) {
	a, err := c.guest.ask(ctx, Checking, c.guest.first, sandbox.Request{Op: opCheck, Input: episode, Discard: true, Budget: budget}, nil)
	if err != nil {
		return Verdict{}, err
	}
	v, wrong := readVerdict(gjson.ParseBytes(a.Result))
	if wrong != "" {
		return Verdict{}, &Fault{During: Checking, Cause: wrong}
	}
	return v, nil
}

// readVerdict words its own complaints, since traces hold them.
func readVerdict(answer gjson.Result) (v Verdict, wrong string) {
	reward, parts, reason := answer, answer.Get("parts"), answer.Get("reason")
	if answer.IsObject() {
		reward = answer.Get("reward")
	}
	switch {
	case reward.Type != gjson.Number || reward.Num < 0 || reward.Num > 1:
		return v, fmt.Sprintf("a reward is a number from 0 to 1, not %.80s", cmp.Or(reward.Raw, "nothing"))
	case reason.Type != gjson.String && reason.Type != gjson.Null:
		return v, "a reason is a string"
	case !parts.IsObject() && parts.Type != gjson.Null:
		return v, "the parts are an object of numbers"
	}
	// max turns −0 into 0.
	v = Verdict{Reward: max(reward.Num, 0), Reason: strings.ToValidUTF8(reason.Str[:min(len(reason.Str), longestReason)], "")}
	if !parts.IsObject() {
		return v, ""
	}
	for name, part := range parts.All() {
		if part.Type != gjson.Number || math.IsInf(part.Num, 0) || len(name.Str) > longestPart || len(v.Parts) == mostParts {
			return v, fmt.Sprintf("part %.80q: there may be %d parts, each a finite number with a name of at most %d bytes", name.Str, mostParts, longestPart)
		}
		if v.Parts == nil {
			v.Parts = map[string]float64{}
		}
		v.Parts[name.Str] = part.Num
	}
	return v, ""
}
