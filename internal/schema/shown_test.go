package schema

import (
	"cmp"
	"testing"
)

func TestWithProperties(t *testing.T) {
	const open = `{"type":"object","properties":{},"additionalProperties":true}`
	for given, want := range map[string]string{
		`{"type": "object"}`:                                         open,
		`{"type":"object","properties":null}`:                        open,
		`{"type":"object","additionalProperties":false}`:             `{"type":"object","additionalProperties":false,"properties":{}}`,
		`{"type":"object","additionalProperties":{"type":"object"}}`: `{"type":"object","additionalProperties":` + open + `,"properties":{}}`,
		`{"type":"object","properties":{"z":{"type":"array","items":{"type":"object"}},"type":{"maximum":2.0}}}`: `{"type":"object","properties":{"z":{"type":"array","items":` + open + `},"type":{"maximum":2.0}}}`,
		`{"type":"object","properties":{"a":{"anyOf":[{"type":["object","null"]},true]}}}`:                       `{"type":"object","properties":{"a":{"anyOf":[{"type":["object","null"],"properties":{},"additionalProperties":true},true]}}}`,
		// These stay as they are.
		`{"type": "object", "properties": {}}`: "",
		`{"type":"object","properties":{"a":{"default":{"type":"object"},"enum":[{"type":"object"}]}}}`: "",
	} {
		got := WithProperties([]byte(given))
		if want = cmp.Or(want, given); string(got) != want {
			t.Errorf("%s became\n%s, not\n%s", given, got, want)
		}
		before, errBefore := Parse([]byte(given))
		after, errAfter := Parse(got)
		if errBefore != nil || errAfter != nil || before.takes() != after.takes() {
			t.Errorf("%s takes other values once mended: %v, %v", given, errBefore, errAfter)
		}
	}
}
