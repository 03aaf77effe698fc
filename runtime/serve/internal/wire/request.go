// Package wire holds what the protocols share: reading requests, writing JSON and
// failures, and the loops of a WebSocket and of a stream.
//
// A step's JSON is read with gjson and written by hand, since encoding/json would
// take longer than the step.
package wire

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/serve/internal/store"
)

const (
	// nesting is far past the limit on arguments, which has its own answer.
	nesting = 2000
	// longestLabel bounds the text that a client can make the server keep.
	longestLabel = 255
)

// Body reads a request's body, whose size the guard has bounded.
func Body(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, TooLarge(large.Limit)
	}
	if full, ok := errors.AsType[*store.Failure](err); ok {
		return nil, full
	}
	if err != nil {
		return nil, store.Failf(store.Invalid, "the request was cut short: %v", err)
	}
	return bytes.TrimPrefix(body, []byte("\uFEFF")), nil
}

// TooLarge is the failure of a request past the limit.
func TooLarge(limit int64) error {
	return store.Failf(store.TooLarge, "the request is larger than the limit of %d bytes", limit)
}

// Read parses a request's body as an object.
func Read(r *http.Request) (gjson.Result, error) {
	body, err := Body(r)
	if err != nil {
		return gjson.Result{}, err
	}
	return Parse(body)
}

// Parse reads one JSON object from a copy of text. No text is an empty object.
func Parse(text []byte) (gjson.Result, error) {
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return gjson.Parse("{}"), nil
	case jsontext.DeeperThan(text, nesting):
		return gjson.Result{}, store.Failf(store.Invalid, "the request nests more than %d levels deep", nesting)
	case !jsontext.Valid(text):
		if text = quoteNonFinite(text); !jsontext.Valid(text) {
			return gjson.Result{}, store.Failf(store.Invalid, "the request is not JSON in UTF-8")
		}
	}
	v := gjson.ParseBytes(text)
	if !v.IsObject() {
		return v, store.Failf(store.Invalid, "the request must be a JSON object")
	}
	return v, nil
}

var stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// quoteNonFinite makes strings of the NaN and Infinity that Python passes on from a
// model. They are then a wrong argument, where a failure would void the model's episode.
func quoteNonFinite(text []byte) []byte {
	if !bytes.Contains(text, []byte("NaN")) && !bytes.Contains(text, []byte("Infinity")) {
		return text
	}
	return stringOrNonFinite.ReplaceAllFunc(text, func(token []byte) []byte {
		if token[0] == '"' {
			return token
		}
		return jsontext.AppendString(nil, string(token))
	})
}

// Only refuses an object with other keys than these, since a misspelled seed would
// otherwise play the pinned task.
func Only(object gjson.Result, keys ...string) (err error) {
	object.ForEach(func(key, _ gjson.Result) bool {
		if !slices.Contains(keys, key.Str) {
			err = UnknownKey(key.Str, keys...)
		}
		return err == nil
	})
	return err
}

// UnknownKey is the failure of a key that is not one of those known.
func UnknownKey(key string, known ...string) error {
	return store.Failf(store.Invalid, "unknown key %.80q; the keys are %s", key, strings.Join(known, ", "))
}

// Label reads a short string, such as an ID, as a copy. A number stands for its digits.
func Label(name string, v gjson.Result) (string, error) {
	text := v.Str
	if v.Type == gjson.Number {
		text = v.Raw
	}
	if v.Type == gjson.JSON || v.IsBool() || len(text) > longestLabel {
		return "", store.Failf(store.Invalid, "%s must be a string of at most %d bytes", name, longestLabel)
	}
	return strings.Clone(text), nil
}

// RequestID reads an object's request_id.
func RequestID(object gjson.Result) (string, error) {
	return Label("request_id", object.Get("request_id"))
}

// Seed reads a seed, or nil for none.
func Seed(name string, v gjson.Result) (*uint64, error) {
	digits := v.Str
	switch {
	case v.Type == gjson.Null:
		return nil, nil
	case v.Type == gjson.Number && v.Num > 1<<53 && strings.ContainsAny(v.Raw, ".eE"):
		return nil, store.Failf(store.Invalid, "%s %.40s is a float that has lost digits; send it as an integer or a string", name, v.Raw)
	case v.Type == gjson.Number:
		digits = string(jsontext.AppendNumber(nil, v.Raw))
	}
	seed, err := strconv.ParseUint(digits, 10, 64)
	if err != nil {
		return nil, store.Failf(store.Invalid, "%s must be a whole number from 0 to 2^64-1", name)
	}
	return &seed, nil
}

// View reads a view's name.
func View(name string) (mechanisms.View, error) {
	view, err := mechanisms.ParseView(name)
	if err != nil {
		return "", store.Failf(store.Invalid, "%v", err)
	}
	return view, nil
}

// SetupKeys are the keys that [Setup] reads.
var SetupKeys = []string{"bundle", "seed", "view", "state", "task", "split", "group", "policy", "mix", "curriculum"}

// Setup reads what an object asks to play, and takes the rest from base.
func Setup(object gjson.Result, base store.Setup) (store.Setup, error) {
	return setup(object.Get, base)
}

// Addressed reads the keys of [Setup] from a request's query, which also holds the
// bundle of /envs/NAME/. The policy is the protocol's name unless it says otherwise.
func Addressed(r *http.Request, protocol string) (store.Setup, error) {
	query := r.URL.Query()
	return setup(func(key string) gjson.Result {
		switch {
		case !query.Has(key):
			return gjson.Result{}
		case key == "state":
			return gjson.Result{Type: gjson.JSON, Raw: query.Get(key)}
		}
		return gjson.Result{Type: gjson.String, Str: query.Get(key)}
	}, store.Setup{Policy: protocol, Loose: true})
}

func setup(get func(key string) gjson.Result, s store.Setup) (_ store.Setup, err error) {
	label := func(key, otherwise string) string {
		text, bad := Label(key, get(key))
		err = cmp.Or(err, bad)
		return cmp.Or(text, otherwise)
	}
	s.Bundle, s.Group, s.Policy = label("bundle", s.Bundle), label("group", s.Group), label("policy", s.Policy)
	// A trainer's row may hold a "task" of its own, of any shape.
	if _, foreign := Label("task", get("task")); foreign == nil || !s.Loose {
		s.Task = label("task", s.Task)
	}
	s.Split = label("split", s.Split)
	if state := get("state"); state.Type != gjson.Null {
		s.State = []byte(state.Raw)
	}
	mix, badMix := readMix(get("mix"))
	if s.Loose && s.Bundle != "" {
		s.Mix, badMix = nil, nil // as with "task", the key may be the trainer's own
	} else if mix != nil {
		s.Mix = mix
	}
	if _, foreign := Label("curriculum", get("curriculum")); foreign == nil || !s.Loose || s.Mix != nil {
		s.Curriculum = label("curriculum", s.Curriculum)
	}
	view, badView := View(label("view", string(s.View)))
	seed, badSeed := Seed("seed", get("seed"))
	s.View, s.Seed = view, cmp.Or(seed, s.Seed)
	return s, cmp.Or(err, badMix, badView, badSeed)
}
