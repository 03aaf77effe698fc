package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/jsontext"
)

// encodings is how many times over a model's server may have wrapped a value in a string.
const encodings = 3

// Nesting is how deep arguments and results may nest.
const Nesting = 64

// Coerce returns arguments in canonical form, mended where they miss the schema
// but can mean only one thing. Otherwise it returns them canonical but unmended,
// as a JSON string if they are not JSON, with an error that says what would be
// right. Either way, coercing what it returns gives the same answer again. The
// caller has bounded their size and nesting.
func (s *Schema) Coerce(arguments []byte) ([]byte, error) {
	return s.CoerceAs(jsontext.Sorted, arguments)
}

// CoerceAs is [Schema.Coerce] in a spelling. The arguments themselves are always in order of name.
func (s *Schema) CoerceAs(as jsontext.Spelling, arguments []byte) ([]byte, error) {
	if simple := s.coerceSimple(arguments); simple != nil {
		return simple, nil
	}
	return s.coerceAny(as, arguments)
}

func (s *Schema) coerceAny(as jsontext.Spelling, arguments []byte) ([]byte, error) {
	v := gjson.Result{Type: gjson.String, Str: string(arguments)}
	if jsontext.Valid(arguments) {
		v = gjson.Parse(v.Str)
	} else {
		v.Str = strings.ToValidUTF8(v.Str, "\uFFFD")
	}
	mended, err := s.coerce(as, make([]byte, 0, len(arguments)+2), v, nil)
	if err != nil {
		return as.Append(nil, v), err
	}
	return mended, nil
}

// A place is the path to a value, spelled out only for an error.
type place struct {
	within *place
	key    string
	index  int
}

func (p *place) String() string {
	switch {
	case p == nil:
		return "the arguments"
	case p.within == nil:
		return "argument " + clip(p.key)
	case p.index >= 0:
		return p.within.String() + "[" + strconv.Itoa(p.index) + "]"
	}
	return p.within.String() + "." + clip(p.key)
}

func (s *Schema) coerce(as jsontext.Spelling, b []byte, given gjson.Result, at *place) ([]byte, error) {
	if s == nil || s.keepsNull(as, given) {
		return as.Append(b, given), nil
	}
	v := given
	if s.Type != "string" && s.Type != "" {
		v = unwrap(v)
	}
	start, fits := len(b), true
	switch s.Type {
	case "object":
		// Servers send null or "" for a tool with no arguments.
		if v.IsObject() || at == nil && (v.Type == gjson.Null || v.Type == gjson.String && strings.TrimSpace(v.Str) == "") {
			return s.object(as, b, v, at)
		}
		fits = false
	case "array":
		if v.IsArray() {
			return s.array(as, b, v, at)
		}
		fits = false
	case "string":
		// A number here could have lost a leading zero, but a whole one has no other spelling.
		if v.Type == gjson.Number {
			v.Str = string(jsontext.AppendNumber(nil, v.Raw))
		}
		fits = v.Type == gjson.String || v.Type == gjson.Number && !strings.ContainsAny(v.Str, ".eE")
		b = jsontext.AppendString(b, v.Str)
	case "boolean":
		fits, b = v.IsBool(), append(b, v.Raw...)
	case "integer", "number":
		if fits = v.Type == gjson.Number; fits {
			if s.Type == "integer" {
				as = jsontext.Sorted
			}
			b = as.AppendNumber(b, v.Raw)
			fits = s.admits(string(b[start:]))
		}
	default:
		b = as.Append(b, v)
	}
	if fits && s.Enum != nil {
		value := b[start:]
		if as != jsontext.Sorted {
			value = jsontext.Canonical(value)
		}
		fits = slices.ContainsFunc(s.Enum, func(option json.RawMessage) bool { return bytes.Equal(option, value) })
	}
	if !fits {
		return nil, fmt.Errorf("%s must be %s, not %s", at.String(), s.takes(), clip(string(jsontext.Append(nil, given))))
	}
	return b, nil
}

func (s *Schema) keepsNull(as jsontext.Spelling, v gjson.Result) bool {
	return v.Type == gjson.Null && as == jsontext.Faithful && string(s.Nullable) == "true"
}

// unwrap takes a value out of the strings that it was encoded in.
func unwrap(v gjson.Result) gjson.Result {
	for n := 0; n < encodings && v.Type == gjson.String; n++ {
		if text := []byte(v.Str); jsontext.DeeperThan(text, Nesting) || !jsontext.Valid(text) {
			break
		}
		v = gjson.Parse(v.Str)
	}
	return v
}

func (s *Schema) admits(number string) bool {
	if s.Type == "integer" {
		if _, err := strconv.ParseInt(number, 10, 64); err != nil {
			return false
		}
	}
	f, err := strconv.ParseFloat(number, 64)
	return err == nil && s.spans(f)
}

func (s *Schema) spans(f float64) bool {
	return (s.Minimum == nil || f >= *s.Minimum) && (s.Maximum == nil || f <= *s.Maximum)
}

func (s *Schema) array(as jsontext.Spelling, b []byte, v gjson.Result, at *place) ([]byte, error) {
	b = append(b, '[')
	for i, element := range v.Array() {
		var err error
		if b, err = s.Items.coerce(as, jsontext.Comma(b), element, &place{within: at, index: i}); err != nil {
			return nil, err
		}
	}
	return append(b, ']'), nil
}

func (s *Schema) object(as jsontext.Spelling, b []byte, v gjson.Result, at *place) ([]byte, error) {
	var members []jsontext.Member
	switch {
	case !v.IsObject() || v.Raw == "{}":
	case at == nil:
		members = jsontext.Members(nil, v)
	default:
		members = as.Members(v)
	}
	b = append(b, '{')
	for _, m := range members {
		member, named := s.Properties[m.Key]
		switch {
		case !named && s.Others == nil:
			return nil, fmt.Errorf("%s must be %s; %s is not part of that", at.String(), s.takes(), jsontext.AppendString(nil, clip(m.Key)))
		case !named:
			member = s.Others
		case m.Value.Type == gjson.Null && !slices.Contains(s.Required, m.Key) && !member.keepsNull(as, m.Value):
			continue
		}
		var err error
		b = append(jsontext.AppendString(jsontext.Comma(b), m.Key), ':')
		if b, err = member.coerce(as, b, m.Value, &place{at, m.Key, -1}); err != nil {
			return nil, err
		}
	}
	for _, name := range s.Required {
		if !slices.ContainsFunc(members, func(m jsontext.Member) bool { return m.Key == name }) {
			return nil, fmt.Errorf("%s is missing; it is %s", (&place{at, name, -1}).String(), s.Properties[name].takes())
		}
	}
	return append(b, '}'), nil
}

// clip shortens an agent's own text for a message.
func clip(s string) string {
	const most = 60
	if runes := []rune(s); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return s
}
