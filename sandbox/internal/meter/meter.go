// Package meter rewrites a valid module so that it counts its own fuel and
// depth, makes its NaNs canonical, notes where it writes, and reaches the
// host through one import. Every engine runs what this package writes.
//
// Each function gains two parameters: the depth that is left, and the fuel
// that its caller has used but not yet taken from the counter.
package meter

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/decode"
	"github.com/orrery/orrery/sandbox/internal/engine"
	"github.com/orrery/orrery/sandbox/internal/image"
)

// The i64 globals that the host shares with metered code. The guest's own
// follow them.
const (
	GlobalFuel   = iota // what is left of the current slice of fuel
	GlobalTested        // GlobalFuel as of the last test
	GlobalDirty         // where stores went: see Tracking
	GlobalSize          // the bytes of the guest's memory, if it is fenced
	GuestGlobals
)

// The services that metered code asks of the host. A request is the service,
// GlobalFuel and the arguments. The reply is the result and the new
// GlobalFuel; if that is negative, the code traps.
const (
	ServiceRefill = iota // the slice is spent or, if the argument is negative, the depth
	ServiceGrow          // memory.grow, by the argument
	FirstImport
)

// A Plan says how to connect a module to the host.
type Plan struct {
	Services []uint32 // for each import, from FirstImport on
	Entries  []uint32 // the functions that the host will call
	Tracking Tracking

	FuelTable int // its version

	// Fenced makes the code test each access against GlobalSize, so that the
	// engine's memory may be larger than the guest's. It needs a map.
	Fenced bool

	// Plain leaves out the tuning that makes code longer. It changes no result.
	Plain bool
}

// Tracking is how code notes its writes. It divides memory into cards, and a
// card's mark also covers the first block of the next.
type Tracking int

const (
	// Untracked code notes nothing.
	Untracked Tracking = iota

	// Masked code sets the bit of GlobalDirty for the card's number modulo 64.
	// That costs least, but tells little about a large memory.
	Masked

	// Mapped code sets the card's byte in a map to 1, and the bit of
	// GlobalDirty for its region, which says where in the map to look.
	Mapped

	// Fine code only sets the byte, and its cards are small. That suits an interpreter, which makes
	// many scattered stores in a call: the host reads all of the map, but compares little memory.
	Fine
)

// maskShift gives each card a bit of its own in the two pages that most guests have.
const maskShift = 11

// CardShift returns the binary logarithm of the size of a card.
func (t Tracking) CardShift() int {
	switch t {
	case Fine:
		return image.BlockShift
	case Masked:
		return maskShift
	}
	return image.SpanShift
}

// MapSize returns the bytes in the map, or zero if there is none.
func (t Tracking) MapSize() uint32 {
	if t < Mapped {
		return 0
	}
	return MaxMemory >> t.CardShift()
}

// A Module is a metered module. Its memory starts as zeros, and its mutable
// globals are for the host to set.
type Module struct {
	engine.Module

	// Plan is the one that was followed.
	Plan Plan

	// State is the globals that hold state: the guest's mutable ones, then a
	// flag for each passive segment. State[i] is engine global GuestGlobals+i.
	State []decode.Global

	// AlwaysDirty covers the writes that leave no mark, as a mask of cards modulo 64.
	AlwaysDirty uint64

	// Reserved is the bytes of the engine's memory that come before the guest's.
	Reserved uint32
}

// Limits on metered code, which can be ten times as long as the original.
// Cranelift fails on a function of a few megabytes.
const (
	maxBody = 1 << 20
	maxCode = 24 << 20
)

// Functions of the metered module, ahead of the guest's own.
const (
	funcHost = iota
	funcRefill
	funcGrow
	funcBulk
	funcCopy
	funcFill
	funcInit // one for the active segments, then one for each passive segment
)

type rewriter struct {
	Module
	source *decode.Module
	plan   Plan

	types, funcs, code vector

	guestFuncs uint32   // the new index of the guest's function 0
	globals    []uint32 // the new index of each mutable global
	segments   []uint32 // the new index of each segment; 0 is empty, and stands for the active ones
	flags      uint32   // the global that says whether segment 1 was dropped
	passive    [][]byte

	// Only the types in use are written, since wazero compiles code for each.
	typeIndex             map[string]uint32 // by encoding
	callTypes, blockTypes map[uint32]uint32 // by the guest's index
}

// Rewrite meters a module. Whether it is refused must not depend on its engine
// or its state, so code that is too long gives up what only makes it faster.
func Rewrite(source *decode.Module, plan Plan) (*Module, error) {
	var room []byte // for code, from one try to the next
	for {
		w := &rewriter{source: source, plan: plan, typeIndex: map[string]uint32{}, callTypes: map[uint32]uint32{}, blockTypes: map[uint32]uint32{}}
		w.code.bytes = room[:0]
		err := w.rewriteAll()
		switch room = w.code.bytes; {
		case err == nil:
			w.Plan = plan
			return new(w.Module), nil
		case !plan.Plain:
			plan.Plain = true
		case plan.Fenced:
			plan.Fenced = false
		case plan.Tracking.MapSize() > 0:
			plan.Tracking = Untracked
		default:
			return nil, err
		}
	}
}

