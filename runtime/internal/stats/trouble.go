package stats

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/orrery/orrery/runtime/trace"
)

// Refused reports whether a call got an error and did nothing, through no failure of the guest.
func Refused(s trace.Step) bool { return s.Error != "" && s.Move == nil && s.Fault == "" }

// Troubles counts what keeps a player from its reward, other than poor choices.
type Troubles struct {
	// Unfinished counts the episodes that stopped before their end and earned less than 1. Stops
	// counts the same by the model's stop reason or, where there is none, by the trace's end.
	Unfinished int            `json:"unfinished"`
	Stops      map[string]int `json:"stops,omitempty"`
	// Refused counts the calls, of Calls in all, that got an error and did nothing.
	Refused int `json:"refused_calls"`
	Calls   int `json:"calls"`
	// CutOff counts the episodes that the host cut off, which are in no mean, and Causes the same by cause.
	CutOff int            `json:"cut_off"`
	Causes map[string]int `json:"causes,omitempty"`
}

// TroublesOf counts the troubles of samples, with a reward or without.
func TroublesOf(samples []Sample) Troubles {
	t := Troubles{Stops: map[string]int{}, Causes: map[string]int{}}
	for _, s := range samples {
		t.Refused, t.Calls = t.Refused+s.Refused, t.Calls+s.Steps
		switch {
		case s.End == trace.CutOff:
			t.CutOff++
			t.Causes[s.Why]++
		case s.Unfinished():
			t.Unfinished++
			t.Stops[s.Why]++
		}
	}
	return t
}

// Unfinished reports whether the episode stopped before its end and was paid less than 1. A
// listed task may be solved with no end, and a plain tool bundle has none to reach.
func (s Sample) Unfinished() bool { return s.Rewarded && s.End != trace.Finished && !s.Solved() }

// Commonest returns the keys of counts, the most frequent first.
func Commonest(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

// Tally spells counts, as in "turn_limit 3, no_call 1".
func Tally(counts map[string]int) string {
	var parts []string
	for _, name := range Commonest(counts) {
		parts = append(parts, fmt.Sprintf("%.40s %d", name, counts[name]))
	}
	return strings.Join(parts, ", ")
}
