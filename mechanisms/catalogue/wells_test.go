package catalogue_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
	"github.com/orrery/orrery/mechanisms/familytest"
)

var wells = &mechanisms.Family{
	Name:    "wells",
	Version: 1,
	Summary: "sound sites for a fee, then drill one",
	Sense:   mechanisms.Maximise,
	Sizes:   []mechanisms.SizeSetting{{Name: "sites", Default: 16, Min: 2, Max: 100, Doc: "sites"}},
	Brief:   brief,
	Blank:   func(mechanisms.Rules) mechanisms.Problem { return new(problem) },
	Draw: func(r *mechanisms.Rand, size mechanisms.Size, _ mechanisms.Rules) mechanisms.Problem {
		p := &problem{public: public{Fee: 3}}
		for range size["sites"] {
			p.Estimate = append(p.Estimate, r.Around(100, 20))
		}
		return p.Referee().Redraw(r) // At the start, every hidden value is unrevealed.
	},
}

func brief(mechanisms.Rules) mechanisms.Brief {
	site := []mechanisms.Field{{Name: "site", Doc: "the site's index", Structural: true}}
	yield := []mechanisms.Field{{Name: "yield", Doc: "the site's true yield"}}
	return mechanisms.Brief{
		Game: "Drill one site, so as to maximise its true yield less the fees for soundings. " +
			"A yield is 1 to 50 times its estimate, and usually under 3 times. Quitting yields nothing.",
		Public: []mechanisms.Field{
			{Name: "fee", Doc: "the cost of one sounding"},
			{Name: "estimate", Doc: "for each site, its estimated yield"},
		},
		Moves: []mechanisms.MoveForm{
			{Name: "sound", Kind: mechanisms.Probe, Args: site, Reply: yield, Doc: "pays fee to learn a yield. It is illegal twice for one site."},
			{Name: "drill", Kind: mechanisms.Decision, Args: site, Reply: yield, Doc: "earns the site's yield, and ends play."},
		},
		Books: []mechanisms.Field{
			{Name: "fees", Doc: "the fees so far"},
			{Name: "earned", Doc: "the yield of the site drilled, or 0"},
		},
	}
}

// The policies are methods of the public values, so they cannot see the hidden ones.
type public struct {
	Fee      int64   `json:"fee"`
	Estimate []int64 `json:"estimate"`
}

func (p *public) Default(move mechanisms.Mover) { move("drill", best(p.Estimate)) }

func (p *public) Online(move mechanisms.Mover, probe bool) {
	known := slices.Clone(p.Estimate)
	if probe {
		for i := range known {
			known[i] = move("sound", int64(i))[0]
		}
	}
	move("drill", best(known))
}

func best(values []int64) int64 { return int64(slices.Index(values, slices.Max(values))) }

type hidden struct {
	Yield []int64 `json:"yield"`
}

type problem struct {
	public
	hidden
}

func (p *problem) Values() (mechanisms.Public, any) { return &p.public, &p.hidden }

func (p *problem) Informed() mechanisms.Problem { return &problem{public{p.Fee, p.Yield}, p.hidden} }

func (p *problem) Check() (mechanisms.Size, error) {
	if len(p.Yield) != len(p.Estimate) {
		return nil, errors.New("there must be one yield for each estimate")
	}
	for _, v := range slices.Concat(p.Estimate, p.Yield, []int64{p.Fee}) {
		if v < 0 || v > 1e9 {
			return nil, fmt.Errorf("values must be from 0 to a billion, not %d", v)
		}
	}
	return mechanisms.Size{"sites": len(p.Estimate)}, nil // The caller holds it to Sizes.
}

func (p *problem) Solve(work *mechanisms.Work) (mechanisms.Solution, error) {
	if err := work.Spend(int64(len(p.Yield))); err != nil {
		return mechanisms.Solution{}, err
	}
	site := best(p.Yield)
	return mechanisms.Solution{Plan: []mechanisms.Move{mechanisms.NewMove("drill", site)}, Optimum: p.Yield[site]}, nil
}

func (p *problem) Referee() mechanisms.Referee {
	return &referee{p: p, shown: make([]bool, len(p.Estimate))}
}

type referee struct {
	p            *problem
	shown        []bool
	fees, earned int64
	drilled      bool
}

func (r *referee) Move(m mechanisms.Move) ([]int64, error) {
	site := m.Args[0]
	switch {
	case site < 0 || site >= int64(len(r.shown)):
		return nil, fmt.Errorf("there is no site %d", site)
	case m.Name == "drill":
		r.earned, r.drilled = r.p.Yield[site], true
	case r.shown[site]:
		return nil, fmt.Errorf("site %d has been sounded already", site)
	default:
		r.fees += r.p.Fee
	}
	r.shown[site] = true
	return []int64{r.p.Yield[site]}, nil
}

func (r *referee) Done() bool { return r.drilled }

func (r *referee) Utility() int64 { return r.earned - r.fees }

func (r *referee) Books() map[string]int64 {
	return map[string]int64{"fees": r.fees, "earned": r.earned}
}

func (r *referee) Random(rand *mechanisms.Rand) mechanisms.Move {
	site := rand.Index(len(r.shown))
	if r.shown[site] || rand.Chance(50) {
		return mechanisms.NewMove("drill", int64(site))
	}
	return mechanisms.NewMove("sound", int64(site))
}

func (r *referee) Clone() mechanisms.Referee {
	clone := *r
	clone.shown = slices.Clone(r.shown)
	return &clone
}

func (r *referee) Redraw(rand *mechanisms.Rand) mechanisms.Problem {
	q := &problem{public: r.p.public}
	for i, estimate := range q.Estimate {
		yield := estimate * 100 / rand.Between(2, 100)
		if r.shown[i] {
			yield = r.p.Yield[i]
		}
		q.Yield = append(q.Yield, yield)
	}
	return q
}

// A program adds its family once, before it loads or builds a bundle.
var added = catalogue.Add(wells)

func TestWells(t *testing.T) {
	if added != nil {
		t.Fatal(added)
	}
	family, err := catalogue.Lookup("wells")
	if err != nil {
		t.Fatal(err)
	}
	familytest.Run(t, family, familytest.Options{})
}
