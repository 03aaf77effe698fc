package schema

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/jsontext"
)

// The keywords whose values are schemas or lists of them, and those that name schemas.
var (
	holdSchemas = []string{"items", "prefixItems", "additionalProperties", "anyOf", "oneOf"}
	nameSchemas = []string{"properties", "$defs", "definitions"}
)

// WithProperties gives every object in a schema the "properties" that OpenAI and verl insist on.
// An object that had none takes any member, and is made to say so, since the host and the grammars
// that constrain a model would read the empty list as taking none. A schema that needs nothing keeps its bytes.
func WithProperties(schema []byte) []byte {
	var m mender
	if mended := m.schema(nil, gjson.ParseBytes(schema)); m.changed {
		return mended
	}
	return schema
}

type mender struct{ changed bool }

func (m *mender) schema(b []byte, s gjson.Result) []byte {
	if s.IsArray() {
		b = append(b, '[')
		for element := range s.Values() {
			b = m.schema(jsontext.Comma(b), element)
		}
		return append(b, ']')
	}
	if !s.IsObject() {
		return append(b, s.Raw...)
	}
	bare := takesObjects(s) && !s.Get("properties").IsObject()
	b = append(b, '{')
	for key, value := range s.All() {
		switch {
		case bare && key.Str == "properties": // null
		case slices.Contains(holdSchemas, key.Str):
			b = m.schema(member(b, key), value)
		case slices.Contains(nameSchemas, key.Str) && value.IsObject():
			b = append(member(b, key), '{')
			for name, named := range value.All() {
				b = m.schema(member(b, name), named)
			}
			b = append(b, '}')
		default:
			b = append(member(b, key), value.Raw...)
		}
	}
	if bare {
		m.changed, b = true, append(b, `,"properties":{}`...)
		if !s.Get("additionalProperties").Exists() {
			b = append(b, `,"additionalProperties":true`...)
		}
	}
	return append(b, '}')
}

func takesObjects(s gjson.Result) bool {
	return slices.ContainsFunc(s.Get("type").Array(), func(name gjson.Result) bool { return name.Str == "object" })
}

func member(b []byte, key gjson.Result) []byte {
	return append(append(jsontext.Comma(b), key.Raw...), ':')
}
