package conform

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/orrery/orrery/mechanisms"
)

// An Effort says how closely a family is examined.
type Effort struct {
	// Seeds is the number of tasks played under each rule-set. With fewer than [FullSeeds], a
	// mean fails only if it is outside its band by more than two standard errors.
	Seeds int
	// Rules, if set, are the only rule-sets examined, and then the switches are not.
	Rules []mechanisms.Rules
}

// The usual number of seeds, and the number at which the bands are stated.
const UsualSeeds, FullSeeds = 100, 1000

// A Report is what an examination found.
type Report struct {
	Family string `json:"family"`
	// Signals has an entry for each rule-set whose tasks could be played.
	Signals []RuleSignal `json:"signals"`
	Options []Option     `json:"options"`
	// RuleSets counts only the options that change the dynamics.
	RuleSets int       `json:"rule_sets"`
	Failures []Failure `json:"failures"`
}

// A RuleSignal is the signal under one rule-set.
type RuleSignal struct {
	Rules mechanisms.Rules `json:"rules"`
	Signal
}

// A Failure is one thing to mend.
type Failure struct {
	Check   string           `json:"check"`
	Rules   mechanisms.Rules `json:"rules,omitempty"`
	Message string           `json:"message"`
}

func (f Failure) String() string {
	about := f.Check
	if about == "signal" { // programs know the check by that name, which tells an author nothing
		about = "rewards"
	}
	if len(f.Rules) == 0 {
		return fmt.Sprintf("%s: %s", about, f.Message)
	}
	return fmt.Sprintf("%s, under %s: %s", about, f.Rules, f.Message)
}

// Err returns the failures as one error, or nil. It gives the first few that have the same remedy.
func (r *Report) Err() error {
	const mostAlike = 3
	var lines []string
	alike := map[string]int{}
	for _, f := range r.Failures {
		_, remedy, _ := strings.Cut(f.Message, "hint: ")
		if alike[f.Check+remedy]++; alike[f.Check+remedy] <= mostAlike {
			lines = append(lines, f.String())
		}
	}
	if more := len(r.Failures) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more like these, under other rules", more))
	}
	if lines == nil {
		return nil
	}
	return errors.New(strings.Join(lines, "\n"))
}

// Examine runs the checks that say something of a family's own rules. Those of the referee's contract, which
// a file cannot break, run under the first and last rule-sets alone. Its error is the context's.
func Examine(ctx context.Context, f *mechanisms.Family, effort Effort) (*Report, error) {
	sets := effort.Rules
	if sets == nil {
		sets = f.RuleSets()
	}
	parts := make([]Report, len(sets))
	examine := func(i int) {
		names := []string{"pruning", "brute-force"}
		if i == 0 || i == len(sets)-1 {
			names = append(names, "bound", "illegal", "redraw", "informed", "clone", "brief", "policies", "sizes")
		}
		parts[i].examine(subject{f, sets[i], false, func(string, ...any) {}}, names, effort.Seeds, i == 0 || i == len(sets)-1 || effort.Seeds >= FullSeeds)
	}
	// What cannot be played under its first rules mostly cannot under any, and each try may take seconds.
	if examine(0); parts[0].Signals != nil {
		var g errgroup.Group
		g.SetLimit(runtime.GOMAXPROCS(0))
		for i := 1; i < len(sets) && ctx.Err() == nil; i++ {
			g.Go(func() error { examine(i); return nil })
		}
		_ = g.Wait() // none fails
	}
	r := &Report{Family: f.Name}
	for _, part := range parts {
		r.Signals, r.Failures = append(r.Signals, part.Signals...), append(r.Failures, part.Failures...)
	}
	if effort.Rules == nil && len(r.Signals) == len(sets) && ctx.Err() == nil {
		r.trySwitches(f)
	}
	return r, ctx.Err()
}

func (r *Report) fail(check string, rules mechanisms.Rules, err error) {
	r.Failures = append(r.Failures, Failure{check, rules, err.Error()})
}

// examine stops at the first check of the contract that fails, since the rest would echo it.
func (r *Report) examine(s subject, names []string, seeds int, largest bool) {
	for _, name := range names {
		if err := checkNamed(name).on(s); err != nil {
			r.fail(name, s.rules, err)
			return
		}
	}
	for _, setting := range s.family.Sizes {
		if largest && setting.Max > setting.Default {
			if _, err := s.draw(0, mechanisms.Size{setting.Name: setting.Max}); err != nil {
				r.fail("sizes", s.rules, fmt.Errorf("%w\n    hint: lower the max of %s", err, setting.Name))
			}
		}
	}
	var t *tally
	if err := guarded(func() (err error) { t, err = s.tally(seeds); return err }); err != nil {
		r.fail("signal", s.rules, err)
		return
	}
	r.Signals = []RuleSignal{{s.rules, t.signal()}}
	allowance := 2.0
	if seeds >= FullSeeds {
		allowance = 0
	}
	for _, err := range s.bands(t, allowance) {
		r.fail("signal", s.rules, err)
	}
}

func (r *Report) trySwitches(f *mechanisms.Family) {
	var err error
	if r.Options, err = Options(f); err != nil {
		r.fail("switches", nil, err)
		return
	}
	r.RuleSets = RuleSets(r.Options)
	for _, o := range slices.DeleteFunc(slices.Clone(r.Options), Option.Counts) {
		r.fail("switches", nil, fmt.Errorf("%s=%s changes the best plan on only %.0f%% of tasks, and a third is needed\n"+
			"    hint: make the option bite: the plan that is best without it should be illegal, or lose a tenth of the gap", o.Switch, o.Option, 100*o.Share))
	}
}
