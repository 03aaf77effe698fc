package taskset

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/testenv"
)

const (
	first  = `{"id":"7","split":"test","patch":{"a":1},"user":["hi"],"solution":[{"tool":"t","arguments":{"n":1}},{"say":"","user":"ok"}]}`
	second = `{"id":"b","user":"a brief","solution":[],"expect":[1]}`
)

func TestASetReadsAlikeHoweverItWasWritten(t *testing.T) {
	want := first + "\n" + second + "\n"
	var indented bytes.Buffer
	_ = json.Indent(&indented, []byte("["+first+","+second+"]"), "", "  ")
	for _, text := range []string{
		want, "\r\n" + first + "\r\n\r\n" + second, indented.String(),
		strings.Replace(want, `"id":"7"`, `"id":7.0,"state":null,"instruction":null`, 1), strings.ReplaceAll(want, ":1}", ":1.0}"),
	} {
		if got := testenv.Must(Encode(testenv.Must(Parse("t", []byte(text), jsontext.Sorted))(t)))(t); string(got) != want {
			t.Errorf("%s reads as %s", text, got)
		}
	}
}

func TestAFaultyTaskIsNamedByLineAndCause(t *testing.T) {
	for line, cause := range map[string]string{
		`{"id":"7"}`: `the id "7" is already that of line 1`, `{"split":"x"}`: `a task needs an "id"`, `{"id":"a","id":"b"}`: `"id" is given twice`,
		`{"id":"a","soluton":[]}`: `a task has no key "soluton"`, `{"id":"a",}`: "the task is not JSON", `{"id":"a"`: "the task is cut short",
		`"a"`: "a task is a JSON object", `]`: `"]" follows the last task`, `{"id":"a\nb"}`: "id: it is one line",
		`{"id":"a","patch":[]}`: "patch: a JSON merge patch", `{"id":"a","patch":{},"state":{}}`: `a task has a "patch" or a "state"`,
		`{"id":"a","user":[{}]}`: "user: turn 1 is {}", `{"id":"a","user":3}`: "user: it is a brief", `{"id":"a","instruction":3}`: "instruction: it is a string",
		`{"id":"a","solution":{}}`: "solution: it is a list", `{"id":"a","solution":[{"name":"t"}]}`: `solution: step 1: a step has no key "name"`,
		`{"id":"a","solution":[{"tool":"t","say":"x"}]}`:                                "solution: step 1: a step is",
		`{"id":"a","expect":` + strings.Repeat("[", 70) + strings.Repeat("]", 70) + "}": "the task nests",
	} {
		_, err := Parse("set.jsonl", []byte(first+"\n\n"+line), jsontext.Sorted)
		testenv.WantError(t, err, "set.jsonl:3: "+cause)
	}
	for text, says := range map[string]string{"": "no tasks", "[]": "no tasks", "[" + first: "cut short", "[" + first + "]\n" + second: "follows"} {
		_, err := Parse("set.jsonl", []byte(text), jsontext.Sorted)
		testenv.WantError(t, err, says)
	}
}

func TestASetHoldsAHundredThousandTasks(t *testing.T) {
	var text []byte
	for i := range MostTasks {
		text = fmt.Appendf(text, `{"id":%d}`+"\n", i)
	}
	testenv.Must(Parse("t", text, jsontext.Sorted))(t)
	_, err := Parse("t", append(text, `{"id":"more"}`...), jsontext.Sorted)
	testenv.WantError(t, err, "t:100001: a task set holds at most 100000")
}
