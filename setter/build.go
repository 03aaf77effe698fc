// Package setter makes environments: it has guests written, compiles them, admits
// them as bundles, and checks and counts bundles that others made.
package setter

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/setter/internal/admission"
	"github.com/orrery/orrery/setter/internal/llm"
)

// Failures is the error for a guest that admission rejects.
type Failures = admission.Failures

// A Failure names a gate, says what to mend, and gives the calls that show it.
type Failure = admission.Failure

// BuildOptions describes one guest and what it plays.
type BuildOptions struct {
	// Source is the guest's Go, or a model's whole reply with that in a fenced block.
	// Filename labels it in diagnostics.
	Source   []byte
	Filename string
	Compiler compiler.Kind
	// Wasm is given instead of Source for a guest that is already compiled.
	Wasm []byte
	// Task is pinned, and gives the bundle its family, rules and size. Without one
	// the bundle is a plain tool bundle, which starts from State, or else from {}.
	Task  *mechanisms.Task
	State json.RawMessage
	Title string
}

// Build compiles and admits a guest, and returns the bytes of its bundle. A source
// that is refused gets a [compiler.Diagnostics], and a guest that fails a gate a
// [Failures].
func Build(ctx context.Context, o BuildOptions) ([]byte, error) {
	code, found := llm.FindCode(string(o.Source))
	if found {
		o.Source = []byte(code.Source)
	}
	c, err := admit(ctx, o)
	diagnostics, _ := errors.AsType[compiler.Diagnostics](err)
	for i := range diagnostics {
		diagnostics[i].Line += code.Skipped
	}
	if err != nil {
		return nil, err
	}
	c.Provenance.Setter = "build"
	return bundle.Encode(c)
}

func admit(ctx context.Context, o BuildOptions) (c bundle.Contents, err error) {
	c = bundle.Contents{Manifest: bundle.Manifest{Title: o.Title}, Source: o.Source, Wasm: o.Wasm, Task: o.State}
	m := &c.Manifest
	switch t := o.Task; {
	case t != nil && o.State != nil:
		return c, errors.New("only a plain tool bundle starts from a state; a family's guest starts from its task")
	case t != nil:
		m.Family, m.FamilyVersion, m.Size, m.Rules = t.Family().Name, t.Family().Version, t.Size(), t.Rules()
		if c.Task, err = t.MarshalJSON(); err != nil {
			return c, err
		}
	case o.State == nil:
		c.Task = []byte("{}")
	}
	if o.Wasm == nil {
		m.Compiler = string(cmp.Or(o.Compiler, compiler.Builtin))
		if c.Wasm, err = compiler.Compile(ctx, cmp.Or(o.Filename, "guest.go"), o.Source, o.Compiler); err != nil {
			return c, err
		}
		if m.CompilerVersion, err = compiler.Version(ctx, o.Compiler); err != nil {
			return c, err
		}
	} else if o.Source != nil {
		return c, errors.New("a guest is given as Go or as Wasm, not both")
	}
	c.Admission, err = admission.Admit(ctx, c, o.Task, 0)
	return c, err
}

// stateLimit is the most that a bundle holds of a starting state.
const stateLimit = 8 << 20

// OpenState reads a plain tool bundle's starting state from a file of JSON.
// Errors name the file and the line.
func OpenState(path string) (json.RawMessage, error) {
	text, err := files.ReadText(path, stateLimit)
	if err != nil {
		return nil, err
	}
	var raw json.RawMessage
	err = json.Unmarshal([]byte(text), &raw)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%d: the state is not JSON: %w", path, 1+bytes.Count([]byte(text[:syntax.Offset]), []byte("\n")), err)
	}
	var state bytes.Buffer
	err = cmp.Or(err, json.Compact(&state, raw))
	return state.Bytes(), err
}
