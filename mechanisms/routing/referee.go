package routing

import (
	"errors"
	"fmt"
	"slices"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/check"
)

type referee struct {
	*problem
	visited set
	checked [maxStops]bool
	// route holds the depot and then the end of each leg driven.
	route         [maxStops + 1]uint8
	driven        int
	checks, spent int64
}

func (p *problem) Referee() mechanisms.Referee { return &referee{problem: p} }

func (r *referee) at() int { return int(r.route[r.driven]) }

func (r *referee) Move(m mechanisms.Move) ([]int64, error) {
	if err := check.Index("stop", m.Args[0], len(r.Map)); err != nil {
		return nil, err
	}
	stop := int(m.Args[0])
	if m.Name == "check" {
		if r.checked[stop] {
			return nil, fmt.Errorf("stop %d has been checked", stop)
		}
		r.checked[stop] = true
		r.checks++
		r.spent += r.Fee
		return slices.Clone(r.Cost[stop]), nil
	}
	switch waiting := r.needs(stop)&^r.visited != 0; {
	case r.visited.has(stop):
		return nil, fmt.Errorf("stop %d has been visited", stop)
	case stop == 0 && !r.round:
		return nil, errors.New("the route does not return to the depot")
	case stop == 0 && waiting:
		return nil, errors.New("the depot comes last, after every other stop")
	case waiting:
		return nil, fmt.Errorf("stop %d must wait for a stop that has not been visited", stop)
	}
	cost := r.Cost[r.at()][stop]
	r.spent += cost
	r.visited |= only(stop)
	r.driven++
	r.route[r.driven] = uint8(stop)
	return []int64{cost}, nil
}

func (r *referee) Done() bool { return r.driven == r.legs() }

func (r *referee) Utility() int64 { return r.spent + r.Penalty*int64(r.legs()-r.driven) }

func (r *referee) Books() map[string]int64 {
	return map[string]int64{"at": int64(r.at()), "legs": int64(r.driven), "checks": r.checks, "cost": r.spent}
}

func (r *referee) Random(rnd *mechanisms.Rand) mechanisms.Move {
	name, stops := "go", r.choices(r.visited)
	if r.checks < int64(len(r.Map)) && rnd.Chance(50) {
		name, stops = "check", nil
		for stop := range r.Map {
			if !r.checked[stop] {
				stops = append(stops, stop)
			}
		}
	}
	return mechanisms.NewMove(name, int64(stops[rnd.Index(len(stops))]))
}

func (r *referee) Clone() mechanisms.Referee {
	c := *r
	return &c
}

func (r *referee) Redraw(rnd *mechanisms.Rand) mechanisms.Problem {
	cost := matrix(len(r.Map), func(i, j int) int64 {
		switch slow := rnd.Chance(slowChance); {
		case r.checked[i]:
			return r.Cost[i][j]
		case slow:
			return min(slowdown*r.Map[i][j], r.Penalty)
		}
		return r.Map[i][j]
	})
	for k := range r.driven {
		from, to := r.route[k], r.route[k+1]
		cost[from][to] = r.Cost[from][to]
	}
	return &problem{r.public, hidden{cost}}
}
