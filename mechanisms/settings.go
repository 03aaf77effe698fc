package mechanisms

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Size gives values to a family's size settings.
type Size map[string]int

// Rules gives options to a family's rule switches.
type Rules map[string]string

// A SizeSetting is one dimension of a family's tasks. Max is the solver's limit.
type SizeSetting struct {
	Name    string `json:"name"`
	Default int    `json:"default"`
	Min     int    `json:"min"`
	Max     int    `json:"max"`
	Doc     string `json:"doc"`
}

// A RuleSwitch changes a family's dynamics. Its first option is the default.
type RuleSwitch struct {
	Name    string   `json:"name"`
	Options []string `json:"options"`
	Doc     string   `json:"doc"`
}

// String gives the size as the command line takes it.
func (s Size) String() string { return pairs(s) }

// String gives the rules as the command line takes them.
func (r Rules) String() string { return pairs(r) }

func pairs[V any](m map[string]V) string {
	var parts []string
	for _, k := range slices.Sorted(maps.Keys(m)) {
		parts = append(parts, fmt.Sprintf("%s=%v", k, m[k]))
	}
	return strings.Join(parts, ",")
}

// Complete checks a size and rules, and returns copies with the defaults filled in.
func (f *Family) Complete(size Size, rules Rules) (Size, Rules, error) {
	fullSize, fullRules := Size{}, Rules{}
	for _, s := range f.Sizes {
		n, given := size[s.Name]
		if !given {
			n = s.Default
		}
		if n < s.Min || n > s.Max {
			return nil, nil, fmt.Errorf("%s takes %s from %d to %d, not %d", f.Name, s.Name, s.Min, s.Max, n)
		}
		fullSize[s.Name] = n
	}
	for _, r := range f.Rules {
		option, given := rules[r.Name]
		if !given {
			option = r.Options[0]
		}
		if !slices.Contains(r.Options, option) {
			return nil, nil, fmt.Errorf("%s takes %s=%s, not %q", f.Name, r.Name, strings.Join(r.Options, " or "), option)
		}
		fullRules[r.Name] = option
	}
	if err := unknownKey(f.Name, "size setting", size, fullSize); err != nil {
		return nil, nil, err
	}
	if err := unknownKey(f.Name, "rule switch", rules, fullRules); err != nil {
		return nil, nil, err
	}
	return fullSize, fullRules, nil
}

func unknownKey[V any](family, what string, given, known map[string]V) error {
	for _, k := range slices.Sorted(maps.Keys(given)) {
		if _, ok := known[k]; !ok {
			names := strings.Join(slices.Sorted(maps.Keys(known)), ", ")
			return fmt.Errorf("%s has no %s %q; it has %s", family, what, k, cmp.Or(names, "none"))
		}
	}
	return nil
}

// RuleSets lists every combination of the family's rule switches, the default first.
func (f *Family) RuleSets() []Rules {
	sets := []Rules{{}}
	for _, r := range f.Rules {
		var grown []Rules
		for _, option := range r.Options {
			for _, set := range sets {
				set = maps.Clone(set)
				set[r.Name] = option
				grown = append(grown, set)
			}
		}
		sets = grown
	}
	return sets
}
