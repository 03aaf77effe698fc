package abi

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/orrery/orrery/internal/schema"
	"github.com/orrery/orrery/mechanisms"
)

const mostTools = 256

// toolName is what every model provider accepts.
var toolName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)

// A Tool is a tool as its guest describes it.
type Tool struct {
	Name        string
	Kind        mechanisms.Kind
	Description string
	Parameters  json.RawMessage
	Schema      *schema.Schema `json:"-"`
}

// checkTools checks what play depends on, and parses the schemas.
func checkTools(tools []Tool) error {
	if len(tools) == 0 {
		return errors.New("it has no tools; call guest.Tool in init")
	}
	if len(tools) > mostTools {
		return fmt.Errorf("it has %d tools, and the limit is %d", len(tools), mostTools)
	}
	for i := range tools {
		t := &tools[i]
		if !toolName.MatchString(t.Name) {
			return fmt.Errorf("tool name %.80q must match %s", t.Name, toolName)
		}
		if slices.ContainsFunc(tools[:i], func(u Tool) bool { return u.Name == t.Name }) {
			return fmt.Errorf("two tools are called %s", t.Name)
		}
		if kinds := mechanisms.Kinds(); !slices.Contains(kinds, t.Kind) {
			return fmt.Errorf("tool %s has kind %.80q; the kinds are %v", t.Name, t.Kind, kinds)
		}
		var err error
		if t.Schema, err = schema.Parse(t.Parameters); err != nil {
			return fmt.Errorf("tool %s: %w", t.Name, err)
		}
	}
	return nil
}
