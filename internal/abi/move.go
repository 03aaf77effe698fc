package abi

import (
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/jsontext"
)

// longestMove bounds the work that a guest can ask of the host for one move.
const longestMove = 4096

// ParseMove reads a guest's request for a move: its name, then whole numbers, in a JSON array.
func ParseMove(request []byte) (name string, args []int64, ok bool) {
	if len(request) > longestMove {
		return "", nil, false
	}
	if name, args, ok = parseSimpleMove(request); ok {
		return name, args, true
	}
	return parseAnyMove(request)
}

// parseSimpleMove is the fast path, for a move whose parts are all simple.
func parseSimpleMove(request []byte) (name string, args []int64, ok bool) {
	parts, ok := jsontext.AppendSimple(make([]jsontext.Simple, 0, 8), request, '[')
	if !ok || len(parts) == 0 {
		return "", nil, false
	}
	text, ok := parts[0].Text()
	if len(parts) > 1 {
		args = make([]int64, len(parts)-1)
	}
	for i := 0; ok && i < len(args); i++ {
		args[i], ok = parts[i+1].Int()
	}
	return string(text), args, ok
}

func parseAnyMove(request []byte) (name string, args []int64, ok bool) {
	if !jsontext.Valid(request) {
		return "", nil, false
	}
	list := gjson.ParseBytes(request)
	if !list.IsArray() {
		return "", nil, false
	}
	list.ForEach(func(index, v gjson.Result) bool {
		if index.Num == 0 {
			name, ok = v.Str, v.Type == gjson.String
		} else {
			n, err := strconv.ParseInt(v.Raw, 10, 64)
			args, ok = append(args, n), err == nil
		}
		return ok
	})
	return name, args, ok
}

// Accepted is the reply to a move that was made.
func Accepted(revealed []int64) []byte {
	b := append(make([]byte, 0, 2+8*len(revealed)), '[')
	for _, v := range revealed {
		b = strconv.AppendInt(jsontext.Comma(b), v, 10)
	}
	return append(b, ']')
}

// Refused is the reply to a move that was not.
func Refused(reason string) []byte { return jsontext.AppendString(nil, reason) }
