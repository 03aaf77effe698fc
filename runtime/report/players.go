package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/runfolder"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/internal/stats"
	"github.com/orrery/orrery/runtime/trace"
)

// A role is who played, and how the tasks were put to them.
type role struct {
	who, condition string
	view           mechanisms.View
	baseline       bool
}

type partKey struct {
	role
	// path is empty for a baseline, which is one player in however many folders.
	path string
}

// A part is the episodes of one role in one file.
type part struct {
	partKey
	// habit is that of any of its episodes, since one that was cut off early may not show it.
	habit   string
	samples []stats.Sample
	player  *player
}

func habitOf(t *trace.Trace) (habit string) {
	if r := t.Rehearsal; r != nil && r.Generations != nil {
		return " on imagined results"
	} else if r != nil {
		habit = " with rehearsal"
	}
	if t.Notes != "" {
		habit += " with memory"
	}
	return habit
}

func (c *collection) partOf(file runfolder.File, s *shown) *part {
	key := partKey{role{s.sample.Player, file.Condition, s.sample.View, file.Baseline}, file.Path}
	if file.Baseline {
		key.path = ""
	}
	p := c.byKey[key]
	if p == nil {
		p = &part{partKey: key}
		c.byKey[key], c.parts = p, append(c.parts, p)
	}
	p.habit, p.samples = cmp.Or(p.habit, s.habit), append(p.samples, s.sample)
	return p
}

// A player is one run: a row of the overview, and a side of a comparison.
type player struct {
	Name      string `json:"name"`
	Condition string `json:"condition"`
	Baseline  bool   `json:"baseline"`
	role      role
	// number is its place among the players, by which the page's list names it.
	number int
	// paths has the file of each of its parts, and tasks the Task of each of its samples.
	paths   []string
	samples []stats.Sample
	tasks   map[string]bool
}

// playersOf joins the parts of a role that share no task, as the shards of a run do. A trace does not hold a
// model's settings, so parts that do share one are taken for different runs.
func playersOf(parts []*part) (players []*player) {
	for _, p := range parts {
		role := p.role
		role.who += p.habit
		at := slices.IndexFunc(players, func(o *player) bool {
			return o.role == role && !slices.ContainsFunc(p.samples, func(s stats.Sample) bool { return o.tasks[s.Task] })
		})
		if at < 0 {
			at, players = len(players), append(players, &player{Condition: p.condition, Baseline: p.baseline, role: role, number: len(players), tasks: map[string]bool{}})
		}
		o := players[at]
		p.player, o.paths, o.samples = o, append(o.paths, p.path), append(o.samples, p.samples...)
		for _, s := range p.samples {
			o.tasks[s.Task] = true
		}
	}
	taken := map[string]int{}
	for _, p := range players {
		p.Name = p.label(players)
		if taken[p.Name]++; taken[p.Name] > 1 {
			p.Name += fmt.Sprintf(" (%d)", taken[p.Name])
		}
	}
	return players
}

// Who is the policy or the model alone.
func (p *player) Who() string { return p.role.who }

// label says as much of a player as tells it from the others.
func (p *player) label(all []*player) string {
	some := func(is func(o *player) bool) bool { return slices.ContainsFunc(all, is) }
	words := []string{p.role.who}
	if p.Baseline {
		words[0] += " (baseline)"
	}
	if p.Condition != "" && some(func(o *player) bool { return o.Condition != p.Condition }) {
		words = append(words, p.Condition)
	}
	if some(func(o *player) bool { return o.Condition == p.Condition && o.role.view != p.role.view }) {
		words = append(words, string(p.role.view))
	}
	if twin := func(o *player) bool { return o != p && o.role == p.role }; some(twin) {
		file := p.file()
		if some(func(o *player) bool { return twin(o) && o.file() == file }) {
			file = p.paths[0]
		}
		words = append(words, strings.TrimSuffix(file, ".jsonl"))
	}
	return strings.Join(words, ", ")
}

// file is the short name of where a player came from. Under a condition, the file is named for that.
func (p *player) file() string {
	if p.Condition != "" {
		return filepath.Base(filepath.Dir(p.paths[0]))
	}
	return filepath.Base(p.paths[0])
}