func (w *rewriter) rewriteAll() error {
	if w.Reserved = w.plan.Tracking.MapSize(); w.plan.Tracking == Untracked {
		w.AlwaysDirty = math.MaxUint64
	}
	w.number()
	hostType := w.addType(wasm.FuncType{
		Params:  slices.Repeat([]wasm.Type{wasm.I64}, engine.RequestWords),
		Results: []wasm.Type{wasm.I64, wasm.I64},
	})
	w.addHelpers()
	f, spared := &function{rewriter: w}, 0
	for code := range w.source.Code() {
		body := f.rewrite(code)
		// Tuned code must not fit where plain code would not.
		if spared += f.spared; len(body)+f.spared > maxBody {
			return fmt.Errorf("a function exceeds the limit of %d bytes once it is metered", maxBody)
		}
		if len(w.code.bytes)+len(body)+spared > maxCode {
			return fmt.Errorf("the code exceeds the limit of %d bytes once it is metered", maxCode)
		}
		w.addFunc(w.callType(code.Type), body)
	}
	w.Wasm = w.encode(hostType)
	return nil
}

// number gives the guest's functions, globals and segments their new indices.
func (w *rewriter) number() {
	for _, g := range w.source.Globals {
		w.globals = append(w.globals, uint32(GuestGlobals+len(w.State)))
		if g.Mutable {
			w.State = append(w.State, g)
		}
	}
	w.flags = uint32(GuestGlobals + len(w.State))
	w.segments = make([]uint32, len(w.source.Data))
	for i, s := range w.source.Data {
		if s.Passive {
			w.passive = append(w.passive, s.Data)
			w.segments[i] = uint32(len(w.passive))
			w.State = append(w.State, decode.Global{Type: wasm.I32, Mutable: true})
		}
	}
	w.guestFuncs = uint32(funcInit + 1 + len(w.passive))
}

func (w *rewriter) addType(t wasm.FuncType) uint32 {
	encoded := new(asm).op(wasm.FuncForm).sized(t.Params).sized(t.Results).bytes
	index, ok := w.typeIndex[string(encoded)]
	if !ok {
		index = w.types.n
		w.typeIndex[string(encoded)] = index
		w.types.add().op(encoded...)
	}
	return index
}

// blockType returns the new encoding of a block's type.
func (w *rewriter) blockType(encoded int64) int64 {
	if encoded < 0 { // no index: it is void, or one result
		return encoded
	}
	guest := uint32(encoded)
	if _, ok := w.blockTypes[guest]; !ok {
		w.blockTypes[guest] = w.addType(w.source.Types[guest])
	}
	return int64(w.blockTypes[guest])
}

// callType returns the guest's type with the parameters for depth and fuel.
func (w *rewriter) callType(guest uint32) uint32 {
	index, ok := w.callTypes[guest]
	if !ok {
		t := w.source.Types[guest]
		t.Params = append(slices.Clip(t.Params), wasm.I64, wasm.I64)
		index = w.addType(t)
		w.callTypes[guest] = index
	}
	return index
}

func (w *rewriter) addFunc(typ uint32, body []byte) {
	w.funcs.add().uint(typ)
	w.code.add().sized(body)
}

func (w *rewriter) encode(hostType uint32) []byte {
	var imports, table, memory, globals, exports, elements, data vector
	imports.add().sized([]byte(engine.HostName)).sized([]byte(engine.HostName)).op(wasm.KindFunc).uint(hostType)
	table.add().op(wasm.FuncRef, 0).uint(uint32(len(w.source.Table)))
	memory.add().op(0).uint(w.source.Pages.Min + w.Reserved/wasm.PageSize)

	export := func(name string, kind byte, index uint32) { exports.add().sized([]byte(name)).op(kind).uint(index) }
	export(engine.MemoryName, wasm.KindMemory, 0)
	for i, f := range w.plan.Entries {
		export(engine.EntryPrefix+strconv.Itoa(i), wasm.KindFunc, w.guestFuncs+f)
	}
	w.Entries = len(w.plan.Entries)
	w.Globals = slices.Repeat([]wasm.Type{wasm.I64}, GuestGlobals)
	for _, g := range w.State {
		w.Globals = append(w.Globals, g.Type)
	}
	for i, t := range w.Globals {
		globals.add().op(t, 1).constant(t, 0).op(wasm.End)
		export(engine.GlobalPrefix+strconv.Itoa(i), wasm.KindGlobal, uint32(i))
	}

	// A segment for each run of slots would pass an engine's limit, so the
	// empty ones hold a function with too few parameters to match any call.
	slots := w.source.Table
	if first := slices.IndexFunc(slots, func(f int32) bool { return f >= 0 }); first >= 0 {
		segment := elements.add().op(0).i32(int32(first)).op(wasm.End).uint(uint32(len(slots) - first))
		for _, f := range slots[first:] {
			if f < 0 {
				segment.uint(funcRefill)
			} else {
				segment.uint(w.guestFuncs + uint32(f))
			}
		}
	}

	data.add().op(1).sized(nil)
	for _, segment := range w.passive {
		data.add().op(1).sized(segment)
	}

	out := append(make([]byte, 0, len(w.code.bytes)+4096), wasm.Header...)
	out = w.types.appendTo(out, wasm.SectionType)
	out = imports.appendTo(out, wasm.SectionImport)
	out = w.funcs.appendTo(out, wasm.SectionFunction)
	out = table.appendTo(out, wasm.SectionTable)
	out = memory.appendTo(out, wasm.SectionMemory)
	out = globals.appendTo(out, wasm.SectionGlobal)
	out = exports.appendTo(out, wasm.SectionExport)
	out = elements.appendTo(out, wasm.SectionElement)
	out = wasm.AppendSection(out, wasm.SectionDataCount, wasm.AppendUint(nil, data.n))
	out = w.code.appendTo(out, wasm.SectionCode)
	return data.appendTo(out, wasm.SectionData)
}
