// Package offline is the setter that needs no model. It renders a guest from a
// family's rules, which are kept as Go programs under guests/, and a story in the
// vocabulary of a passage. See docs/offline.md.
package offline

import (
	"fmt"
	"go/format"
	"maps"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/setter/internal/corpus"
	"github.com/orrery/orrery/setter/internal/variety"
)

// A Rendering is one guest.
type Rendering struct {
	// Source is one file of package main.
	Source []byte
	Title  string
}

// Render writes a guest that plays any task of a family under one rule-set.
// Switches that are not given take their first option. The same arguments give
// the same bytes, and the story depends on no switch.
func Render(family *mechanisms.Family, rules mechanisms.Rules, passage corpus.Passage, style variety.Style, seed uint64) (Rendering, error) {
	_, rules, err := family.Complete(nil, rules)
	if err != nil {
		return Rendering{}, err
	}
	if err := style.Check(); err != nil {
		return Rendering{}, err
	}
	g, err := guestOf(family.Name)
	if err != nil {
		return Rendering{}, err
	}
	switches := maps.Clone(rules)
	for _, sw := range variety.Switches {
		switches[sw.Name] = sw.Options[0]
	}
	maps.Copy(switches, style)

	s := newStory(passage, seed, g.words, switches)
	source, err := format.Source(s.tell(g.prune(switches)))
	title := s.expand("{Role} at {firm}")
	if s.err != nil {
		err = s.err
	}
	if err != nil {
		return Rendering{}, fmt.Errorf("bug in the offline guest of %s: %w", family.Name, err)
	}
	return Rendering{source, title}, nil
}
