package schema

import (
	"maps"
	"math"
	"slices"
)

// Sample returns a value that fits the schema. Index draws a number below its argument,
// and strings are taken from words, of which there must be one.
func (s *Schema) Sample(index func(n int) int, words []string) any {
	switch {
	case s != nil && len(s.Enum) > 0:
		return s.Enum[index(len(s.Enum))]
	case s == nil || s.Type == "" || s.Type == "string":
		return words[index(len(words))]
	case s.Type == "boolean":
		return index(2) == 0
	case s.Type == "array":
		return []any{s.Items.Sample(index, words)}
	case s.Type == "object":
		object := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
			if slices.Contains(s.Required, key) || index(2) == 0 {
				object[key] = s.Properties[key].Sample(index, words)
			}
		}
		return object
	}
	n := float64(index(10))
	if s.Minimum != nil {
		n += math.Ceil(*s.Minimum)
	}
	if s.Maximum != nil {
		n = min(n, math.Floor(*s.Maximum))
	}
	return n
}
