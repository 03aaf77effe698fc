// The fast paths of encoding/json, and the values and texts just beside them.
package main

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
)

type shout string

func (s shout) MarshalText() ([]byte, error) { return []byte(strings.ToUpper(string(s))), nil }

func (s *shout) UnmarshalText(text []byte) error {
	*s = shout(text) + "!"
	return nil
}

type paging struct {
	Page int `json:"page,omitempty"`
}

type Extra struct{ More any }

type flat struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
	Wide  int64  `json:"n"`
	Small int8
	Loud  shout
	Text  int         `json:"text,string"`
	Num   json.Number `json:"num,omitempty"`
	Angle string      `json:"a<b,omitempty"`
	Maybe *int        `json:",omitempty"`
	Note  string      `json:",omitzero"`
	Spare int         `json:",omitempty"`
	Skip  string      `json:"-"`
	paging
	*Extra
}

type custom struct{ Name string }

func (c *custom) UnmarshalJSON(text []byte) error {
	c.Name = "custom " + string(text)
	return nil
}

func (c custom) MarshalJSON() ([]byte, error) { return []byte(` [ "<" ] `), nil }

func encode(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		message, _, _ := strings.Cut(err.Error(), " via ")
		return message
	}
	return string(text)
}

func decode(text string) string {
	target := flat{Name: "old", Count: -1}
	err := json.Unmarshal([]byte(text), &target)
	result := fmt.Sprint(encode(target), err)

	// White space in front keeps a text from the fast path.
	target = flat{Name: "old", Count: -1}
	err = json.Unmarshal([]byte(" "+text), &target)
	if plain := fmt.Sprint(encode(target), err); plain != result {
		fmt.Println(text, "gives", result, "and not", plain)
	}
	return result
}

var digest uint64

func add(text string) {
	for i := range len(text) {
		digest = digest*1099511628211 + uint64(text[i])
	}
}

func main() {
	for _, text := range []string{
		`{"name":"a b","count":12,"n":0}`, `{"count":1,"count":2}`, `{"NAME":"x"}`, `{"name":""}`, `{"name":"a\nb é <"}`, `{"name":null}`,
		`{"n":999999999999999999}`, `{"n":9223372036854775807}`, `{"n":9223372036854775808}`, `{"n":-4}`, `{"n":1.0}`, `{"n":01}`,
		`{"Small":300}`, `{"Loud":"a"}`, `{"text":"7"}`, `{"text":7}`, `{"num":"x"}`, `{"a<b":"c"}`, `{"Maybe":3}`, `{"Skip":"s","-":"t"}`,
		`{"page":2,"More":"m"}`, `{"name":"a","count":"b"}`, `{"name":"a","other":1}`, `{"name":"a",}`, `{"name":"a"}}`, `{}`,
	} {
		fmt.Println(decode(text))
	}
	const whole = `{"name":"a^|~b","count":10,"n":0}`
	for i := range len(whole) {
		add(decode(whole[:i]))
		add(decode(whole[:i] + whole[i+1:]))
		for _, c := range []string{`"`, ",", ":", "}", "0", " ", "\xff"} {
			add(decode(whole[:i] + c + whole[i+1:]))
		}
	}
	fmt.Println("damaged", digest)
	var c custom
	var m map[string]int
	fmt.Println(json.Unmarshal([]byte(`{"Name":"a"}`), &c), c, json.Unmarshal([]byte(`{"a":1}`), &m), m)
	fmt.Println(json.Unmarshal([]byte(`{"a":1}`), c), json.Unmarshal([]byte(`{"a":1}`), nil), json.Unmarshal([]byte(`{"a":1}`), (*flat)(nil)))

	// Every byte at every place in two words, and after a byte that only looks special.
	for b := range 256 {
		for at := range 19 {
			add(encode(strings.Repeat("a", at) + string([]byte{byte(b)}) + "bc"[:at%3]))
			add(encode(strings.Repeat("~", at%2) + "]" + string([]byte{byte(b)}) + strings.Repeat(" ", at)))
		}
	}
	fmt.Println("bytes", digest)

	cycle := map[string]any{}
	cycle["self"] = []any{cycle}
	large := map[string]any{}
	for i := range 30 {
		large[fmt.Sprint(i*7%30)] = i
	}
	for _, v := range []any{
		"", "one\ntwo\n\n<three> & \u2028\xc3", strings.Repeat("\n\"", 100), shout("a"), 0, -17, math.MinInt64, float64(3),
		[]any{0.0, math.Copysign(0, -1), 0.1, -2.25, 1e-6, 9e-7, 1e20, 1e21, 123456.789012, float32(0.1), nil, true},
		math.NaN(), []any{"a", math.Inf(-1)}, map[string]any{"b": 1, "a": "x", "": nil, "<": map[string]int{"z": 1, "y": 2}},
		map[shout]int{"b": 1, "a": 2}, map[int]bool{10: true, 9: false}, map[bool]int{}, map[string]any(nil), large, cycle,
		flat{Name: "n", Note: "\t", Spare: -2, Extra: &Extra{&flat{Text: 4}}}, []any{custom{}, &custom{}, json.Number("1e3"), json.RawMessage(` {} `)},
	} {
		fmt.Println(encode(v))
	}
}
