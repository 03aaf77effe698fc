package chat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// callPaths says where an API keeps the parts of a call.
type callPaths struct {
	id, name, arguments string
	// none is the JSON for no arguments.
	none string
}

var notInNames = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// takeCall returns a call as the model wrote it, and mends in raw what servers refuse in a
// history, though they sent it themselves.
func takeCall(raw *json.RawMessage, ids callIDs, at callPaths) ToolCall {
	// String gives a string's value, and the JSON of anything else.
	get := func(path string) string { return gjson.GetBytes(*raw, path).String() }
	call := ToolCall{ids.claim(get(at.id)), "function", Function{get(at.name), get(at.arguments)}}
	*raw = mend(*raw, at.id, call.ID)
	*raw = mend(*raw, at.name, cmp.Or(fmt.Sprintf("%.64s", notInNames.ReplaceAllString(call.Function.Name, "_")), "unnamed"))
	if text := call.Function.Arguments; !isJSON([]byte(text)) || !gjson.Parse(text).IsObject() {
		*raw = replace(*raw, at.arguments, at.none)
	}
	return call
}

// mend gives a path a string, and leaves every other byte alone.
func mend(raw json.RawMessage, path, value string) json.RawMessage {
	if was := gjson.GetBytes(raw, path); was.Type == gjson.String && was.Str == value {
		return raw
	}
	return replace(raw, path, string(gjson.AppendJSONString(nil, value)))
}

func replace(raw json.RawMessage, path, with string) json.RawMessage {
	if mended, err := sjson.SetRawBytes(raw, path, []byte(with)); err == nil {
		return mended
	}
	return raw // it has no such shape, and the server may make of it what it can
}

// callIDs keeps the ids of a conversation's calls apart.
type callIDs struct {
	used map[string]bool
	turn int
}

func newCallIDs(history []Message) callIDs {
	ids := callIDs{map[string]bool{"": true}, len(history)}
	for _, m := range history {
		for _, call := range m.ToolCalls {
			ids.used[call.ID] = true
		}
	}
	return ids
}

// claim returns the id, or a new one if it is empty or taken.
func (ids callIDs) claim(id string) string {
	for n := 0; ids.used[id]; n++ {
		// Nine letters and digits, which Mistral's templates insist on.
		id = fmt.Sprintf("c%04d%04d", ids.turn, n)
	}
	ids.used[id] = true
	return id
}
