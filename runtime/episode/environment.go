// Package episode plays bundles: it joins a sandboxed guest to a referee, keeps
// the trust rules on every call, and records, forks, stores and replays the play.
//
// It is the core of the Go API, and most programs need only this much of it:
//
//   - [Open] loads a bundle as an [Environment], which goroutines may share.
//   - [Environment.Start] begins an [Episode]. Show the agent its [Episode.Instruction] and [Episode.Tools].
//   - [Episode.Call] makes a call, and [Episode.Say] speaks to the user, until [Episode.Done].
//   - [Episode.Finish] gives the reward, and [Episode.Trace] the record that [Environment.Replay] checks.
//   - [Episode.Fork], [Episode.Snapshot] and [Environment.Restore] copy an episode.
//
// An agent's mistake is text in a step. A Go error is a failure of the host or a bad
// setup, and never stands for a reward. docs/go.md names the other core packages.
package episode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/bundlecode"
	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

// Options says how a bundle is run. The zero value is wazero, with the limits that the
// bundle needs.
type Options struct {
	Engine sandbox.Engine
	// Limits overrides what the bundle asks for, in the fields that are set.
	Limits trace.Limits
	// Ceiling lowers the most that a bundle or a trace may ask for, in the fields that are set.
	Ceiling trace.Limits
	// Runtime holds compiled code and instances. Nil is the process's own.
	Runtime *sandbox.Runtime
	// Families finds a bundle's family by name and version. Nil is the program's catalogue.
	Families *catalogue.Catalogue
}

// A Tool is a tool as an agent is shown it.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Parameters is a JSON Schema.
	Parameters json.RawMessage `json:"parameters"`
	// Kind is one of [mechanisms.Kinds]. Agents are not told it.
	Kind string `json:"-"`
}

// An Environment is a bundle that is ready to play. It is safe for concurrent use.
type Environment struct {
	// id is the SHA-256 of the bundle's file.
	id       string
	manifest bundle.Manifest
	options  Options
	// limits are those in force, from the options, the bundle and the defaults. Traces record them.
	limits trace.Limits
	// versions is the lowest that the bundle's modules need.
	versions sandbox.Versions
	guest    *abi.Guest
	// checker is nil unless the bundle has one of its own.
	checker *abi.Checker
	// base is the state of a bundle with no family.
	base   *base
	source source
}

// Open reads and loads the bundle in a file. Errors name the file.
func Open(ctx context.Context, path string, options Options) (*Environment, error) {
	b, err := bundle.Open(path)
	if err != nil {
		return nil, err
	}
	e, err := Load(ctx, b, options)
	if err != nil {
		return nil, files.Named(path, err)
	}
	return e, nil
}

// Load validates and meters a bundle's guest, and asks it for its tools.
func Load(ctx context.Context, b *bundle.Bundle, options Options) (*Environment, error) {
	e := &Environment{id: b.ID, manifest: b.Manifest, options: options, base: newBase(b.Task)}
	var err error
	if e.limits, err = resolve(options.Limits, b.Manifest.Limits, options.Ceiling); err != nil {
		return nil, err
	}
	guest, checker, err := bundlecode.Of(&b.Contents)
	if err != nil {
		return nil, err
	}
	host := abi.Host{Runtime: options.Runtime, Engine: options.Engine, Limits: e.limits.Limits, LoadFuel: e.limits.LoadFuel}
	if e.guest, err = abi.Load(ctx, guest, host); err != nil {
		return nil, err
	}
	if checker != nil && b.Tasks != nil {
		if e.checker, err = abi.LoadChecker(ctx, checker, host); err != nil {
			return nil, err
		}
	}
	e.versions = e.guest.Module.Versions()
	return e.withSource(b)
}

// Twin is [Load] of the same bundle again, as for another engine. The two share the guest's
// first state and the base state, which whichever needs it first will load.
func (e *Environment) Twin(_ context.Context, b *bundle.Bundle, engine sandbox.Engine) (_ *Environment, err error) {
	if b.ID != e.id {
		return nil, fmt.Errorf("the bundle is %.12s, not %.12s", b.ID, e.id)
	}
	twin := *e
	twin.options.Engine = engine
	if twin.guest, err = e.guest.On(engine); err != nil {
		return nil, err
	}
	if twin.checker, err = e.checker.On(engine); err != nil {
		return nil, err
	}
	return twin.withSource(b)
}

func (e *Environment) withSource(b *bundle.Bundle) (_ *Environment, err error) {
	switch {
	case b.Manifest.Family != "" && b.Manifest.Layered:
		err = errors.New("a bundle plays a family or a task set, not both")
	case b.Manifest.Family != "":
		e.source, err = newDrawn(e, b.Task, e.options.Families)
	case b.Tasks != nil:
		e.source, err = newListed(e, b)
	default:
		e.source = &given{env: e, guest: newSandboxed(e.guest)}
	}
	if err != nil {
		return nil, err
	}
	return e, nil
}

// IsFault reports whether an error is the guest's own failure, such as a trap
// outside a tool call, rather than the host's.
func IsFault(err error) bool {
	_, ok := errors.AsType[*abi.Fault](err)
	return ok
}

// ID returns the bundle's ID.
func (e *Environment) ID() string { return e.id }

// Manifest returns the bundle's manifest. Do not change its maps.
func (e *Environment) Manifest() bundle.Manifest { return e.manifest }

// Limits returns the limits in force.
func (e *Environment) Limits() trace.Limits { return e.limits }

// Tools returns the tools of a view. A bundle with no family has one view, whatever is asked.
func (e *Environment) Tools(view mechanisms.View) []Tool {
	return e.source.executor(view).toolbox().list()
}

// Task returns a family's solved task of a seed, or the pinned task if seed is nil.
func (e *Environment) Task(seed *uint64) (*mechanisms.Task, error) { return e.source.solved(seed) }

// A ListedTask is what may be said of a task in a set without giving its answer away.
type ListedTask struct {
	ID    string `json:"id"`
	Split string `json:"split,omitempty"`
}

// Tasks returns the bundle's task set, in its order, or nil if it has none.
func (e *Environment) Tasks() []ListedTask { return e.source.listed() }
