package shop

import (
	"errors"
	"fmt"
	"slices"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/check"
)

type referee struct {
	State
	duration []int64
	// unknown holds the jobs whose durations are not yet revealed.
	unknown     Set
	timingsLeft int64
}

func (p *problem) Referee() mechanisms.Referee {
	s := p.public.Start()
	return &referee{State: s, duration: p.hidden.Duration, unknown: s.Left, timingsLeft: s.Timings}
}

func (r *referee) Move(m mechanisms.Move) ([]int64, error) {
	if err := check.Index("job", m.Args[0], len(r.duration)); err != nil {
		return nil, err
	}
	j := int(m.Args[0])
	if !r.Left.Has(j) {
		return nil, fmt.Errorf("job %d is no longer open", j)
	}
	switch m.Name {
	case "decline":
		r.Cost += r.Fee[j]
		r.Left = r.Left.Without(j)
		return nil, nil
	case "time":
		if !r.unknown.Has(j) {
			return nil, fmt.Errorf("job %d has been timed already", j)
		}
		if r.timingsLeft == 0 {
			return nil, errors.New("no timings are left")
		}
		r.timingsLeft--
	case "run":
		if r.Blocked(j) {
			return nil, fmt.Errorf("job %d must wait until job %d has run", j, r.After[j])
		}
		r.State = r.Run(j, r.duration[j])
	}
	r.unknown = r.unknown.Without(j)
	return []int64{r.duration[j]}, nil
}

func (r *referee) Done() bool { return r.Left == 0 }

// Utility charges open jobs at a time that is later than any order could finish
// them, and past every due time.
func (r *referee) Utility() int64 {
	horizon := slices.Max(slices.Concat([]int64{0}, r.Release, r.Due))
	for _, d := range r.duration {
		horizon += 2 * d
	}
	cost := r.Cost
	for j := range r.Left.All {
		cost += r.Charge(j, horizon)
		if r.game.Decline {
			cost += r.Fee[j]
		}
	}
	return cost
}

func (r *referee) Books() map[string]int64 {
	return map[string]int64{"clock": r.Clock, "cost": r.Cost, "jobs_left": int64(r.Left.Len()), "timings_left": r.timingsLeft}
}

func (r *referee) Random(rand *mechanisms.Rand) mechanisms.Move {
	type kind struct {
		name string
		jobs Set
	}
	ready := r.Left
	for j := range r.Left.All {
		if r.Blocked(j) {
			ready = ready.Without(j)
		}
	}
	kinds := []kind{{"run", ready}}
	if untimed := r.Left & r.unknown; untimed != 0 && r.timingsLeft > 0 {
		kinds = append(kinds, kind{"time", untimed})
	}
	if r.game.Decline {
		kinds = append(kinds, kind{"decline", r.Left})
	}
	k := kinds[rand.Index(len(kinds))]
	jobs := slices.Collect(k.jobs.All)
	return mechanisms.NewMove(k.name, int64(jobs[rand.Index(len(jobs))]))
}

func (r *referee) Clone() mechanisms.Referee {
	clone := *r
	return &clone
}

func (r *referee) Redraw(rand *mechanisms.Rand) mechanisms.Problem {
	duration := slices.Clone(r.duration)
	for j := range r.unknown.All {
		duration[j] = min(rand.Around(r.Estimate[j], noise), maxDuration)
	}
	return &problem{*r.Public, hidden{duration}}
}
