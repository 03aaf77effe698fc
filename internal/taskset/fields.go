package taskset

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/jsontext"
)

// A field is a key of an object, and what reads its value.
type field struct {
	key  string
	read func(gjson.Result) error
}

// readObject refuses a key that it does not know, since a misspelt "solution" would
// otherwise pay for doing nothing. A null stands for an absent key, as tables write it.
func readObject(what string, object gjson.Result, fields ...field) error {
	if !object.IsObject() {
		return fmt.Errorf("%s is a JSON object, not %.40s", what, object.Raw)
	}
	var seen []string
	for key, value := range object.All() {
		at := slices.IndexFunc(fields, func(f field) bool { return f.key == key.Str })
		if at < 0 {
			var keys []string
			for _, f := range fields {
				keys = append(keys, f.key)
			}
			return fmt.Errorf("%s has no key %.80q; its keys are %s", what, key.Str, strings.Join(keys, ", "))
		}
		if slices.Contains(seen, key.Str) {
			return fmt.Errorf("%q is given twice", key.Str)
		}
		if seen = append(seen, key.Str); value.Type == gjson.Null {
			continue
		}
		if err := fields[at].read(value); err != nil {
			return fmt.Errorf("%s: %w", key.Str, err)
		}
	}
	return nil
}

func (t *Task) read(v gjson.Result, as jsontext.Spelling) error {
	solution := func(v gjson.Result) error { return t.readSolution(v, as) }
	err := readObject("a task", v,
		field{"id", name(&t.ID)}, field{"split", name(&t.Split)}, field{"instruction", text(&t.Instruction)},
		field{"patch", raw(&t.Patch, as)}, field{"state", raw(&t.State, as)},
		field{"user", t.readUser}, field{"solution", solution}, field{"expect", raw(&t.Expect, as)}, field{"offer", t.readOffer})
	switch {
	case err != nil:
		return err
	case t.ID == "":
		return errors.New(`a task needs an "id"`)
	case t.Patch != nil && t.State != nil:
		return errors.New(`a task has a "patch" or a "state", not both`)
	case t.Patch != nil && t.Patch[0] != '{':
		return errors.New("patch: a JSON merge patch is an object that holds what changes, with null for what goes")
	}
	return nil
}

func (t *Task) readUser(v gjson.Result) error {
	t.User = new(User)
	if v.Type == gjson.String {
		if t.User.Brief = v.Str; strings.TrimSpace(v.Str) == "" {
			t.User = nil
		}
		return nil
	}
	if !v.IsArray() {
		return errors.New("it is a brief for a model, as a string, or a script, as a list of strings")
	}
	for turn := range v.Values() {
		if turn.Type != gjson.String {
			return fmt.Errorf("turn %d is %.40s, not a string", len(t.User.Script)+1, turn.Raw)
		}
		t.User.Script = append(t.User.Script, turn.Str)
	}
	return nil
}

func (t *Task) readOffer(v gjson.Result) error {
	const form = `it is a list of tools, such as ["search", {"tool": "refund", "after": 2}]`
	if !v.IsArray() {
		return errors.New(form)
	}
	t.Offer = []Offer{}
	for element := range v.Values() {
		o := Offer{Tool: element.Str}
		after := func(v gjson.Result) error {
			if o.After = int(v.Int()); v.Type != gjson.Number || v.Num < 0 || v.Num > 1e6 || float64(o.After) != v.Num {
				return fmt.Errorf("it counts the user's answers, so it is a whole number, not %.40s", v.Raw)
			}
			return nil
		}
		if element.IsObject() {
			if err := readObject("a tool", element, field{"tool", text(&o.Tool)}, field{"after", after}); err != nil {
				return err
			}
		}
		if o.Tool == "" {
			return errors.New(form)
		}
		t.Offer = append(t.Offer, o)
	}
	return nil
}

func (t *Task) readSolution(v gjson.Result, as jsontext.Spelling) error {
	if !v.IsArray() {
		return errors.New(`it is a list of steps, such as [{"tool": "refund", "arguments": {"order": 7}}]`)
	}
	t.Solution = []Step{}
	for element := range v.Values() {
		var s Step
		words := func(into **string) func(gjson.Result) error {
			return func(v gjson.Result) error { *into = new(string); return text(*into)(v) }
		}
		err := readObject("a step", element,
			field{"tool", text(&s.Tool)}, field{"arguments", raw(&s.Arguments, as)}, field{"say", words(&s.Say)}, field{"user", words(&s.User)})
		calls, speaks := s.Tool != "" && s.Say == nil && s.User == nil, s.Say != nil && s.Tool == "" && s.Arguments == nil
		if err == nil && !calls && !speaks {
			err = errors.New(`a step is {"tool", "arguments"} or {"say"}`)
		}
		if err != nil {
			return fmt.Errorf("step %d: %w", len(t.Solution)+1, err)
		}
		t.Solution = append(t.Solution, s)
	}
	return nil
}

func text(into *string) func(gjson.Result) error {
	return func(v gjson.Result) error {
		if *into = v.Str; v.Type != gjson.String {
			return fmt.Errorf("it is a string, not %.40s", v.Raw)
		}
		return nil
	}
}

// name takes a number for its digits.
func name(into *string) func(gjson.Result) error {
	return func(v gjson.Result) error {
		if v.Type == gjson.Number {
			*into = string(jsontext.AppendNumber(nil, v.Raw))
		} else if err := text(into)(v); err != nil {
			return err
		}
		if *into = strings.TrimSpace(*into); len(*into) > longestName || strings.ContainsFunc(*into, unicode.IsControl) {
			return fmt.Errorf("it is one line of at most %d bytes", longestName)
		}
		return nil
	}
}

// raw gives a value one spelling, so that a Go guest reads 9.0 as the integer that it is.
func raw(into *json.RawMessage, as jsontext.Spelling) func(gjson.Result) error {
	return func(v gjson.Result) error {
		*into = as.Append(nil, v)
		return nil
	}
}
