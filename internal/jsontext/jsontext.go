// Package jsontext gives JSON one spelling, so that it can be hashed and compared
// whichever tool wrote it.
//
// It parses with gjson, which reads in place: encoding/json would take longer
// over a tool's arguments and result than the tool takes to run.
package jsontext

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// DeeperThan reports whether data nests more than limit levels deep.
func DeeperThan(data []byte, limit int) bool {
	if len(data) <= limit || bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) <= limit {
		return false
	}
	depth, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' {
				i++
			}
		case c == '[' || c == '{':
			if depth++; depth > limit {
				return true
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return false
}

// Canonical spells valid JSON with no white space, keys in byte order (the last
// of a repeated key counts), minimal escapes and shortest numbers.
func Canonical(data []byte) []byte { return Append(nil, gjson.ParseBytes(data)) }

// Equal reports whether two valid texts hold the same value.
func Equal(a, b []byte) bool { return bytes.Equal(a, b) || bytes.Equal(Canonical(a), Canonical(b)) }

// Append appends the canonical spelling of v.
func Append(b []byte, v gjson.Result) []byte { return Sorted.Append(b, v) }

// A Member is one key of an object, with its value.
type Member struct {
	Key   string
	Value gjson.Result
}

// Members lists an object's members in canonical order, reusing room.
func Members(room []Member, object gjson.Result) []Member {
	object.ForEach(func(key, value gjson.Result) bool {
		room = append(room, Member{key.Str, value})
		return true
	})
	slices.Reverse(room)
	slices.SortStableFunc(room, func(a, b Member) int { return strings.Compare(a.Key, b.Key) })
	return slices.CompactFunc(room, func(a, b Member) bool { return a.Key == b.Key })
}

// Comma separates an element from the one before it, if there is one.
func Comma(b []byte) []byte {
	if last := b[len(b)-1]; last == '[' || last == '{' {
		return b
	}
	return append(b, ',')
}

// AppendNumber appends the canonical spelling of a JSON number. An integer keeps
// every digit, and so does a number too large for a float64.
func AppendNumber(b []byte, literal string) []byte {
	if literal != "-0" && !strings.ContainsAny(literal, ".eE") {
		return append(b, literal...)
	}
	switch f, err := strconv.ParseFloat(literal, 64); {
	case err != nil:
		return append(b, literal...)
	case f == 0:
		return append(b, '0')
	case math.Abs(f) < 1e-6 || math.Abs(f) >= 1e21:
		return strconv.AppendFloat(b, f, 'e', -1, 64)
	default:
		return strconv.AppendFloat(b, f, 'f', -1, 64)
	}
}

// AppendString appends s as a JSON string, with U+FFFD for what is not UTF-8.
func AppendString(b []byte, s string) []byte {
	b = append(b, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r < ' ':
			b = appendControl(b, byte(r))
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return append(b, '"')
}

// Quote returns text as a JSON string, with U+FFFD for what is not UTF-8. Unlike [AppendString],
// it uses the short escapes, as Python does.
func Quote(text []byte) []byte {
	const escaped, letters = "\"\\\n\t\r\b\f", `"\ntrbf`
	b := append(make([]byte, 0, len(text)+bytes.Count(text, []byte(`"`))+len(`""`)), '"')
	for {
		plain := skipPlain(text, 0)
		if b, text = append(b, text[:plain]...), text[plain:]; len(text) == 0 {
			return append(b, '"')
		}
		r, size := utf8.DecodeRune(text)
		switch i := strings.IndexByte(escaped, text[0]); {
		case i >= 0:
			b = append(b, '\\', letters[i])
		case r < ' ':
			b = appendControl(b, byte(r))
		default:
			b = utf8.AppendRune(b, r)
		}
		text = text[size:]
	}
}

func appendControl(b []byte, c byte) []byte {
	const hex = "0123456789abcdef"
	return append(b, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
}

// Line returns v as one line of JSON with its newline, leaving <, > and & as they are.
func Line(v any) ([]byte, error) {
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	err := e.Encode(v)
	return b.Bytes(), err
}
