package negotiation

import (
	"slices"
	"testing"

	"github.com/orrery/orrery/mechanisms"
)

// cheapest tries every order of deals through the referee, finding the least price
// that a seller accepts by offering each in turn.
func cheapest(ref mechanisms.Referee, list []int64) int64 {
	best := ref.Utility()
	if ref.Done() {
		return best
	}
	waited := ref.Clone()
	if _, err := waited.Move(mechanisms.NewMove("wait")); err == nil {
		best = min(best, cheapest(waited, list))
	}
	for s := range list {
		for price := int64(1); price <= list[s]; price++ {
			next := ref.Clone()
			reply, err := next.Move(mechanisms.NewMove("offer", int64(s), price))
			if err == nil && reply[0] == agreed {
				best = min(best, cheapest(next, list))
			}
			if err != nil || reply[0] != refused {
				break
			}
		}
	}
	return best
}

// The conformance test tries every price, and so reaches only smaller tasks.
func TestSolverOnLargerTasks(t *testing.T) {
	for i, rules := range Family.RuleSets() {
		for seed := range 3 {
			p := draw(mechanisms.NewRand(i, seed), mechanisms.Size{"sellers": 5, "lots": 3, "rounds": 5}, rules).(*problem)
			if seed == 0 {
				p.Penalty = 65 // Now some lots are not worth buying.
			}
			s, err := p.Solve(new(mechanisms.Work))
			if want := cheapest(p.Referee(), p.List); err != nil || s.Optimum != want {
				t.Errorf("%s, seed %d: the optimum is %d (%v), want %d", rules, seed, s.Optimum, err, want)
			}
		}
	}
}

// A redraw must reach every value that fits the replies, or it would favour some.
func TestKnowledgeIsAllThatRepliesShow(t *testing.T) {
	for i, rules := range Family.RuleSets() {
		for seed := range 30 {
			rand := mechanisms.NewRand(i, seed)
			p := draw(rand, mechanisms.Size{"sellers": 2, "lots": 2, "rounds": 6}, rules).(*problem)
			ref := p.Referee().(*referee)
			var moves []mechanisms.Move
			for !ref.Done() {
				if m := ref.Random(rand); m.Name != "enquire" {
					moves = append(moves, m)
					replies(ref, m)
				}
			}
			want, known := replies(p.Referee(), moves...), ref.sellers[0]
			try := func(what string, hidden []int64, all, fitting span) {
				truth := hidden[0]
				for v := all.lo; v <= all.hi; v++ {
					hidden[0] = v
					if fits := slices.Equal(replies(p.Referee(), moves...), want); fits != (fitting.lo <= v && v <= fitting.hi) {
						t.Fatalf("%s: after %v the %s is known as %v, but that %d fits is %t", rules, moves, what, fitting, v, fits)
					}
				}
				hidden[0] = truth
			}
			prior := p.start().sellers[0]
			try("floor", p.Floor, prior.floor, known.floor)
			if p.leave {
				try("patience", p.Patience, prior.patience, known.patience)
			}
		}
	}
}

func replies(ref mechanisms.Referee, moves ...mechanisms.Move) []int64 {
	var all []int64
	for _, m := range moves {
		reply, _ := ref.Move(m)
		all = append(append(all, reply...), -1)
	}
	return all
}
