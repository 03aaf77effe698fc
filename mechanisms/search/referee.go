package search

import (
	"fmt"
	"slices"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/check"
)

const nobody = -1

type referee struct {
	p              *problem
	inspected      []bool
	latest, chosen int
	spent          int64
	stopped        bool
}

func (p *problem) Referee() mechanisms.Referee {
	return &referee{p: p, inspected: make([]bool, len(p.Estimate)), latest: nobody, chosen: nobody}
}

// available reports whether a candidate may be chosen now.
func (r *referee) available(i int) bool {
	if !r.inspected[i] {
		return r.p.blind
	}
	return r.p.recall || i == r.latest
}

func (r *referee) Move(m mechanisms.Move) ([]int64, error) {
	if m.Name == "stop" {
		r.stopped = true
		return nil, nil
	}
	if err := check.Index("candidate", m.Args[0], len(r.inspected)); err != nil {
		return nil, err
	}
	i := int(m.Args[0])
	switch {
	case m.Name == "inspect" && r.inspected[i]:
		return nil, fmt.Errorf("candidate %d has been inspected already", i)
	case m.Name == "inspect":
		r.inspected[i], r.latest = true, i
		r.spent += r.p.Cost[i]
	case r.available(i):
		r.chosen = i
	case r.inspected[i]:
		return nil, fmt.Errorf("candidate %d was lost when another was inspected", i)
	default:
		return nil, fmt.Errorf("candidate %d must be inspected before it is chosen", i)
	}
	return []int64{r.p.Value[i]}, nil
}

func (r *referee) Done() bool { return r.stopped || r.chosen != nobody }

func (r *referee) earned() int64 {
	if r.chosen == nobody {
		return 0
	}
	return r.p.Value[r.chosen]
}

func (r *referee) Utility() int64 { return r.earned() - r.spent }

func (r *referee) Books() map[string]int64 {
	var count int64
	for _, inspected := range r.inspected {
		if inspected {
			count++
		}
	}
	return map[string]int64{"inspected": count, "spent": r.spent, "earned": r.earned()}
}

// Random stops rarely, or a third of its plays would be idle ones.
func (r *referee) Random(rand *mechanisms.Rand) mechanisms.Move {
	var fresh, available []int64
	for i, inspected := range r.inspected {
		if !inspected {
			fresh = append(fresh, int64(i))
		}
		if r.available(i) {
			available = append(available, int64(i))
		}
	}
	switch {
	case rand.Chance(5):
		return mechanisms.NewMove("stop")
	case len(available) == 0 || len(fresh) > 0 && rand.Chance(50):
		return mechanisms.NewMove("inspect", fresh[rand.Index(len(fresh))])
	}
	return mechanisms.NewMove("choose", available[rand.Index(len(available))])
}

func (r *referee) Clone() mechanisms.Referee {
	clone := *r
	clone.inspected = slices.Clone(r.inspected)
	return &clone
}

func (r *referee) Redraw(rand *mechanisms.Rand) mechanisms.Problem {
	q := *r.p
	q.Value = make([]int64, len(q.Estimate))
	for i, estimate := range q.Estimate {
		if r.inspected[i] || i == r.chosen {
			q.Value[i] = r.p.Value[i]
		} else {
			q.Value[i] = q.Bands.Draw(rand, estimate)
		}
	}
	return &q
}
