package schema

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/orrery/orrery/internal/jsontext"
)

// coerceSimple is the fast path of [Schema.CoerceAs], for arguments that fit as they are and whose
// values are all simple. It returns nil for any others.
func (s *Schema) coerceSimple(arguments []byte) []byte {
	const most = 8
	items, ok := jsontext.AppendSimple(make([]jsontext.Simple, 0, 2*most), arguments, '{')
	if !ok || len(items) > 2*most || s == nil || s.Type != "object" {
		return nil
	}
	name := func(i int) []byte { return items[i][1 : len(items[i])-1] }
	order, required, size := make([]int, 0, most), 0, len("{}")
	for i := 0; i < len(items); i += 2 {
		member, named := s.Properties[string(name(i))]
		if !named {
			member = s.Others
		}
		place, repeated := slices.BinarySearchFunc(order, i, func(a, b int) int { return bytes.Compare(name(a), name(b)) })
		if repeated || member == nil || !member.takesSimple(items[i+1]) {
			return nil
		}
		for _, needed := range s.Required {
			if needed == string(name(i)) {
				required++
			}
		}
		order, size = slices.Insert(order, place, i), size+len(items[i])+len(items[i+1])+len(":,")
	}
	if required < len(s.Required) {
		return nil
	}
	b := append(make([]byte, 0, size), '{')
	for _, i := range order {
		b = append(append(append(jsontext.Comma(b), items[i]...), ':'), items[i+1]...)
	}
	return append(b, '}')
}

func (s *Schema) takesSimple(v jsontext.Simple) (fits bool) {
	n, isNumber := v.Int()
	_, isString := v.Text()
	switch s.Type {
	case "":
		fits = true
	case "string":
		fits = isString
	case "boolean":
		fits = !isString && !isNumber
	case "integer", "number":
		fits = isNumber && s.spans(float64(n))
	}
	return fits && (s.Enum == nil || slices.ContainsFunc(s.Enum, func(option json.RawMessage) bool { return bytes.Equal(option, v) }))
}
