package jsontext

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// eachNearMiss visits valid texts, and many that are a slip or two away from them.
func eachNearMiss(visit func([]byte)) {
	seeds := []string{
		`{"a":[1,-0.5e+3,true,false,null],"long enough for words":{}}`, `["take",12,-3]`, ` { "a" : 0 , "b" : "text" } `,
		`"é😀 \u00aF\n\\\/ and more"`, `[]`, `{}`, `-0`, `1E5`, `[123456789012345678,-123456789012345678]`,
	}
	slips := strings.Split("|\"|\\|,|:|[|]|{|}|0|1|-|+|.|e|u|g| |\n|\x00|\x1f|\x7f|\x80|\xff|\xc3|\xed\xa0\x80|\uFFFD|true|null", "|")
	r := rand.New(rand.NewPCG(1, 2))
	for range 60_000 {
		text := seeds[r.IntN(len(seeds))]
		for range r.IntN(3) {
			at := r.IntN(len(text) + 1)
			text = text[:at] + slips[r.IntN(len(slips))] + text[min(len(text), at+[]int{0, 1, 1, 99}[r.IntN(4)]):]
		}
		visit([]byte(text))
	}
}

func TestValidAgreesWithLibraries(t *testing.T) {
	eachNearMiss(func(text []byte) {
		if got := Valid(text); got != (utf8.Valid(text) && json.Valid(text)) || got != (utf8.Valid(text) && gjson.ValidBytes(text)) {
			t.Fatalf("%q: got %t", text, got)
		}
	})
}

func TestSimpleValuesAreCanonical(t *testing.T) {
	found := 0
	eachNearMiss(func(text []byte) {
		for _, opener := range []byte("[{") {
			items, ok := AppendSimple(nil, text, opener)
			if !ok {
				continue
			}
			var want []gjson.Result
			for key, value := range gjson.ParseBytes(text).All() {
				if opener == '{' {
					want = append(want, key)
				}
				want = append(want, value)
			}
			if found++; !json.Valid(text) || len(items) != len(want) {
				t.Fatalf("%q gives %q", text, items)
			}
			for i, item := range items {
				n, isNumber := item.Int()
				if !bytes.Equal(item, Append(nil, want[i])) || isNumber != (want[i].Type == gjson.Number) || isNumber && n != want[i].Int() {
					t.Fatalf("%q gives %q", text, items)
				}
			}
		}
	})
	if found < 1000 {
		t.Errorf("only %d texts were simple", found)
	}
}

func TestQuote(t *testing.T) {
	if got, want := Quote([]byte("a\"\\/\n\t\r\b\f\x01\x7fé\xff")), `"a\"\\/\n\t\r\b\f\u0001`+"\x7fé\uFFFD\""; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
	eachNearMiss(func(text []byte) {
		if got := Quote(text); !Valid(got) || !bytes.Equal(Canonical(got), AppendString(nil, string(text))) {
			t.Fatalf("%q gives %s", text, got)
		}
	})
}
