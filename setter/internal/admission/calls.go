package admission

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/schema"
	"github.com/orrery/orrery/mechanisms"
)

const (
	// walkLength is the number of random calls that are made in a row.
	walkLength = 12
	// mostOddCalls bounds the odd calls of one tool in one place.
	mostOddCalls = 48
	// mostRemembered bounds the values kept for each argument.
	mostRemembered = 16
)

// learn remembers the members of JSON objects, so that random calls can use real ids.
func (u *usage) learn(data []byte) {
	walk(gjson.ParseBytes(data), func(key string, v gjson.Result) {
		values := slices.DeleteFunc(u.values[key], func(raw json.RawMessage) bool { return string(raw) == v.Raw })
		u.values[key] = append(values[max(0, len(values)-mostRemembered):], json.RawMessage(v.Raw))
		if v.Type == gjson.String && len(u.words) < 4*mostRemembered && !slices.Contains(u.words, v.Str) {
			u.words = append(u.words, v.Str)
		}
	})
}

// walk visits each string, number and boolean in v, with the key that it stands under.
func walk(v gjson.Result, visit func(key string, v gjson.Result)) {
	var descend func(string, gjson.Result)
	descend = func(key string, v gjson.Result) {
		if v.Type != gjson.JSON {
			if v.Type != gjson.Null {
				visit(key, v)
			}
			return
		}
		v.ForEach(func(inner, member gjson.Result) bool {
			if inner.Type == gjson.String {
				descend(inner.Str, member)
			} else {
				descend(key, member)
			}
			return true
		})
	}
	descend("", v)
}

// likely returns a value that fits a schema, and that the driver has passed if it
// can: the latest, or any.
func (x *examination) likely(name string, s *schema.Schema, latest bool) any {
	switch known := x.values[name]; {
	case s == nil:
		return 1
	case s.Type == "object":
		object := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
			if slices.Contains(s.Required, key) || !latest && x.rand.Chance(50) {
				object[key] = x.likely(key, s.Properties[key], latest)
			}
		}
		return object
	case s.Type == "array":
		return []any{x.likely(name, s.Items, latest)}
	case len(s.Enum) > 0:
		return pick(x.rand, s.Enum)
	case s.Type == "boolean":
		return latest || x.rand.Chance(50)
	case len(known) > 0 && latest:
		return known[len(known)-1]
	case len(known) > 0:
		return pick(x.rand, known)
	case s.Type == "string" && len(x.words) > 0:
		return pick(x.rand, x.words)
	case s.Type == "string":
		return "a"
	case s.Minimum != nil:
		return *s.Minimum
	}
	return x.rand.Between(1, 3)
}

// odd returns values at the edges of a schema, and ones of the wrong type.
func (x *examination) odd(name string, s *schema.Schema) []any {
	if s == nil {
		return nil
	}
	values := []any{nil}
	switch usual := x.likely(name, s, true); {
	case len(s.Enum) > 0:
		for _, option := range s.Enum {
			values = append(values, option)
		}
	case s.Type == "string":
		id := gjson.ParseBytes(encode(usual)).String()
		stem := strings.TrimRight(id, "0123456789")
		values = append(values, "", " ", "é\"%s\n", 7, strings.ToLower(id), stem, stem+"0", stem+"-1", stem+"99999", strings.Repeat("z", 300))
	case s.Type == "integer", s.Type == "number":
		values = append(values, -1, 0, 0.0001, "2", 1000, 1<<31)
		for _, limit := range []*float64{s.Minimum, s.Maximum} {
			if limit != nil {
				values = append(values, *limit)
			}
		}
	case s.Type == "boolean":
		values = append(values, true, false)
	case s.Type == "array":
		item := x.likely(name, s.Items, true)
		values = append(values, []any{}, []any{item, item})
		for _, item := range x.odd(name, s.Items) {
			values = append(values, []any{item})
		}
	case s.Type == "object":
		values = append(values, usual)
		for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
			for _, member := range x.odd(key, s.Properties[key]) {
				object := maps.Clone(usual.(map[string]any))
				object[key] = member
				values = append(values, object)
			}
		}
	}
	return values
}

// oddArguments returns a tool's arguments with one at a time made odd.
func (x *examination) oddArguments(tool abi.Tool) [][]byte {
	values := x.odd("", tool.Schema)
	var all [][]byte
	for _, i := range x.rand.Perm(len(values))[:min(len(values), mostOddCalls)] {
		all = append(all, encode(values[i]))
	}
	return all
}

func encode(v any) []byte {
	line, _ := jsontext.Line(v) // it holds only what JSON can
	return line[:len(line)-1]
}

func (s *session) tryOddCalls() error {
	for _, tool := range s.x.guest.Tools {
		for _, arguments := range s.x.oddArguments(tool) {
			if err := s.fork().do(action{tool: tool.Name, arguments: arguments}); err != nil {
				return err
			}
		}
	}
	return nil
}

// tryRandomCalls calls each tool just short of the next move, where a draft may be
// waiting, and then makes random calls in a row.
func (s *session) tryRandomCalls(next mechanisms.Move) error {
	x, ahead, poised := s.x, s.fork(), s.fork()
	if err := ahead.do(action{move: next}); err != nil {
		return err
	}
	for _, step := range ahead.past.steps {
		if step.Move != nil {
			break
		}
		if err := poised.do(action{tool: step.Tool, arguments: step.Arguments}); err != nil {
			return err
		}
	}
	for _, tool := range x.guest.Tools {
		if err := poised.fork().do(action{tool: tool.Name, arguments: encode(x.likely("", tool.Schema, true))}); err != nil {
			return err
		}
	}
	for i := 0; i < walkLength && !poised.ep.Done(); i++ {
		tool := pick(x.rand, x.guest.Tools)
		if err := poised.do(action{tool: tool.Name, arguments: encode(x.likely("", tool.Schema, false))}); err != nil {
			return err
		}
	}
	return nil
}
