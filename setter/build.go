// Package setter makes environments: it has guests written, compiles them, admits
// them as bundles, and checks and counts bundles that others made.
//
// Its core is [Build], for a guest of your own, [Generate] and [Verify]. Their options
// mirror the flags of the commands with those names.
package setter

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/bundlecode"
	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/setting"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/model"
	"github.com/orrery/orrery/runtime/trace"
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
	// Python is given instead for a guest in Python, and may hold the checker.
	Python Python
	// Origin is set for an environment that was imported.
	Origin *bundle.Origin
	// Task is pinned, and gives the bundle its family, rules and size. Without one
	// the bundle is a plain tool bundle, which starts from State, or else from {}.
	Task  *mechanisms.Task
	State json.RawMessage
	Title string
	About bundle.About
	// TaskSet lists tasks over State, as JSON Lines or an array. TaskSetName labels it in errors.
	TaskSet     []byte
	TaskSetName string
	// Checker is the Go of the task set's checker, or CheckerWasm its module. With one and no
	// task set, there is one task. CheckerName labels it in diagnostics.
	Checker, CheckerWasm []byte
	CheckerName          string
	// DropFlawed leaves out the tasks whose solution fails, and those that pay for doing nothing.
	DropFlawed bool
	// Limits is what the bundle needs, where that is not the default or what its size implies.
	Limits trace.Limits
	// Families finds the task's family. Nil is the program's catalogue.
	Families *catalogue.Catalogue
	// MinTools is the fewest tools that a family's guest may have. Zero means 1.
	MinTools int
	// Reader, if set, is a model that must pass a family's guest too.
	Reader *model.Settings
	// Progress, if set, is told how many listed tasks have been played.
	Progress func(done, total int)
}

// Build compiles and admits a guest, and returns the bytes of its bundle. A source
// that is refused gets a [compiler.Diagnostics], and a guest that fails a gate a
// [Failures]. A reader that fails gives [ErrNoVerdict].
func Build(ctx context.Context, o BuildOptions) ([]byte, error) {
	if o.Reader != nil && o.Task == nil {
		return nil, setting.Error("a reader's questions come from a family's brief, and this guest has no family", "reader", "family")
	}
	r, err := newReader(o.Reader)
	if err != nil {
		return nil, err
	}
	code, found := llm.FindCode(string(o.Source))
	if found {
		o.Source = []byte(code.Source)
	}
	c, err := admit(ctx, o)
	diagnostics, _ := errors.AsType[compiler.Diagnostics](err)
	for i, d := range diagnostics {
		if o.Checker == nil || d.File != o.checkerName() {
			diagnostics[i].Line += code.Skipped
		}
	}
	if err != nil {
		return nil, err
	}
	if c.Provenance = (bundle.Provenance{Setter: "build", Origin: o.Origin}); o.Origin != nil {
		c.Provenance.Setter = "import"
	}
	if r != nil {
		if err := read(ctx, r, &c, o.Task, 0, episode.Options{Families: o.Families}); err != nil {
			return nil, err
		}
	}
	return bundle.Encode(c)
}

func admit(ctx context.Context, o BuildOptions) (c bundle.Contents, err error) {
	c = bundle.Contents{Manifest: bundle.Manifest{Title: o.Title, About: o.About, Limits: o.Limits}, Source: o.Source, Wasm: o.Wasm, Task: o.State}
	m := &c.Manifest
	switch t := o.Task; {
	case t != nil && o.State != nil:
		return c, errors.New("only a plain tool bundle starts from a state; a family's guest starts from its task")
	case t != nil && o.listed():
		return c, errors.New("a family has its own tasks and referee, so it takes no task set or checker")
	case t != nil && o.Python.Files != nil:
		return c, errors.New("a family's guest is written in Go; a Python guest plays a task set, or is a plain tool bundle")
	case t == nil && o.MinTools > 1:
		return c, setting.Error("only a family's guest is held to a number of tools", "min-tools")
	case t != nil:
		m.Family, m.FamilyVersion, m.Size, m.Rules = t.Family().Name, t.Family().Version, t.Size(), t.Rules()
		if c.Task, err = t.MarshalJSON(); err != nil {
			return c, err
		}
	case o.State == nil:
		c.Task = []byte("{}")
	}
	tasks, err := o.layer(&c)
	if err != nil {
		return c, err
	}
	if given(o.Source != nil, o.Wasm != nil, o.Python.Files != nil) > 1 || given(o.Checker != nil, o.CheckerWasm != nil, o.Python.CheckerFiles != nil) > 1 {
		return c, errors.New("a guest or a checker is given as Go, as Wasm or as Python, not both")
	}
	if err := o.Python.add(ctx, &c); err != nil {
		return c, err
	}
	inGo := o.Wasm == nil && o.Python.Files == nil
	if inGo {
		if c.Wasm, err = compileFor(ctx, m, cmp.Or(o.Filename, "guest.go"), o.Source, o.Compiler); err != nil {
			return c, err
		}
	}
	if c.CheckerSource, c.CheckerWasm = o.Checker, o.CheckerWasm; o.Checker != nil {
		if c.CheckerWasm, err = compileFor(ctx, m, o.checkerName(), o.Checker, o.Compiler); err != nil {
			return c, err
		}
	}
	if inGo || o.Checker != nil {
		m.Compiler = string(cmp.Or(o.Compiler, compiler.Builtin))
		if m.CompilerVersion, err = compiler.Version(ctx, o.Compiler); err != nil {
			return c, err
		}
	}
	options := admission.Options{Host: episode.Options{Families: o.Families}, MinTools: max(o.MinTools, 1), Progress: o.Progress}
	// Admission meets any other fault again, and words it as a gate.
	var tools []abi.Tool
	if tasks != nil || m.Language != nil {
		tools, err = toolsOf(ctx, &c)
		if diagnostics, refused := refusedSource(err); refused {
			return c, diagnostics
		}
	}
	if tasks != nil {
		err = o.admitTasks(ctx, &c, tasks, tools, options)
		return c, err
	}
	c.Admission, err = options.Admit(ctx, c, o.Task)
	return c, err
}

func given(forms ...bool) int {
	return len(slices.DeleteFunc(forms, func(set bool) bool { return !set }))
}

// toolsOf loads the guest and the checker, and returns the guest's tools.
func toolsOf(ctx context.Context, c *bundle.Contents) ([]abi.Tool, error) {
	code, checker, err := bundlecode.Of(c)
	if err != nil {
		return nil, err
	}
	host := abi.Host{Limits: c.Manifest.Limits.Limits, LoadFuel: c.Manifest.Limits.LoadFuel}
	guest, err := abi.Load(ctx, code, host)
	if err != nil {
		return nil, err
	}
	if checker != nil {
		_, err = abi.LoadChecker(ctx, checker, host)
	}
	return guest.Tools, err
}

// compileFor compiles a source as a bundle of this manifest holds it.
func compileFor(ctx context.Context, m *bundle.Manifest, filename string, source []byte, kind compiler.Kind) ([]byte, error) {
	if m.Layered {
		return compiler.CompileLayered(ctx, filename, source, kind)
	}
	return compiler.Compile(ctx, filename, source, kind)
}

// stateLimit has room for the most that a bundle holds of a state, and for its indentation.
const stateLimit = 256 << 20

// OpenState reads a starting state from a file of JSON.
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
