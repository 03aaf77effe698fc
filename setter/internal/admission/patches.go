package admission

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/jsondiff"
	"github.com/orrery/orrery/internal/jsontext"
)

// unseen returns the first place at which a patch sets a new value and the guest's state does
// not follow, or "". Changes is the JSON Patch from the base to that state. Decoding skips a
// key that it does not know, so nothing else would show a misspelt one.
func unseen(keys []string, patch gjson.Result, base []byte, changes []gjson.Result) string {
	if patch.IsObject() {
		for key, value := range patch.All() {
			if place := unseen(append(slices.Clip(keys), key.Str), value, base, changes); place != "" {
				return place
			}
		}
		return ""
	}
	// A guest may leave a zero value out of its state.
	if slices.Contains([]string{"", "null", "false", "0", `""`, "[]"}, patch.Raw) {
		return ""
	}
	for _, change := range changes {
		at := jsondiff.Keys(change.Get("path").Str)
		shared := min(len(at), len(keys))
		if slices.Equal(at[:shared], keys[:shared]) && (shared == len(keys) || below(change.Get("value"), keys[shared:]).Exists()) {
			return ""
		}
	}
	if old := below(gjson.ParseBytes(base), keys); old.Exists() && jsontext.Equal([]byte(old.Raw), []byte(patch.Raw)) {
		return ""
	}
	return "/" + strings.Join(keys, "/")
}

func below(v gjson.Result, keys []string) gjson.Result {
	for _, key := range keys {
		v = v.Get(gjson.Escape(key))
	}
	return v
}
