package schema

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/jsontext"
)

func TestSimpleArgumentsAreCoercedAsAnyOthers(t *testing.T) {
	const properties = `"properties":{"a":{"type":"integer","minimum":0,"maximum":7},"b":{"type":"string"},"c":{"type":"boolean"},
		"d":{"type":"number"},"e":{"enum":["x",7]},"f":{"type":"array"},"g":{"type":"object"},"h":{}}`
	keys := strings.Fields(`a a b c d e f g h z aa \u0061`)
	values := strings.Fields(`0 7 8 -1 -0 7.0 1e1 07 999999999999999999 9999999999999999999 "x" "7" "" "é" "\n" true false null [] {}`)
	r, fast := rand.New(rand.NewPCG(1, 2)), 0
	for _, rest := range []string{``, `,"required":["a","a"]`, `,"additionalProperties":true`, `,"additionalProperties":{"type":"string"}`} {
		s, err := Parse([]byte(`{"type":"object",` + properties + rest + `}`))
		if err != nil {
			t.Fatal(err)
		}
		for range 10_000 {
			var members []string
			for range r.IntN(4) {
				members = append(members, `"`+keys[r.IntN(len(keys))]+`": `+values[r.IntN(len(values))])
			}
			arguments := []byte("{" + strings.Join(members, ", ") + "}")
			got := s.coerceSimple(arguments)
			if got == nil {
				continue
			}
			fast += min(1, len(members)/2)
			for _, as := range []jsontext.Spelling{jsontext.Sorted, jsontext.Faithful} {
				if want, err := s.coerceAny(as, arguments); err != nil || !bytes.Equal(got, want) {
					t.Fatalf("%s%s: got %s, want %s, %v", arguments, rest, got, want, err)
				}
			}
		}
	}
	if fast < 100 {
		t.Errorf("only %d with several members took the fast path", fast)
	}
}
