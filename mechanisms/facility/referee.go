package facility

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/check"
)

type referee struct {
	*problem
	surveyed, open set
	served         [maxClients]bool
	waiting, spent int64
}

func (p *problem) Referee() mechanisms.Referee {
	return &referee{problem: p, waiting: int64(p.clients())}
}

func (s set) count() int { return bits.OnesCount32(uint32(s)) }

func (r *referee) surveysLeft() int64 { return r.Surveys - int64(r.surveyed.count()) }

func (r *referee) Move(m mechanisms.Move) ([]int64, error) {
	if err := r.refusal(m); err != nil {
		return nil, err
	}
	i := int(m.Args[0])
	switch m.Name {
	case "survey":
		r.surveyed = r.surveyed.with(i)
		return slices.Clone(r.Cost[i]), nil
	case "open":
		r.open = r.open.with(i)
		r.spent += r.Opening[i]
		return slices.Clone(r.Cost[i]), nil
	case "assign":
		r.spent += r.Cost[m.Args[1]][i]
	case "outsource":
		r.spent += r.Outside[i]
	}
	r.served[i] = true
	r.waiting--
	return nil, nil
}

func (r *referee) refusal(m mechanisms.Move) error {
	if m.Name == "survey" || m.Name == "open" {
		switch site, err := int(m.Args[0]), check.Index("site", m.Args[0], len(r.Opening)); {
		case err != nil:
			return err
		case r.open.has(site):
			return fmt.Errorf("site %d is open already", site)
		case m.Name == "open" && !r.room(r.open.count()):
			return errors.New("no more sites may be opened")
		case m.Name == "survey" && r.surveyed.has(site):
			return fmt.Errorf("site %d has been surveyed", site)
		case m.Name == "survey" && r.surveysLeft() == 0:
			return errors.New("no survey is left")
		}
		return nil
	}
	switch err := check.Index("client", m.Args[0], r.clients()); {
	case err != nil:
		return err
	case r.served[m.Args[0]]:
		return fmt.Errorf("client %d has been served", m.Args[0])
	case m.Name == "outsource":
		return nil
	}
	err := check.Index("site", m.Args[1], len(r.Opening))
	if err == nil && !r.open.has(int(m.Args[1])) {
		return fmt.Errorf("site %d is not open", m.Args[1])
	}
	return err
}

func (r *referee) Done() bool { return r.waiting == 0 }

func (r *referee) Utility() int64 { return r.spent + r.Penalty*r.waiting }

func (r *referee) Books() map[string]int64 {
	return map[string]int64{
		"surveys": r.surveysLeft(),
		"open":    int64(r.open.count()),
		"served":  int64(r.clients()) - r.waiting,
		"cost":    r.spent,
	}
}

func (r *referee) Random(rnd *mechanisms.Rand) mechanisms.Move {
	// pick draws an index below n that passes, or returns -1.
	pick := func(n int, passes func(int) bool) int64 {
		order := rnd.Perm(n)
		if k := slices.IndexFunc(order, passes); k >= 0 {
			return int64(order[k])
		}
		return -1
	}
	sites := len(r.Opening)
	client := pick(r.clients(), func(c int) bool { return !r.served[c] })
	moves := []mechanisms.Move{
		mechanisms.NewMove("survey", pick(sites, func(s int) bool { return !(r.open | r.surveyed).has(s) })),
		mechanisms.NewMove("open", pick(sites, func(s int) bool { return !r.open.has(s) })),
		mechanisms.NewMove("assign", client, pick(sites, r.open.has)),
	}
	if r.outsourcing {
		moves = append(moves, mechanisms.NewMove("outsource", client))
	}
	moves = slices.DeleteFunc(moves, func(m mechanisms.Move) bool { return r.refusal(m) != nil })
	return moves[rnd.Index(len(moves))]
}

func (r *referee) Clone() mechanisms.Referee {
	c := *r
	return &c
}

func (r *referee) Redraw(rnd *mechanisms.Rand) mechanisms.Problem {
	most := min(r.Penalty-slices.Max(r.Opening), maxValue)
	cost := make([][]int64, len(r.Estimate))
	for site, estimates := range r.Estimate {
		percent := rnd.Around(100, noise)
		if (r.open | r.surveyed).has(site) {
			cost[site] = r.Cost[site]
			continue
		}
		for _, estimate := range estimates {
			cost[site] = append(cost[site], min(estimate+estimate*(percent-100)/100, most))
		}
	}
	return &problem{r.public, hidden{cost}}
}
