package jsontext

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

var spellings = map[string]string{
	` {"b": [1.0, 1e2, -0, -0.0, 0.50], "a": null} `: `{"a":null,"b":[1,100,0,0,0.5]}`,
	`{"a":1,"\u0061":2}`:                             `{"a":2}`,
	`"\u003c\/\n\ud83d\ude00\ud800\u0000"`:           `"</\u000a😀` + "\uFFFD" + `\u0000"`,
	`"\ud800\u0041\udc00\\"`:                         `"` + "\uFFFDA\uFFFD" + `\\"`,
	`[9007199254740993, 1e999, 1E21, 0.0000001]`:     `[9007199254740993,1e999,1e+21,1e-07]`,
	"[true ,false\n,[ ],{ }, 1 ]":                    `[true,false,[],{},1]`,
	"12 ":                                            `12`,
	"null ":                                          `null`,
}

func TestCanonical(t *testing.T) {
	for text, want := range spellings {
		if got := Canonical([]byte(text)); string(got) != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestDeeperThanIgnoresStringsAndBreadth(t *testing.T) {
	for text, want := range map[string]bool{
		`[[[1]]]`: true, `[[1],[2],[3]]`: false, `["[[[\"[[["]`: false, `["\\",[[1]]]`: true, strings.Repeat("{", 9): true,
	} {
		if got := DeeperThan([]byte(text), 2); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

// FuzzCanonical holds the quick parser to encoding/json's reading.
func FuzzCanonical(f *testing.F) {
	for text := range spellings {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if DeeperThan(text, 64) {
			return
		}
		if Valid(text) != (json.Valid(text) && utf8.Valid(text)) {
			t.Fatalf("Valid is %t", Valid(text))
		}
		var before, after any
		if !Valid(text) || json.Unmarshal(text, &before) != nil {
			return
		}
		canonical := Canonical(text)
		if err := json.Unmarshal(canonical, &after); err != nil || !reflect.DeepEqual(before, after) {
			t.Errorf("%s means something else: %v", canonical, err)
		}
		if again := Canonical(canonical); !bytes.Equal(again, canonical) {
			t.Errorf("%s becomes %s", canonical, again)
		}
	})
}
