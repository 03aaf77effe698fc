package abi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/schema"
	"github.com/orrery/orrery/mechanisms"
)

const mostTools = 256

// toolName is what every model provider accepts.
var (
	toolName      = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)
	toolNameThird = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,63}$`)
)

// A Tool is a tool as its guest describes it.
type Tool struct {
	Name        string
	Kind        mechanisms.Kind
	Description string
	Parameters  json.RawMessage
	// Schema is Parameters, and Enforced what a call is checked against.
	Schema, Enforced *schema.Schema `json:"-"`
	// Third is what version 3 of the ABI adds.
	Third json.RawMessage `json:"mapped"`
	own   mapping
}

// A mapping leads from a tool as it is shown to the one that the guest's author wrote.
type mapping struct {
	Name string
	// Arguments gives the author's name for each that is shown under another.
	Arguments map[string]string
	Accepts   json.RawMessage
}

// OwnName returns the name that the tool's author gave it.
func (t *Tool) OwnName() string { return cmp.Or(t.own.Name, t.Name) }

// OwnArguments gives arguments their author's names, and ShownArguments those that are shown.
func (t *Tool) OwnArguments(arguments []byte) []byte {
	if len(t.own.Arguments) == 0 {
		return arguments
	}
	return rename(arguments, t.own.Arguments)
}

func (t *Tool) ShownArguments(arguments []byte) []byte {
	if len(t.own.Arguments) == 0 || !jsontext.Valid(arguments) {
		return arguments
	}
	shown := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(t.own.Arguments)) {
		shown[t.own.Arguments[name]] = name
	}
	return rename(arguments, shown)
}

func rename(arguments []byte, names map[string]string) []byte {
	object := gjson.ParseBytes(arguments)
	if !object.IsObject() {
		return arguments
	}
	b := []byte("{")
	for key, value := range object.All() {
		b = append(append(jsontext.AppendString(jsontext.Comma(b), cmp.Or(names[key.Str], key.Str)), ':'), value.Raw...)
	}
	return append(b, '}')
}

// checkTools checks what play depends on, and parses the schemas.
func checkTools(tools []Tool, third bool) error {
	name := toolName
	if third {
		name = toolNameThird
	}
	if len(tools) == 0 {
		return errors.New("it has no tools; call guest.Tool in init")
	}
	if len(tools) > mostTools {
		return fmt.Errorf("it has %d tools, and the limit is %d", len(tools), mostTools)
	}
	for i := range tools {
		t := &tools[i]
		if !name.MatchString(t.Name) {
			return fmt.Errorf("tool name %.80q must match %s", t.Name, name)
		}
		if slices.ContainsFunc(tools[:i], func(u Tool) bool { return u.Name == t.Name }) {
			return fmt.Errorf("two tools are called %s", t.Name)
		}
		if kinds := mechanisms.Kinds(); !slices.Contains(kinds, t.Kind) {
			return fmt.Errorf("tool %s has kind %.80q; the kinds are %v", t.Name, t.Kind, kinds)
		}
		if err := t.parse(third); err != nil {
			return fmt.Errorf("tool %s: %w", t.Name, err)
		}
	}
	return nil
}

func (t *Tool) parse(third bool) (err error) {
	t.Schema, err = schema.Parse(t.Parameters)
	if t.Enforced = t.Schema; err != nil || !third || t.Third == nil {
		return err
	}
	if err = json.Unmarshal(t.Third, &t.own); err == nil && t.own.Accepts != nil {
		t.Enforced, err = schema.Parse(t.own.Accepts)
	}
	return err
}
