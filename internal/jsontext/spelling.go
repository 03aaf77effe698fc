package jsontext

import (
	"bytes"
	"strings"

	"github.com/tidwall/gjson"
)

// A Spelling is one way to write each JSON value.
type Spelling bool

const (
	// Sorted is the canonical spelling.
	Sorted Spelling = false
	// Faithful also keeps what Python can tell apart: the order of keys, and 2.0 from 2.
	Faithful Spelling = true
)

// Of spells valid JSON.
func (s Spelling) Of(data []byte) []byte { return s.Append(nil, gjson.ParseBytes(data)) }

// Append appends the spelling of v.
func (s Spelling) Append(b []byte, v gjson.Result) []byte {
	switch {
	case v.Type == gjson.String:
		return AppendString(b, v.Str)
	case v.Type == gjson.Number:
		return s.AppendNumber(b, v.Raw)
	case v.IsArray():
		b = append(b, '[')
		for element := range v.Values() {
			b = s.Append(Comma(b), element)
		}
		return append(b, ']')
	case v.IsObject():
		b = append(b, '{')
		for _, m := range s.Members(v) {
			b = s.Append(append(AppendString(Comma(b), m.Key), ':'), m.Value)
		}
		return append(b, '}')
	}
	return append(b, v.Raw...)
}

// AppendNumber appends the spelling of a JSON number.
func (s Spelling) AppendNumber(b []byte, literal string) []byte {
	start := len(b)
	if b = AppendNumber(b, literal); s == Sorted || !strings.ContainsAny(literal, ".eE") || bytes.ContainsAny(b[start:], ".eE") {
		return b
	}
	if string(b[start:]) == "0" && literal[0] == '-' {
		b = append(b[:start], "-0"...)
	}
	return append(b, ".0"...)
}

// Members lists an object's members. A repeated key has its last value.
func (s Spelling) Members(object gjson.Result) (members []Member) {
	if s == Sorted {
		return Members(nil, object)
	}
	places := map[string]int{}
	for key, value := range object.All() {
		if at, repeated := places[key.Str]; repeated {
			members[at].Value = value
		} else {
			places[key.Str], members = len(members), append(members, Member{key.Str, value})
		}
	}
	return members
}
