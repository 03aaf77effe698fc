package abi

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/sandbox"
)

// Code is a guest or a checker as a bundle holds it: a [Wasm] or a [Source].
type Code interface {
	// Spelling is how it wants its states and arguments.
	Spelling() jsontext.Spelling
	// open returns it in its first state, with no tools yet.
	open(context.Context, Host) (*Guest, error)
	// budget is for a request that is made once.
	budget(Host) sandbox.Budget
}

// Wasm is a module of its own.
type Wasm []byte

// Spelling is the canonical one.
func (Wasm) Spelling() jsontext.Spelling { return jsontext.Sorted }
func (Wasm) budget(Host) sandbox.Budget  { return sandbox.Budget{} }

func (w Wasm) open(ctx context.Context, host Host) (*Guest, error) {
	m, err := host.Runtime.Load(w, host.Engine, host.Limits)
	if err != nil {
		return nil, err
	}
	first, err := m.Init(ctx)
	if err != nil {
		return nil, err
	}
	if first.Trap != "" {
		return nil, &Fault{During: "init", Cause: trapText(first)}
	}
	return &Guest{Module: m, first: first.State}, nil
}

// RuntimeFolder holds those of a [Source]'s files that answer the ABI for it.
const RuntimeFolder = "orrery/"

// Source is files that a language pack runs.
type Source struct {
	Pack  *pack.Pack        `json:"-"`
	Files map[string][]byte `json:"-"`
	// Entry names its module, Checker says which kind it is, and its clock starts at Date.
	Entry   string    `json:"entry"`
	Checker bool      `json:"checker"`
	Date    time.Time `json:"date"`
}

// A Diagnostic is why an interpreter refuses a [Source].
type Diagnostic struct {
	File                  string
	Line, Column          int
	Source, Message, Hint string
}

// Spelling is the faithful one.
func (Source) Spelling() jsontext.Spelling { return jsontext.Faithful }

func (Source) budget(host Host) sandbox.Budget {
	return sandbox.Budget{Fuel: cmp.Or(host.LoadFuel, sandbox.ProgramFuel), Output: 16 << 20}
}

func (s Source) open(ctx context.Context, host Host) (*Guest, error) {
	m, err := host.Runtime.Load(s.Pack.Wasm(), host.Engine, host.Limits)
	if err != nil {
		return nil, err
	}
	booted, err := s.boot(ctx, host)
	if err != nil {
		return nil, err
	}
	input, err := jsontext.Line(s)
	if err != nil {
		return nil, err
	}
	files, kept := share(s.Files)
	g := &Guest{Module: m.WithFiles(pack.Mount(s.Pack.Files(), pack.NewTree(files))), Spelling: s.Spelling(), pack: s.Pack, files: kept}
	var refused *Diagnostic
	const during = "importing its code"
	a, err := g.ask(ctx, during, booted, sandbox.Request{Op: opImport, Input: input, Budget: s.budget(host)}, &refused)
	if refused != nil && err == nil {
		err = &Fault{During: during, Cause: fmt.Sprintf("%s:%d: %s", refused.File, refused.Line, refused.Message), Source: refused}
	}
	if err != nil {
		return nil, err
	}
	g.first = a.State.AsBase()
	g.Under = g.first
	return g, nil
}

// A boot is an interpreter that has started and imported a runtime. It has seen no other file
// and no bundle's limits, so all the bundles with that pack and runtime share its memory.
type boot struct {
	mu    sync.Mutex
	state sandbox.State
}

func (s Source) boot(ctx context.Context, host Host) (sandbox.State, error) {
	own, sum := map[string][]byte{}, sha256.New()
	for _, name := range slices.Sorted(maps.Keys(s.Files)) {
		if strings.HasPrefix(name, RuntimeFolder) {
			own[name] = s.Files[name]
			fmt.Fprintf(sum, "%q %d %s", name, len(own[name]), own[name])
		}
	}
	// Each engine boots for itself, or a replay on all would not show that they agree.
	shared, _ := s.Pack.Shared.LoadOrStore(fmt.Sprintf("%x %s", sum.Sum(nil), cmp.Or(host.Engine, sandbox.Wazero)), new(boot))
	b := shared.(*boot)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.state != (sandbox.State{}) {
		return b.state, nil
	}
	host.Limits = sandbox.Limits{Fuel: sandbox.ProgramFuel, Module: host.Limits.Module}
	g, err := Wasm(s.Pack.Wasm()).open(ctx, host)
	if err != nil {
		return b.state, err
	}
	g.Module = g.Module.WithFiles(pack.Mount(s.Pack.Files(), pack.NewTree(own)))
	a, err := g.ask(ctx, "starting its interpreter", g.first, sandbox.Request{Op: opBoot, Input: []byte("{}")}, nil)
	b.state = a.State
	return b.state, err
}
