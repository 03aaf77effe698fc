// A guest whose state has every shape that a patch can meet.
package main

import (
	"encoding/json"
	"strings"

	"github.com/orrery/orrery/guest"
)

// A tally decodes itself, and adds a member that merging in place would leave stale.
type tally struct {
	counts map[string]int
	sum    int
}

func (t *tally) UnmarshalJSON(text []byte) error {
	err := json.Unmarshal(text, &t.counts)
	delete(t.counts, "sum")
	for _, n := range t.counts {
		t.sum += n
	}
	return err
}

func (t tally) MarshalJSON() ([]byte, error) {
	all := map[string]int{"sum": t.sum}
	for name, n := range t.counts {
		all[name] = n
	}
	return json.Marshal(all)
}

type code struct{ upper string }

func (c *code) UnmarshalText(text []byte) error { c.upper = strings.ToUpper(string(text)); return nil }
func (c code) MarshalText() ([]byte, error)     { return []byte(c.upper), nil }

type common struct {
	Shared int
	Name   string // hidden by leaf's
	Tie    int
}

type Other struct {
	Tie   int
	Extra map[string]int
}

type named struct{ Inner int }

type leaf struct {
	common
	*Other
	named   `json:"named"`
	Name    string
	Count   int  `json:"count,string"`
	Paid    bool `json:"paid"`
	Skipped int  `json:"-"`
	Ratio   *float64
	Next    *leaf `json:"next"`
}

type state struct {
	Leaf    leaf             `json:"leaf"`
	Values  map[string]leaf  `json:"values"`
	Numbers map[int16]*leaf  `json:"numbers"`
	Small   map[uint8]string `json:"small"`
	Codes   map[code]code    `json:"codes"`
	List    []leaf           `json:"list"`
	Pair    [2]int           `json:"pair"`
	Any     any              `json:"any"`
	Raw     json.RawMessage  `json:"raw"`
	Tally   tally            `json:"tally"`
	Tallies map[string]*tally
}

var (
	kept   state
	starts int
)

func init() {
	guest.Start(func(s state) string {
		kept, starts = s, starts+1
		return strings.Repeat("started ", starts) + s.Leaf.Name
	})
	guest.State(func() state { return kept })
}

func main() {}
