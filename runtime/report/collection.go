package report

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/orrery/orrery/internal/runfolder"
	"github.com/orrery/orrery/internal/setting"
	"github.com/orrery/orrery/runtime/internal/stats"
	"github.com/orrery/orrery/runtime/trace"
)

// A collection gathers episodes for the page, in the order of their files.
type collection struct {
	// An episode's number, in the concordances and on the page, is its place in entries.
	entries []entry
	parts   []*part
	byKey   map[partKey]*part
	shelf   shelf
	// toolPlaces finds a list of tools on the shelf by its hash.
	toolPlaces map[[sha256.Size]byte]int
	// ids counts the episodes with each id, and baselines holds the ids of baselines under each condition.
	ids       map[string]int
	baselines map[[2]string]bool
	// words, tools and errors find the episodes that hold a term, for the page's search.
	words, tools, errors concordance
	// unbundled and troubled count the episodes whose bundle is missing and of no use, and trouble says why for the first.
	unbundled, troubled int
	trouble             string
}

// An entry is an episode's line in the list.
type entry struct {
	stats.Sample
	part *part
	// id is the trace's where it can be, so that a link outlasts a page that is written again.
	id, name, group, file string
	// detail, task and tools are places on the shelf. Tools is -1 if they are unknown.
	detail, task, tools int
}

func newCollection() *collection {
	return &collection{
		byKey: map[partKey]*part{}, toolPlaces: map[[sha256.Size]byte]int{}, ids: map[string]int{}, baselines: map[[2]string]bool{},
		words: concordance{}, tools: concordance{}, errors: concordance{},
	}
}

func (c *collection) add(file runfolder.File, s *shown) {
	if key := [2]string{file.Condition, s.id}; file.Baseline && s.id != "" {
		// Evaluations of two models on the same tasks have the same baselines.
		if c.baselines[key] {
			return
		}
		c.baselines[key] = true
	}
	k := s.task
	if k.detail != nil {
		k.place, k.toolsPlace, k.detail, k.tools = c.shelf.add(k.detail), c.shelveTools(k.tools), nil, nil
	}
	e := entry{s.sample, c.partOf(file, s), c.unique(s.id), s.name, s.group, file.Path, c.shelf.add(s.detail), k.place, k.toolsPlace}
	if s.tools != nil {
		e.tools = c.shelveTools(s.tools)
	}
	if errors.Is(k.lack, errNoBundle) {
		c.unbundled++
	} else if k.lack != nil {
		c.troubled, c.trouble = c.troubled+1, cmp.Or(c.trouble, fmt.Sprintf("%s: %v", s.name, k.lack))
	}
	c.words.add(len(c.entries), s.terms.words)
	c.tools.add(len(c.entries), s.terms.tools)
	c.errors.add(len(c.entries), s.terms.errors)
	c.entries = append(c.entries, e)
}

func (c *collection) shelveTools(tools []byte) (place int) {
	if tools == nil {
		return -1
	}
	sum := sha256.Sum256(tools)
	place, ok := c.toolPlaces[sum]
	if !ok {
		place = c.shelf.add(tools)
		c.toolPlaces[sum] = place
	}
	return place
}

// unique tells apart the episodes of independent runs, which have the same ids, and those with none.
func (c *collection) unique(id string) string {
	id = cmp.Or(id, "unnamed")
	if c.ids[id]++; c.ids[id] > 1 {
		return c.unique(fmt.Sprintf("%s.%d", id, c.ids[id]))
	}
	return id
}

func (c *collection) warnings() (all []error) {
	if c.unbundled > 0 {
		all = append(all, setting.Concerns(fmt.Errorf("no bundle was found for %d of %d episodes, so the page lacks their instruction, tools and best play as tool calls", c.unbundled, len(c.entries)), "bundles"))
	}
	if c.troubled > 0 {
		all = append(all, fmt.Errorf("%d of %d episodes have no best play; the first is %s", c.troubled, len(c.entries), c.trouble))
	}
	return all
}

// ending names how an episode ended. A stop reason is also called cut_off, so the host's has its cause beside it.
func ending(s stats.Sample) string {
	if s.End == trace.CutOff {
		return fmt.Sprintf("%s (%s)", s.End, s.Why)
	}
	return s.Why
}

// A numbering gives each value the next number when it is first seen.
type numbering struct {
	values  []string
	numbers map[string]int
}

func (n *numbering) of(value string) int {
	number, ok := n.numbers[value]
	if !ok {
		if n.numbers == nil {
			n.numbers = map[string]int{}
		}
		number, n.numbers[value], n.values = len(n.values), len(n.values), append(n.values, value)
	}
	return number
}

// index returns the list of episodes as page/data.js reads it. The parts must have their players.
func (c *collection) index(players []*player) []byte {
	var texts, identities numbering
	rows := make([][]any, len(c.entries))
	for i, e := range c.entries {
		var reward, score *float64
		if e.Rewarded {
			reward, score = &e.Reward, &e.Score
		}
		rows[i] = []any{
			e.id, e.part.player.number, texts.of(e.name), texts.of(e.group), texts.of(ending(e.Sample)), texts.of(e.file), identities.of(e.Task),
			reward, score, e.Steps, e.Refused, e.Faults, e.Tokens, e.detail, e.task, e.tools,
		}
	}
	return encode(map[string]any{"players": players, "texts": texts.values, "episodes": rows, "firsts": c.shelf.firsts})
}
