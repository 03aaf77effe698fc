package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/orrery/orrery/internal/parallel"
	"github.com/orrery/orrery/runtime/internal/stats"
)

const (
	bins = 10
	// commonErrors is how many errors the overview lists.
	commonErrors = 8
)

// An overview is the page's figures.
type overview struct {
	// Groups says what the names in ByGroup are names of.
	Groups            string
	Families, TaskSet bool
	Conditions        []*condition
	ByGroup           []*row
	// Repeated holds the players who played every task more than once.
	Repeated []*row
	Errors   []commonError
}

// A condition is the players who were set the same work. Outside an evaluation there is one, with no name.
type condition struct {
	Name            string
	Rows, Baselines []*row
	// Shared of its Tasks have a reward from every player that has any.
	Shared, Tasks int
}

// A row is one player's episodes, or those of one family or task set.
type row struct {
	Player *player
	Group  string
	// Summary is of the episodes that have a reward, and nil if none has.
	*stats.Summary
	stats.Troubles
	// Played counts episodes, with a reward or not, and Shards the files of a player's whole row.
	Played, Shards int
	Endings        []tally
	Spread         [bins]bin
	Passes         []pass
	samples        []stats.Sample
}

type tally struct {
	Name  string
	Count int
}

// A bin is a tenth of the range of rewards. Height is its count as a share of the largest.
type bin struct {
	From, To, Height float64
	Count            int
}

type pass struct {
	K int
	// Some is pass@K, and All is pass^K.
	Some, All float64
}

type commonError struct {
	Text     string
	Episodes int
	Clipped  bool
}

func rewarded(samples []stats.Sample) []stats.Sample {
	return slices.DeleteFunc(slices.Clone(samples), func(s stats.Sample) bool { return !s.Rewarded })
}

func (c *collection) overview(ctx context.Context, players []*player) (*overview, error) {
	o := &overview{Errors: c.commonErrors()}
	var totals []*row
	for _, p := range players {
		total := &row{Player: p, Shards: len(p.paths), samples: p.samples}
		at := slices.IndexFunc(o.Conditions, func(c *condition) bool { return c.Name == p.Condition })
		if at < 0 {
			at, o.Conditions = len(o.Conditions), append(o.Conditions, &condition{Name: p.Condition})
		}
		rows := &o.Conditions[at].Rows
		if p.Baseline {
			rows = &o.Conditions[at].Baselines
		}
		totals, *rows = append(totals, total), append(*rows, total)
		groups, byGroup := stats.Split(p.samples, func(s stats.Sample) string { return s.Family })
		for _, group := range slices.DeleteFunc(groups, func(name string) bool { return name == "" }) {
			listed := byGroup[group][0].Listed
			o.TaskSet, o.Families = o.TaskSet || listed, o.Families || !listed
			if !p.Baseline {
				o.ByGroup = append(o.ByGroup, &row{Player: p, Group: group, samples: byGroup[group]})
			}
		}
	}
	slices.SortStableFunc(o.ByGroup, func(a, b *row) int { return cmp.Compare(a.Group, b.Group) })
	if len(o.ByGroup) > 0 && o.ByGroup[0].Group == o.ByGroup[len(o.ByGroup)-1].Group {
		o.ByGroup = nil // the totals say it all
	}
	switch o.Groups = "family or task set"; {
	case o.Families && !o.TaskSet:
		o.Groups = "family"
	case o.TaskSet && !o.Families:
		o.Groups = "task set"
	case !o.TaskSet:
		o.Groups = "bundle"
	}
	for _, c := range o.Conditions {
		c.countTasks()
	}
	err := parallel.Do(ctx, 0, slices.Concat(totals, o.ByGroup), func(_ context.Context, r *row) error {
		r.summarise()
		return nil
	})
	for _, c := range o.Conditions {
		c.Baselines = slices.DeleteFunc(c.Baselines, func(r *row) bool { return r.Summary == nil })
		slices.SortStableFunc(c.Baselines, func(a, b *row) int { return cmp.Compare(b.Reward.Mean, a.Reward.Mean) })
	}
	o.Repeated = slices.DeleteFunc(totals, func(r *row) bool { return len(r.Passes) < 2 })
	return o, err
}

func (c *condition) countTasks() {
	players, scored := map[string]int{}, 0
	for _, r := range slices.Concat(c.Rows, c.Baselines) {
		tasks, _ := stats.Split(rewarded(r.samples), func(s stats.Sample) string { return s.Task })
		scored += min(len(tasks), 1)
		for _, task := range tasks {
			players[task]++
		}
	}
	c.Tasks = len(players)
	for _, n := range players {
		if n == scored {
			c.Shared++
		}
	}
}

func (r *row) summarise() {
	r.Played, r.Troubles = len(r.samples), stats.TroublesOf(r.samples)
	endings := map[string]int{}
	for _, s := range r.samples {
		endings[ending(s)]++
	}
	for _, name := range stats.Commonest(endings) {
		r.Endings = append(r.Endings, tally{name, endings[name]})
	}
	samples := rewarded(r.samples)
	if len(samples) == 0 {
		return
	}
	r.Summary = new(stats.Summarise(samples))
	most := 0
	for _, s := range samples {
		b := &r.Spread[int(min(max(s.Reward, 0)*bins, bins-1))]
		b.Count++
		most = max(most, b.Count)
	}
	for i := range r.Spread {
		b := &r.Spread[i]
		b.From, b.To, b.Height = float64(i)/bins, float64(i+1)/bins, float64(b.Count)/float64(most)
	}
	some, all := stats.Passes(samples)
	for k := 1; k <= len(some); k++ {
		if k <= 4 || k&(k-1) == 0 || k == len(some) {
			r.Passes = append(r.Passes, pass{k, some[k-1], all[k-1]})
		}
	}
}

// LastPass is the pass of the largest k.
func (r *row) LastPass() pass { return r.Passes[len(r.Passes)-1] }

// commonErrors counts episodes without the baselines', as the list of episodes does at first.
func (c *collection) commonErrors() (common []commonError) {
	for _, text := range slices.Sorted(maps.Keys(c.errors)) {
		e := commonError{Text: text}
		for episode := range c.errors[text].episodes() {
			if !c.entries[episode].part.baseline {
				e.Episodes++
			}
		}
		if e.Episodes > 0 {
			common = append(common, e)
		}
	}
	slices.SortStableFunc(common, func(a, b commonError) int { return b.Episodes - a.Episodes })
	common = common[:min(len(common), commonErrors)]
	for i, e := range common {
		start := fmt.Sprintf("%.200s", e.Text)
		common[i].Text, common[i].Clipped = start, start != e.Text
	}
	return common
}
