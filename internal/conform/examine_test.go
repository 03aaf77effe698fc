package conform

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
)

// haulage returns the manual's example, with some edits.
func haulage(t *testing.T, edits ...string) *mechanisms.Family {
	doc := testenv.Must(os.ReadFile("../../docs/family-files.md"))(t)
	text := string(regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(doc)[1])
	return testenv.Must(catalogue.Read("", strings.NewReplacer(edits...).Replace(text)))(t)
}

func TestTheManualsExamplePassesEveryCheck(t *testing.T) {
	f := haulage(t)
	if r := testenv.Must(Examine(t.Context(), f, Effort{Seeds: UsualSeeds}))(t); r.Err() != nil || r.RuleSets != 2 || len(r.Signals) != 2 {
		t.Errorf("%v, with %d rule-sets", r.Err(), r.RuleSets)
	}
	if err := Run("stored", f, f.RuleSets()[1], false, t.Logf); err != nil {
		t.Error(err)
	}
}

func TestExamine(t *testing.T) {
	smaller := []string{"default: 6", "default: 4", "default: 8", "default: 5", "max: 10", "max: 4", "max: 12", "max: 5"}
	for _, c := range []struct{ from, to, want string }{
		{"end: ", "bound: penalty\nend: ", "pruning, under licences=open: seed 0"},
		{"pick(1, 2, 3, 5, 8, 13, 20)", "10", "multiply all money by a drawn scale"},
		{"end: ", "tuning: {fees: 1000}\nend: ", "raise a hidden table's `within`"},
		{"400 * scale", "70 * scale", "rewards, under licences=open: the share of tasks on which online earns nothing"},
		{"end: ", "tuning: {fees: 10}\nend: ", "raise tuning.fees"},
		{"chance(75)", "chance(99)", "licences=checked changes the best plan on only"},
		{"      next_run += 1\n", "      next_run += 1\n  wait: {doc: x, do: pass}\n", "for ever"},
	} {
		r := testenv.Must(Examine(t.Context(), haulage(t, append(smaller, c.from, c.to)...), Effort{Seeds: UsualSeeds}))(t)
		if !strings.Contains(fmt.Sprint(r.Err()), c.want) {
			t.Errorf("with %q: got %v, want %q", c.to, r.Err(), c.want)
		}
	}
}

func TestAnOptionThatOnlyDrawsOtherNumbersDoesNotCount(t *testing.T) {
	f := haulage(t, "rules:\n", "rules:\n  market: {calm: x, wild: y}\n", "uniform(70, 130)", `(uniform(70, 130) if market == "calm" else uniform(10, 300))`)
	options := testenv.Must(Options(f))(t)
	if options[0].Share != 0 || !options[1].Counts() || RuleSets(options) != 2 {
		t.Errorf("got %v", options)
	}
}
