package jsondiff

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/testenv"
)

func value(r *rand.Rand, depth int) any {
	switch kind := r.IntN(7); {
	case depth == 0 || kind < 2:
		return []any{nil, true, false, 0, 1, 1.5, "", "a/b~"}[r.IntN(8)]
	case kind < 4:
		list := []any{}
		for range r.IntN(7) {
			list = append(list, value(r, depth-1))
		}
		return list
	}
	object := map[string]any{}
	for range r.IntN(4) {
		object[[]string{"a", "b", "c/d", "~0", "1"}[r.IntN(5)]] = value(r, depth-1)
	}
	return object
}

// The library applies patches on its own, and so is the oracle.
func TestAPatchLeadsFromOneValueToTheOther(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		a, b := testenv.Must(json.Marshal(map[string]any{"v": value(r, 3)}))(t), testenv.Must(json.Marshal(map[string]any{"v": value(r, 3)}))(t)
		patch := Patch(a, b)
		got, err := testenv.Must(jsonpatch.DecodePatch(patch))(t).Apply(a)
		if err != nil || !jsontext.Equal(got, b) || (string(patch) == "[]") != bytes.Equal(a, b) {
			t.Fatalf("%s with %s gives %s, not %s: %v", a, patch, got, b, err)
		}
	}
}

func TestSpellingIsNoChange(t *testing.T) {
	for a, b := range map[string]string{
		`{"a":1,"b":[1.0,"\u0041"]}`: ` { "b" : [ 1, "A" ], "a" : 1e0 }`, `[{"x":1},{"x":1.0},{"x":1}]`: `[{"x":1.0},{"x":1},{"x":1.0}]`,
	} {
		if changes := Changes([]byte(a), []byte(b)); len(changes) > 0 {
			t.Errorf("%s and %s differ in %v", a, b, changes)
		}
	}
	for a, b := range map[string]string{`9007199254740993`: `9007199254740992`, `{"a":null}`: `{}`, `[1,2]`: `[2,1]`, `"1"`: `1`, `[]`: `{}`} {
		if len(Changes([]byte(a), []byte(b))) == 0 {
			t.Errorf("%s and %s are taken for equal", a, b)
		}
	}
}

func TestEditsOfALongListAreFewChanges(t *testing.T) {
	var before []map[string]int
	for i := range 5000 {
		before = append(before, map[string]int{"id": i, "n": 0})
	}
	after := slices.Insert(slices.Delete(slices.Clone(before), 10, 11), 4000, map[string]int{"id": -1})
	after[2000] = map[string]int{"id": 2001, "n": 1}
	want := `[{"op":"remove","path":"/10"},{"op":"replace","path":"/2000/n","value":1},{"op":"add","path":"/4000","value":{"id":-1}}]`
	if got := Patch(testenv.Must(json.Marshal(before))(t), testenv.Must(json.Marshal(after))(t)); string(got) != want {
		t.Errorf("got %.300s", got)
	}
}

func TestMerge(t *testing.T) {
	for _, c := range [][3]string{
		{`{"a":{"b":1,"c":2},"d":[1]}`, `{"a":{"b":null,"e":3},"d":[null]}`, `{"a":{"c":2,"e":3},"d":[null]}`},
		{`{"a":1,"n":null}`, `{"a":{"b":null,"c":{"d":null}},"x":null}`, `{"a":{"c":{}},"n":null}`},
		{`[1]`, `{"a":9007199254740993}`, `{"a":9007199254740993}`},
	} {
		if got := Merge([]byte(c[0]), []byte(c[1])); string(got) != c[2] {
			t.Errorf("%s with %s gives %s", c[0], c[1], got)
		}
	}
}
