package qp

import (
	"fmt"
	"slices"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/check"
	"github.com/orrery/orrery/mechanisms/internal/survey"
)

type referee struct {
	*public
	rates  survey.Survey
	funded []int64
	left   int64
	done   bool
}

func (p *problem) Referee() mechanisms.Referee {
	return &referee{public: &p.public, rates: survey.Survey{True: p.hidden.Rate}, funded: make([]int64, len(p.hidden.Rate)), left: p.public.Budget}
}

func (r *referee) Move(m mechanisms.Move) ([]int64, error) {
	switch m.Name {
	case "trial":
		return r.rates.Probe("channel", m.Args[0])
	case "finish":
		r.done = true
		return nil, nil
	}
	if err := check.Index("channel", m.Args[0], len(r.funded)); err != nil {
		return nil, err
	}
	channel, amount := int(m.Args[0]), m.Args[1]
	if amount < 1 {
		return nil, fmt.Errorf("the amount must be at least 1 thousandth, not %d", amount)
	}
	if room := r.room(channel); amount > room {
		return nil, fmt.Errorf("at most %d more thousandths can go to channel %d, not %d", room, channel, amount)
	}
	r.funded[channel] += amount
	r.left -= amount
	return nil, nil
}

func (r *referee) room(channel int) int64 { return min(r.left, r.limit(channel)-r.funded[channel]) }

func (r *referee) Done() bool { return r.done }

func (r *referee) Utility() int64 {
	utility := -(r.rates.Probes()*r.Fee*grid + r.Penalty*r.left) * grid
	for i, x := range r.funded {
		utility += (r.rates.True[i]*grid - r.Curvature[i]*x) * x
	}
	for k, pair := range r.Pairs {
		utility -= r.Overlap[k] * r.funded[pair[0]] * r.funded[pair[1]]
	}
	return utility
}

func (r *referee) Books() map[string]int64 {
	var channels int64
	for _, x := range r.funded {
		channels += min(x, 1)
	}
	return map[string]int64{"budget_left": r.left, "channels_funded": channels, "fees": r.rates.Probes() * r.Fee}
}

func (r *referee) Random(rand *mechanisms.Rand) mechanisms.Move {
	moves := []mechanisms.Move{mechanisms.NewMove("finish")}
	channels := rand.Perm(len(r.funded))
	if at := slices.IndexFunc(channels, func(i int) bool { return r.room(i) > 0 }); at >= 0 {
		moves = append(moves, mechanisms.NewMove("fund", int64(channels[at]), rand.Between(1, r.room(channels[at]))))
	}
	if untried := r.rates.Unprobed(); untried != nil {
		moves = append(moves, mechanisms.NewMove("trial", untried[rand.Index(len(untried))]))
	}
	return moves[rand.Index(len(moves))]
}

func (r *referee) Clone() mechanisms.Referee {
	clone := *r
	clone.funded = slices.Clone(r.funded)
	return &clone
}

func (r *referee) Redraw(rand *mechanisms.Rand) mechanisms.Problem {
	return &problem{*r.public, hidden{r.rates.Redrawn(rand, r.Estimate, noise, maxRate)}}
}
