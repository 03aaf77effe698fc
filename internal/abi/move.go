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
	if len(request) > longestMove || !jsontext.Valid(request) {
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
