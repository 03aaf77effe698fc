// Package schema checks a tool's arguments against the plain subset of JSON
// Schema that model providers accept, and mends the slips that have one meaning.
package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/orrery/orrery/internal/jsontext"
)

// A Schema describes one value. Keywords outside the subset are not enforced.
type Schema struct {
	// Type is empty for a value of any type.
	Type        string             `json:"type"`
	Description string             `json:"description"`
	Properties  map[string]*Schema `json:"properties"`
	Required    []string           `json:"required"`
	Items       *Schema            `json:"items"`
	Enum        []json.RawMessage  `json:"enum"`
	Minimum     *float64           `json:"minimum"`
	Maximum     *float64           `json:"maximum"`
	// Nullable, if true, lets null through. Only the faithful spelling heeds it.
	Nullable json.RawMessage `json:"nullable"`
	// Others describes the members that Properties does not name; nil forbids them.
	Others *Schema `json:"-"`
}

var types = []string{"", "object", "array", "string", "integer", "number", "boolean"}

// Parse reads the schema of a tool's parameters.
func Parse(data []byte) (*Schema, error) {
	var s Schema
	if err := json.Unmarshal(data, &s); err != nil {
		return nil, err
	}
	if s.Type != "object" {
		return nil, fmt.Errorf(`the parameters have type %q, not "object"`, s.Type)
	}
	return &s, nil
}

// UnmarshalJSON reads a schema and checks that it can be enforced.
func (s *Schema) UnmarshalJSON(data []byte) error {
	type fields Schema
	all := struct {
		*fields
		Others json.RawMessage `json:"additionalProperties"`
	}{fields: (*fields)(s)}
	if err := json.Unmarshal(data, &all); err != nil {
		return err
	}
	if !slices.Contains(types, s.Type) {
		return fmt.Errorf("type %q is not one of %s", s.Type, strings.Join(types[1:], ", "))
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(s.Properties)), s.Required) {
		if s.Properties[name] == nil {
			return fmt.Errorf("property %q has no schema", name)
		}
	}
	for i, option := range s.Enum {
		s.Enum[i] = jsontext.Canonical(option)
	}
	switch others := string(all.Others); {
	case others == "true", others == "" && s.Type == "object" && s.Properties == nil:
		s.Others = new(Schema)
	case others != "" && others != "false":
		return json.Unmarshal(all.Others, &s.Others)
	}
	return nil
}

// takes says in words which values fit. Traces hold these words, so a change to
// them is a change of the trace format.
func (s *Schema) takes() string {
	if s == nil || s.Type == "" && s.Enum == nil {
		return "any value"
	}
	if s.Enum != nil {
		options := make([]string, len(s.Enum))
		for i, option := range s.Enum {
			options[i] = string(option)
		}
		return "one of " + strings.Join(options, ", ")
	}
	switch s.Type {
	case "integer":
		return "a whole number" + s.span()
	case "number":
		return "a number" + s.span()
	case "boolean":
		return "true or false"
	case "string":
		return "a string"
	case "array":
		return "a list, each item " + s.Items.takes()
	}
	if len(s.Properties) == 0 {
		if s.Others == nil {
			return "an empty object, {}"
		}
		return "an object, each member " + s.Others.takes()
	}
	var members []string
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		optional := ", optional"
		if slices.Contains(s.Required, name) {
			optional = ""
		}
		members = append(members, fmt.Sprintf("%s (%s%s)", name, s.Properties[name].takes(), optional))
	}
	return "an object with " + strings.Join(members, ", ")
}

func (s *Schema) span() string {
	spell := func(f *float64) string { return strconv.FormatFloat(*f, 'f', -1, 64) }
	switch {
	case s.Minimum != nil && s.Maximum != nil:
		return " from " + spell(s.Minimum) + " to " + spell(s.Maximum)
	case s.Minimum != nil:
		return " of at least " + spell(s.Minimum)
	case s.Maximum != nil:
		return " of at most " + spell(s.Maximum)
	}
	return ""
}
