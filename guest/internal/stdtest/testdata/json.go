package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

type (
	upper  string
	spot   struct{ X, Y int8 }
	shout  struct{ Text string }
	stamp  struct{ Day int }
	Shared struct {
		A     int
		Tie   int
		Named int `json:"Won"`
	}
	Linked struct {
		*Linked
		Tie, Won int
		B        string `json:"b,omitempty"`
	}
	private struct{ P bool }
	record  struct {
		Shared
		*Linked
		private
		A     float64            `db:"x" json:"a"`
		S     string             `json:"s,omitempty"`
		U     uint8              `json:"u,omitzero"`
		F     float32            `json:",omitempty"`
		Q     int                `json:"q,string"`
		R     *string            `json:"r,string,omitempty"`
		Skip  int                `json:"-"`
		Dash  bool               `json:"-,"`
		List  []spot             `json:"list"`
		Two   [2]*int            `json:"two,omitzero"`
		Data  []byte             `json:"data,omitempty"`
		Map   map[string]*record `json:"map,omitempty"`
		Ints  map[int8]any       `json:"ints,omitempty"`
		Spots map[stamp]upper    `json:"spots,omitempty"`
		Any   any                `json:"é"`
		Raw   json.RawMessage    `json:"raw,omitempty"`
		Num   json.Number        `json:"num,omitempty"`
		Shout shout              `json:"shout"`
		When  stamp              `json:"when,omitzero"`
		Err   error              `json:"err,omitempty"`
		Euro  int                `json:"a€,omitempty"`
		Odd   uint64             `json:"\u0026b,omitempty"`
		quiet int
	}
)

func (s *shout) MarshalJSON() ([]byte, error) {
	if s.Text == "7" {
		return nil, errors.New("unlucky")
	}
	return []byte("[ " + s.Text + " ]"), nil
}

func (s *shout) UnmarshalJSON(data []byte) error {
	if s.Text = string(data); s.Text == "true" {
		return errors.New("refused")
	}
	return nil
}

func (s stamp) IsZero() bool                 { return s.Day < 2 }
func (s stamp) MarshalText() ([]byte, error) { return []byte(strings.Repeat("<", s.Day)), nil }

func (s *stamp) UnmarshalText(text []byte) error {
	s.Day = len(text)
	return nil
}

var jsonKeys = strings.Fields(`a A s S ſ u F f q r Skip - list two data map ints spots é É raw num shout when err quiet Euro &b \u0061 Tie Won b P X y 1 -7 300`)

func drawJSON(depth int) string {
	space := func() string { return pick("", "", "", " ", "\n\t") }
	switch below(max(8-depth, 4)) {
	case 0:
		return pick("null", "true", "false", "{}", "[ ]")
	case 1:
		return pick("0", "7", "-0", "-129", "255", "1.5", "1e2", "1E-7", "1e39", "1e999", "9223372036854775808")
	case 2, 3:
		return `"` + pick("", "12", "1.5", "null", `\"in\"`, "aGk=", "aGV5", "YQ==", "YQ=", `a\nb\/`, `\ud83d\ude42`, `\ud83dx\u00E9`, "é\xff", "<\u2028>") + `"`
	case 4:
		return "[" + strings.Join(several(3, func() string { return space() + drawJSON(depth+1) }), ",") + space() + "]"
	}
	return "{" + strings.Join(several(4, func() string {
		return space() + `"` + pick(jsonKeys...) + `"` + space() + ":" + space() + drawJSON(depth+2)
	}), ",") + "}"
}

func drawDocument() []byte {
	text := pick("", " ") + drawJSON(0) + pick("", "", "\n")
	if at := below(len(text)); below(5) == 0 {
		text = text[:at] + pick("", "", ",", ":", `"`, `\`, `\u`, "}", "]", "-", ".", "e", "0", "t", "\x01", "é") + pick(text[at+1:], text[at:], "")
	}
	return []byte(text)
}

// fault keeps what is the same as in Go: only the error for bad base64 differs.
func fault(err error) any {
	if err == nil {
		return nil
	}
	text := err.Error()
	if strings.Contains(text, "base64") {
		return "bad base64"
	}
	if e, ok := err.(*json.SyntaxError); ok {
		return fmt.Sprint(text, e.Offset)
	}
	return fmt.Sprintf("%T %s", err, text)
}

func decodeInto[T any](data []byte, target *T) {
	try(fmt.Sprintf("json.Unmarshal %T", target), func() []any {
		err := fault(json.Unmarshal(data, target))
		again, againErr := json.Marshal(target)
		return all(err, string(again), fault(againErr))
	}, string(data))
}

func probeDecode() {
	data := drawDocument()
	decodeInto(data, new(record))
	switch below(6) {
	case 0:
		decodeInto(data, new(any))
	case 1:
		decodeInto(data, &[]any{1, &spot{1, 2}, new(int)})
	case 2:
		decodeInto(data, &map[upper][]float64{"old": {1}})
	case 3:
		decodeInto(data, &record{S: "old", List: []spot{{1, 2}}, Any: &spot{X: 5}, Two: [2]*int{nil, new(int)}, Linked: &Linked{B: "b"}})
	case 4:
		decodeInto(data, new(*uint16))
	}
}

func probeEncode() {
	text := drawString()
	r := record{A: drawFloat64(), S: drawString(), F: float32(drawFloat64()), Q: int(drawUint64()), R: pick(nil, &text), Data: drawBytes(),
		Raw: pick(nil, drawDocument()), Num: pick[json.Number]("", "", "", "1e3", "x"), When: stamp{below(4)},
		Ints: map[int8]any{int8(next()) | 4: drawStrings(), 10: nil, 9: drawBool()}, Spots: map[stamp]upper{{below(3)}: "x", {5}: "y"}}
	var loop any = map[string]any{}
	loop.(map[string]any)["self"] = loop
	value := pick[any](r, &r, r.A, r.F, r.S, []any{r.Data, nil}, pick[any](nil, func() {}, map[bool]int{}, [2]byte{}, []any{loop}))
	prefix, indent := pick("", ">"), pick("", "  ")
	try("json.Marshal", func() []any {
		plain, err := json.Marshal(value)
		laidOut, _ := json.MarshalIndent(value, prefix, indent)
		var b bytes.Buffer
		e := json.NewEncoder(&b)
		e.SetEscapeHTML(false)
		e.SetIndent(prefix, indent)
		_ = e.Encode(value)
		if _, cycle := value.([]any); cycle {
			return all(string(plain), err != nil)
		}
		return all(string(plain), fault(err), string(laidOut), b.String())
	})
}

func probeStream() {
	data := append(drawDocument(), pick(nil, drawDocument())...)
	try("json.Decoder", func() (results []any) {
		var compact, indented bytes.Buffer
		results = all(json.Compact(&compact, data) == nil, json.Indent(&indented, data, "", " ") == nil, compact.String(), indented.String())
		d := json.NewDecoder(bytes.NewReader(data))
		d.UseNumber()
		d.DisallowUnknownFields()
		var first struct{ A, S, Tie any }
		var second any
		results = append(results, d.More(), fmt.Sprint(d.Decode(&first)), fmt.Sprint(d.Decode(&second)))
		results = append(results, first, second)
		return append(results, fault(json.Unmarshal([]byte("1"), pick[any](nil, 1, (*int)(nil)))))
	}, string(data))
}

func init() {
	for range 5 {
		probes = append(probes, probeDecode, probeDecode, probeEncode, probeStream)
	}
}
