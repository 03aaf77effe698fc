// Package catalogue lists the families that a program knows.
package catalogue

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/facility"
	"github.com/orrery/orrery/mechanisms/inventory"
	"github.com/orrery/orrery/mechanisms/knapsack"
	"github.com/orrery/orrery/mechanisms/lp"
	"github.com/orrery/orrery/mechanisms/negotiation"
	"github.com/orrery/orrery/mechanisms/qp"
	"github.com/orrery/orrery/mechanisms/routing"
	"github.com/orrery/orrery/mechanisms/scheduling"
	"github.com/orrery/orrery/mechanisms/search"
	"github.com/orrery/orrery/mechanisms/stopping"
	"github.com/orrery/orrery/mechanisms/tardiness"
)

var mu sync.RWMutex

var families = []*mechanisms.Family{
	inventory.Family,
	routing.Family,
	negotiation.Family,
	knapsack.Family,
	lp.Family,
	qp.Family,
	stopping.Family,
	search.Family,
	facility.Family,
	scheduling.Family,
	tardiness.Family,
}

// All returns the built-in families, then those that were added.
func All() []*mechanisms.Family {
	mu.RLock()
	defer mu.RUnlock()
	return slices.Clone(families)
}

// Lookup returns the family of a name.
func Lookup(name string) (*mechanisms.Family, error) {
	var names []string
	for _, f := range All() {
		if f.Name == name {
			return f, nil
		}
		names = append(names, f.Name)
	}
	return nil, fmt.Errorf("this program has no family %q; it has %s", name, strings.Join(names, ", "))
}

// Add makes a family of your own known, so that its bundles can be built and played.
func Add(f *mechanisms.Family) error {
	if f.Name == "" || f.Brief == nil || f.Draw == nil || f.Blank == nil {
		return fmt.Errorf("family %q needs a Name, Brief, Draw and Blank", f.Name)
	}
	if f.Sense != mechanisms.Minimise && f.Sense != mechanisms.Maximise {
		return fmt.Errorf("family %q needs a Sense", f.Name)
	}
	for _, r := range f.Rules {
		if len(r.Options) == 0 {
			return fmt.Errorf("family %q needs options for its rule switch %q", f.Name, r.Name)
		}
	}
	if _, _, err := f.Complete(nil, nil); err != nil {
		return fmt.Errorf("family %q has a default out of range: %w", f.Name, err)
	}
	mu.Lock()
	defer mu.Unlock()
	if slices.ContainsFunc(families, func(g *mechanisms.Family) bool { return g.Name == f.Name }) {
		return fmt.Errorf("there is already a family %q", f.Name)
	}
	families = append(families, f)
	return nil
}
