//go:build !wasip1

package guest_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/testenv"
)

type object = map[string]any

// mergePatch is the function of RFC 7386.
func mergePatch(target, patch any) any {
	changes, ok := patch.(object)
	if !ok {
		return patch
	}
	merged := object{}
	if old, ok := target.(object); ok {
		maps.Copy(merged, old)
	}
	for name, change := range changes {
		if change == nil {
			delete(merged, name)
		} else {
			merged[name] = mergePatch(merged[name], change)
		}
	}
	return merged
}

// shapes draws JSON for the state of testdata/shapes.go, with members missing and null.
type shapes struct {
	*rand.Rand
	spell func(string) string // how this case writes the names of fields
}

type makers = map[string]func() any

func (s shapes) some(members makers, spell func(string) string) object {
	drawn := object{}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if n := s.IntN(8); n == 0 {
			drawn[spell(name)] = nil
		} else if n < 5 {
			drawn[spell(name)] = members[name]()
		}
	}
	return drawn
}

func (s shapes) table(value func() any, keys ...string) func() any {
	members := makers{}
	for _, key := range keys {
		members[key] = value
	}
	return func() any { return s.some(members, strings.Clone) }
}

func (s shapes) number() any { return s.IntN(100) }
func (s shapes) text() any   { return []string{"", "a", "<é>\n"}[s.IntN(3)] }

func (s shapes) generic(depth int) any {
	inner := func() any { return s.generic(depth - 1) }
	switch n := s.IntN(6); {
	case depth > 0 && n < 3:
		return s.table(inner, "a", "A", `"`)()
	case depth > 0 && n == 3:
		return []any{inner(), nil}
	}
	return []any{s.number(), s.text(), true}[s.IntN(3)]
}

func (s shapes) leaf(depth int) any {
	members := makers{
		"Shared": s.number, "Name": s.text, "Tie": s.number, "Skipped": s.number, "Ratio": s.number,
		"named":   s.table(s.number, "Inner"),
		"count":   func() any { return strconv.Itoa(s.IntN(9)) },
		"paid":    func() any { return s.IntN(2) == 0 },
		"unknown": func() any { return s.generic(1) },
	}
	if depth > 0 {
		members["next"] = func() any { return s.leaf(depth - 1) }
	}
	drawn := s.some(members, s.spell)
	if s.IntN(2) == 0 { // never null: an embedded pointer stays when its last member goes
		drawn[s.spell("Extra")] = s.table(s.number, "x", "y")()
	}
	return drawn
}

func (s shapes) state() object {
	leaf, generic, tally := func() any { return s.leaf(2) }, func() any { return s.generic(3) }, s.table(s.number, "x", "y", "z")
	return s.some(makers{
		"leaf": leaf, "any": generic, "raw": generic, "tally": tally,
		"values":  s.table(leaf, "a", "A", ""),
		"numbers": s.table(leaf, "-7", "0", "300"),
		"small":   s.table(s.text, "1", "255"),
		"codes":   s.table(s.text, "p", "q"),
		"Tallies": s.table(tally, "t", "u"),
		"list":    func() any { return []any{leaf(), nil, leaf()}[s.IntN(4):] },
		"pair":    func() any { return []any{s.number(), s.number(), 3}[s.IntN(4):] },
	}, s.spell)
}

func TestPatchingEqualsDecodingTheMergedJSON(t *testing.T) {
	eachCompiler(t, func(t *testing.T, kind compiler.Kind) {
		first := build(t, read(t, "testdata/shapes.go"), kind)
		text := func(v any) string { return string(testenv.Must(json.MarshalIndent(v, " ", " "))(t)) }
		for seed := range map[compiler.Kind]uint64{compiler.Builtin: 1000, compiler.Go: 15}[kind] {
			s := shapes{rand.New(rand.NewPCG(seed, 0)), []func(string) string{strings.Clone, strings.ToUpper}[seed%2]}
			base, patch := s.state(), s.state()
			var got, want any
			decode(t, []byte(first.ask(opLoad, text(base)).ask(opBegin, text(patch)).state()), &got)
			decode(t, []byte(first.ask(opStart, text(mergePatch(base, patch))).state()), &want)
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d: base %v\npatch %v\ngot  %v\nwant %v", seed, base, patch, got, want)
			}
		}
	})
}

func TestLoadAndBegin(t *testing.T) {
	eachCompiler(t, func(t *testing.T, kind compiler.Kind) {
		first := build(t, read(t, "testdata/shapes.go"), kind)
		loaded := first.ask(opLoad, `{"leaf":{"Name":"base"},"numbers":{"7":{}}}`)
		for _, c := range [][2]string{
			{string(first.ask(opDescribe, "{}").Output), `{"tools":[],"layered":true}`},
			{string(loaded.Output), `null`},
			{string(loaded.ask(opBegin, `{}`).Output), `"started base"`},
			{string(loaded.ask(opBegin, `{"numbers":{"seven":null},"leaf":{"name":"task"}}`).Output), `"started task"`},
			{first.refusal(opBegin, `{}`), "no base state has been loaded"},
			{first.refusal(opCheck, `{}`), "the guest does not call guest.Checker in init"},
		} {
			if c[0] != c[1] {
				t.Errorf("got %s, want %s", c[0], c[1])
			}
		}
		if got := first.refusal(opLoad, `{"leaf":{"paid":1}}`); !strings.Contains(got, "leaf.paid") {
			t.Errorf("a wrong base gave %s", got)
		}
		for patch, want := range map[string]string{
			`{"numbers":{"7":{"paid":"yes"}}}`:       "at numbers.7.paid: json: cannot unmarshal string",
			`{"numbers":{"7":{"next":{"Name":{}}}}}`: "at numbers.7.next.Name: json: cannot unmarshal object",
			`{"numbers":{"70000":{}}}`:               "at numbers.70000: the key is not of type int16",
			`{"values":{"a":[]}}`:                    "at values.a: json: cannot unmarshal array",
			`{"list":{"0":{}}}`:                      "at list: json: cannot unmarshal object",
			`{"codes":{"p":{}}}`:                     "at codes.p: json: cannot unmarshal object",
			`{"tally":{"x":"1"}}`:                    "at tally: json: cannot unmarshal string",
			`[]`:                                     "json: cannot unmarshal array",
			`{"leaf":`:                               "unexpected end of JSON input",
		} {
			if got := loaded.refusal(opBegin, patch); !strings.HasPrefix(got, want) {
				t.Errorf("%s gave %s, want %s", patch, got, want)
			}
		}
	})
}
