package sandbox

import (
	"bytes"
	"fmt"

	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/decode"
	"github.com/orrery/orrery/sandbox/internal/engine"
	"github.com/orrery/orrery/sandbox/internal/image"
	"github.com/orrery/orrery/sandbox/internal/meter"
)

// An entry is an export that the host may call.
type entry int

const (
	entryInitialize entry = iota
	entryCall
	entryStart
)

var entryTypes = [...]struct {
	name string
	signature
}{
	entryInitialize: {"_initialize", ":"},
	entryCall:       {"orrery_call", "iii:i"},
	entryStart:      {"_start", ":"},
}

// A signature spells a function type as parameters, a colon and results, with
// i for i32, I for i64 and F for f64.
type signature string

func (s signature) matches(t wasm.FuncType) bool {
	spell := func(types []wasm.Type) []byte {
		return bytes.Map(func(t rune) rune { return rune("iIfF"[rune(wasm.I32)-t]) }, types)
	}
	return string(s) == fmt.Sprintf("%s:%s", spell(t.Params), spell(t.Results))
}

// smallPages is the most memory with which a state runs on code whose tracking
// is meter.Masked. Past it, too many cards share a bit.
const smallPages = 16

// A shape is the little that a Module knows while its code is not in the cache.
type shape struct {
	hash     [32]byte
	versions Versions
	pages    decode.Range
	globals  []decode.Global      // those that hold state
	entries  [len(entryTypes)]int // the engine's number for each, or -1
}

// pagesOf returns the size of a state's memory. A nil state is the blank one.
func (s *shape) pagesOf(state *saved) uint32 {
	if state == nil {
		return s.pages.Min
	}
	return state.memory.Pages
}

// A program is a compiled module.
type program struct {
	code        engine.Code
	blank       *saved // the state before any code has run
	alwaysDirty uint64
	slice       int64
	reserved    uint32 // pages of an instance's memory that come before the guest's
	fenced      bool
	tracking    meter.Tracking

	machineSize int64 // about the bytes that a machine holds besides the guest's memory
}

func (l Limits) admit(pages uint32) error {
	if pages > l.maxPages() {
		return refuse("a memory of %d bytes exceeds the limit of %d", int64(pages)*wasm.PageSize, l.Memory)
	}
	return nil
}

// compile refuses a bad module before the engine sees any of it.
func compile(m *Module, key cacheKey) (*pool, error) {
	source, err := decode.Decode(m.wasm)
	if err != nil {
		return nil, refuse("%v", err)
	}
	if err := m.limits.admit(source.Pages.Min); err != nil {
		return nil, err
	}
	s := &shape{hash: key.hash, pages: source.Pages}
	plan, err := link(source, s)
	if err != nil {
		return nil, err
	}
	large := key.grown || s.pages.Min > smallPages
	switch {
	case s.entries[entryCall] < 0: // a program saves no state
	case key.grown:
		plan.Tracking, plan.Fenced = meter.Mapped, !m.engine.Shrinks
	case large:
		plan.Tracking, plan.Fenced = meter.Fine, !m.engine.Shrinks
	default:
		plan.Tracking = meter.Masked
	}
	metered, err := meter.Rewrite(source, plan)
	if err != nil {
		return nil, refuse("%v", err)
	}
	s.globals = metered.State
	code, err := m.runtime.cache.native(m.engine, s, metered.Module)
	if err != nil {
		return nil, fmt.Errorf("the engine failed on a valid module: %w", err)
	}
	blank := blankState(source, s)
	return &pool{
		cache:     &m.runtime.cache,
		shape:     s,
		large:     large,
		resizable: m.engine.Shrinks || metered.Plan.Fenced,
		size:      int64(codeOverhead + len(metered.Wasm)*m.engine.Expansion + blank.memory.Size()),
		program: &program{
			code:        code,
			blank:       blank,
			alwaysDirty: metered.AlwaysDirty,
			slice:       m.engine.Slice,
			reserved:    metered.Reserved / wasm.PageSize,
			fenced:      metered.Plan.Fenced,
			tracking:    metered.Plan.Tracking,
			machineSize: int64(machineOverhead+slotSize*len(source.Table)) + int64(metered.Reserved),
		},
	}, nil
}

// link checks the module's imports and entries, and notes the entries in s.
func link(source *decode.Module, s *shape) (meter.Plan, error) {
	var plan meter.Plan
	var err error
	if plan.Services, s.versions, err = linkImports(source); err != nil {
		return plan, err
	}
	plan.FuelTable = s.versions.FuelTable
	for e, want := range entryTypes {
		f, ok := source.Exports[want.name]
		if s.entries[e] = -1; !ok {
			continue
		}
		if !want.matches(source.Types[source.Funcs[f]]) {
			return plan, refuse("export %s has the wrong type", want.name)
		}
		s.entries[e] = len(plan.Entries)
		plan.Entries = append(plan.Entries, f)
	}
	if s.entries[entryCall] < 0 && s.entries[entryStart] < 0 {
		return plan, refuse("the module exports neither orrery_call nor _start")
	}
	return plan, nil
}

func blankState(source *decode.Module, s *shape) *saved {
	var active []wasm.Segment
	for _, segment := range source.Data {
		if !segment.Passive {
			active = append(active, segment.Segment)
		}
	}
	blank := &saved{shape: s, memory: image.New(source.Pages.Min, active)}
	for _, g := range s.globals {
		blank.globals = append(blank.globals, g.Bits)
	}
	return blank
}
