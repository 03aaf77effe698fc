// Package taskset reads and writes the lists of tasks that bundles carry. docs/task-sets.md
// specifies the form.
package taskset

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/schema"
)

const (
	// MostTasks and MostBytes bound one set.
	MostTasks = 100_000
	MostBytes = 256 << 20
	// longestName bounds an id and a split, as servers bound any label.
	longestName = 255
)

// A Task is one line of a set. Solution, Expect and User are the answer: they reach
// neither the tools nor the agent.
type Task struct {
	ID          string `json:"id"`
	Split       string `json:"split,omitempty"`
	Instruction string `json:"instruction,omitempty"`
	// Patch is a merge patch on the base state, and State a whole state in its place.
	Patch json.RawMessage `json:"patch,omitempty"`
	State json.RawMessage `json:"state,omitempty"`
	User  *User           `json:"user,omitempty"`
	// Offer, unless it is nil, lists the only tools that the agent is shown.
	Offer []Offer `json:"offer,omitzero"`
	// Solution is nil if the task has none, and empty if the right play is to do nothing.
	Solution []Step          `json:"solution,omitzero"`
	Expect   json.RawMessage `json:"expect,omitempty"`
	// Line is where the task begins in its file.
	Line int `json:"-"`
}

// A User is a brief for a model or, if that is empty, the turns of a script.
type User struct {
	Brief  string
	Script []string
}

// MarshalJSON gives the one or the other.
func (u *User) MarshalJSON() ([]byte, error) {
	if u.Brief != "" {
		return jsontext.Line(u.Brief)
	}
	return jsontext.Line(append([]string{}, u.Script...))
}

// An Offer shows a tool once the user has answered a number of times.
type Offer struct {
	Tool  string `json:"tool"`
	After int    `json:"after"`
}

// MarshalJSON gives the name alone for a tool that is shown from the start.
func (o Offer) MarshalJSON() ([]byte, error) {
	if o.After == 0 {
		return jsontext.Line(o.Tool)
	}
	type fields Offer
	return jsontext.Line(fields(o))
}

// Offers reports whether any task that [Encode] wrote has an Offer.
func Offers(text []byte) bool {
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, []byte(`"offer":`)) && gjson.GetBytes(line, "offer").Exists() {
			return true
		}
	}
	return false
}

// A Step of a solution is a call or, if Say is set, words for the user.
type Step struct {
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Say       *string         `json:"say,omitempty"`
	// User, if set, is the answer to those words.
	User *string `json:"user,omitempty"`
}

// Speaks reports whether the task expects the agent to say anything.
func (t *Task) Speaks() bool {
	return t.User != nil || slices.ContainsFunc(t.Solution, func(s Step) bool { return s.Say != nil })
}

// Encode writes tasks as JSON Lines, in the form that a bundle holds.
func Encode(tasks []Task) (text []byte, err error) {
	for i := range tasks {
		line, err := jsontext.Line(&tasks[i])
		if err != nil {
			return nil, err
		}
		text = append(text, line...)
	}
	return text, nil
}

// An Error names a faulty task by its file and line.
type Error struct{ text string }

func (e *Error) Error() string { return e.text }

// At returns an [*Error].
func At(name string, line int, format string, args ...any) error {
	return &Error{fmt.Sprintf("%s:%d: %s", name, line, fmt.Sprintf(format, args...))}
}

// Parse reads JSON Lines, or a JSON array of tasks, and gives their values the guest's
// spelling. Its error is an [*Error].
func Parse(name string, text []byte, as jsontext.Spelling) ([]Task, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	inArray := bytes.HasPrefix(bytes.TrimSpace(text), []byte("["))
	if inArray {
		_, _ = decoder.Token() // it is that bracket
	}
	var tasks []Task
	lines := map[string]int{}
	line, counted := 1, 0
	// advance moves line on to where the next value begins.
	advance := func() {
		next := len(text) - len(bytes.TrimLeft(text[decoder.InputOffset():], ", \t\r\n"))
		line, counted = line+bytes.Count(text[counted:next], []byte("\n")), next
	}
	for decoder.More() {
		advance()
		t, err := next(decoder, as)
		switch first, repeated := lines[t.ID]; {
		case err != nil:
			return nil, At(name, line, "%v", err)
		case repeated:
			return nil, At(name, line, "the id %q is already that of line %d", t.ID, first)
		case len(tasks) == MostTasks:
			return nil, At(name, line, "a task set holds at most %d tasks", MostTasks)
		}
		t.Line, lines[t.ID] = line, line
		tasks = append(tasks, t)
	}
	advance()
	switch rest := string(bytes.TrimSpace(text[counted:])); {
	case inArray && rest == "":
		return nil, At(name, line, "the array of tasks is cut short")
	case inArray && rest != "]", !inArray && rest != "":
		return nil, At(name, line, "%.20q follows the last task", rest)
	case tasks == nil:
		return nil, At(name, 1, "it holds no tasks")
	}
	return tasks, nil
}

func next(decoder *json.Decoder, as jsontext.Spelling) (t Task, err error) {
	var raw json.RawMessage
	switch err := decoder.Decode(&raw); {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return t, errors.New("the task is cut short")
	case err != nil:
		return t, fmt.Errorf("the task is not JSON: %w", err)
	case jsontext.DeeperThan(raw, schema.Nesting):
		return t, fmt.Errorf("the task nests more than %d levels deep", schema.Nesting)
	case !utf8.Valid(raw):
		return t, errors.New("the task is not in UTF-8")
	}
	err = t.read(gjson.ParseBytes(raw), as)
	return t, err
}
