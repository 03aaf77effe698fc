package chat

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// A dialect is what a server's refusals have taught about it. It is kept once a request in it
// succeeds, and is never changed.
type dialect struct {
	// newTokenKey is for OpenAI's reasoning models, which refuse the name that every other server knows.
	newTokenKey bool
	// noEncryption is for models with no reasoning to encrypt, and noCaching for servers with no cache to mark.
	noEncryption, noCaching bool
	// unwelcome are fields that the server writes, and refuses to read.
	unwelcome []string
}

var (
	refusesField = anyOf(`is unsupported`, `extra_forbidden`, `extra inputs are not permitted`, `unknown (parameter|field|name)`, `empty array`)
	identifier   = regexp.MustCompile(`\w+`)
	// essential are the fields without which a message would say something else.
	essential = []string{"role", "content", "text", "tool_calls", "type", "id", "call_id", "function", "name", "arguments", "input", "thinking", "signature"}
)

// after returns the dialect that a refusal points to, or nil if it teaches nothing.
func (d *dialect) after(e *Error, a *api, r Request) *dialect {
	next := *d
	switch {
	case !errors.Is(e, ErrRefused):
		return nil
	case a == completions && !d.newTokenKey && strings.Contains(e.words, "max_completion_tokens"):
		next.newTokenKey = true
	case a == responses && !d.noEncryption && strings.Contains(strings.ToLower(e.words), "encrypted content is not supported"):
		next.noEncryption = true
	case a == messages && !d.noCaching && strings.Contains(e.words, "cache_control"):
		next.noCaching = true
	case refusesField.MatchString(e.words):
		named := identifier.FindAllString(e.words, -1)
		for _, m := range r.Messages {
			for _, raw := range m.Raw {
				eachSpare(raw, func(key, _ string) {
					if slices.Contains(named, key) && !slices.Contains(next.unwelcome, key) {
						next.unwelcome = append(slices.Clip(next.unwelcome), key)
					}
				})
			}
		}
		if len(next.unwelcome) == len(d.unwelcome) {
			return nil
		}
	default:
		return nil
	}
	return &next
}

// echo returns the parts of a message as they go back to the server.
func (d *dialect) echo(m Message) (parts []any) {
	for _, raw := range m.Raw {
		if d.unwelcome != nil {
			eachSpare(raw, func(key, path string) {
				if slices.Contains(d.unwelcome, key) {
					raw, _ = sjson.DeleteBytes(raw, path) // the path is a word that is there
				}
			})
		}
		parts = append(parts, raw)
	}
	return parts
}

// eachSpare visits the fields that a part of a message, or a call in it, could do without.
func eachSpare(raw json.RawMessage, visit func(key, path string)) {
	part := gjson.ParseBytes(raw)
	calls := part.Get("tool_calls").Array()
	fields := func(of gjson.Result, prefix string) {
		for key := range of.ForEach {
			if !slices.Contains(essential, key.Str) || key.Str == "tool_calls" && len(calls) == 0 {
				visit(key.Str, prefix+key.Str)
			}
		}
	}
	fields(part, "")
	for i, call := range calls {
		fields(call, "tool_calls."+strconv.Itoa(i)+".")
	}
}
