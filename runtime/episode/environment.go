// Package episode plays bundles: it joins a sandboxed guest to a referee, keeps
// the trust rules on every call, and records, forks, stores and replays the play.
package episode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

// recentTasks is how many tasks an environment remembers, since a group of
// rollouts starts the same one many times over.
const recentTasks = 8

// Options says how a bundle is run. The zero value is wazero with the default limits.
type Options struct {
	Engine sandbox.Engine
	Limits trace.Limits
}

// A Tool is a tool as an agent is shown it.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Parameters is a JSON Schema.
	Parameters json.RawMessage `json:"parameters"`
	// Kind is "read", "probe", "decision" or "clock". Agents are not told it.
	Kind string `json:"-"`
}

// An Environment is a bundle that is ready to play. It is safe for concurrent use.
type Environment struct {
	id       string
	manifest bundle.Manifest
	limits   trace.Limits
	guest    *abi.Guest
	tools    []Tool
	index    map[string]int
	// family is nil for a plain tool bundle, whose starting state is pinnedJSON.
	family     *mechanisms.Family
	pinnedJSON json.RawMessage
	pinned     func() (*mechanisms.Task, error)
	drawn      *lru.Cache[uint64, *mechanisms.Task]
	decoded    *lru.Cache[string, *mechanisms.Task]
	openings   *lru.Cache[openingKey, *opening]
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
	e := &Environment{id: b.ID, manifest: b.Manifest, limits: withDefaults(options.Limits), pinnedJSON: b.Task, index: map[string]int{}}
	err := checkLimits(e.limits)
	if err != nil {
		return nil, err
	}
	if m := &e.manifest; m.Family != "" {
		if e.family, err = catalogue.Lookup(m.Family); err != nil {
			return nil, err
		}
		if m.FamilyVersion != e.family.Version {
			return nil, fmt.Errorf("it needs version %d of the family %s, and this program has version %d", m.FamilyVersion, m.Family, e.family.Version)
		}
		if m.Size, m.Rules, err = e.family.Complete(m.Size, m.Rules); err != nil {
			return nil, err
		}
	}
	if e.guest, err = abi.Load(ctx, b.Wasm, options.Engine, e.limits.Limits); err != nil {
		return nil, err
	}
	for i, t := range e.guest.Tools {
		e.tools = append(e.tools, Tool{t.Name, t.Description, t.Parameters, t.Kind})
		e.index[t.Name] = i
	}
	e.pinned = sync.OnceValues(func() (*mechanisms.Task, error) { return e.decode(e.pinnedJSON) })
	e.drawn = newCache[uint64, *mechanisms.Task](recentTasks)
	e.decoded = newCache[string, *mechanisms.Task](recentTasks)
	e.openings = newCache[openingKey, *opening](recentTasks)
	return e, nil
}

func newCache[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // it fails only for a size below 1
	return cache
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

// Tools returns the tools of a view.
func (e *Environment) Tools(view mechanisms.View) []Tool {
	if view == mechanisms.Written {
		return []Tool{submitTool}
	}
	return slices.Clone(e.tools)
}

var errPlain = errors.New("a plain tool bundle has no family, so it has no tasks, seeds, views or scripted policies")

// Task returns the solved task of a seed, or the pinned task if seed is nil.
func (e *Environment) Task(seed *uint64) (*mechanisms.Task, error) {
	if e.family == nil {
		return nil, errPlain
	}
	if seed == nil {
		return e.pinned()
	}
	if t, ok := e.drawn.Get(*seed); ok {
		return t, nil
	}
	t, err := e.family.Task(*seed, e.manifest.Size, e.manifest.Rules)
	if err == nil {
		e.drawn.Add(*seed, t)
	}
	return t, err
}

// decode solves a stored task.
func (e *Environment) decode(stored []byte) (*mechanisms.Task, error) {
	if t, ok := e.decoded.Get(string(stored)); ok {
		return t, nil
	}
	t, err := e.family.Decode(jsontext.Canonical(stored))
	if err != nil {
		return nil, fmt.Errorf("its task: %w", err)
	}
	e.decoded.Add(string(stored), t)
	return t, nil
}
