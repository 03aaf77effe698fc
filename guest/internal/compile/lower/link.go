package lower

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/internal/wasm"
)

// The Wasm globals. The runtime numbers the first four in the same way.
const (
	stackPointer = iota
	stackMark
	unwindingTo
	offeredPanic
	closureGlobal // the closure that is being called
	globalCount
)

// Sizes of the stack. A guest's leaves it two pages in all.
const (
	reactorStack = 64 << 10
	programStack = 2 << 20
	firstHeap    = 4 << 10 // the least room for the heap at the start
)

// maxBody is the largest function that the sandbox takes.
const maxBody = 512 << 10

func (p *program) stackSize() uint32 {
	if p.reactor {
		return reactorStack
	}
	return programStack
}

func (p *program) link() []byte {
	p.analyseUnwinding()
	m := &wasm.Module{Table: []uint32{}, Exports: []wasm.Export{{Name: "memory", Kind: wasm.KindMemory}}}
	for _, f := range p.functions {
		if f.imported == nil {
			f.assemble()
		}
	}
	var roots []*ir.Func
	for _, f := range slices.Concat(p.exports, p.table) {
		roots = append(roots, f.Func)
	}
	var defined []*function
	for _, reached := range ir.Link(roots) {
		f := p.byIR[reached]
		if f.imported == nil {
			defined = append(defined, f)
			continue
		}
		f.Index = uint32(len(m.Imports))
		m.Imports = append(m.Imports, wasm.Import{Module: f.imported[1], Name: f.imported[2], Type: m.TypeIndex(f.Type())})
	}
	// The most called come first, where an index takes one byte.
	slices.SortStableFunc(defined, func(a, b *function) int { return b.Sites() - a.Sites() })
	for i, f := range defined {
		f.Index = uint32(len(m.Imports) + i)
	}
	for _, f := range defined {
		code := f.Encode(m)
		if len(code.Body) > maxBody {
			if p.position = token.NoPos; f.source != nil {
				p.at(f.source.Pos())
			}
			panic(refusal{"function " + f.Name + " compiles to more than 512 KiB", "split it, or build long tables in a loop"})
		}
		m.Funcs = append(m.Funcs, code)
	}
	for _, f := range p.table {
		m.Table = append(m.Table, f.Index)
	}
	for _, f := range p.exports {
		m.Exports = append(m.Exports, wasm.Export{Name: f.Name, Kind: wasm.KindFunc, Index: f.Index})
	}
	p.layOutMemory(m)
	return m.Encode()
}

// layOutMemory completes the static data, and puts the stack and the heap after it.
func (p *program) layOutMemory(m *wasm.Module) {
	variable := func(name string) uint32 { return p.global(p.runtime.Var(name)) }
	stackLimit, heapStart := variable("stackLimit"), variable("heapStart")
	heapTop, heapEnd := variable("heapTop"), variable("heapEnd")
	if p.reactor {
		var list []uint32
		var size uint32
		for _, r := range p.data.roots {
			list, size = append(list, r.address, p.descriptor(p.shapeOf(outline(r.shape.typ)))), size+r.shape.size
		}
		p.data.putWords(variable("rootBytes"), size)
		start := p.data.allocate(uint32(4 * len(list)))
		p.data.putWords(start, list...)
		p.data.putWords(variable("roots"), start)
		p.data.putWords(variable("rootsEnd"), start+uint32(4*len(list)))
	}
	p.writeDescriptors()

	const group, slack = 256, 8 // as in the runtime
	bottom := alignUp(p.data.size+slack, group)
	top := bottom + p.stackSize()
	m.Pages = alignUp(top+firstHeap, wasm.PageSize) / wasm.PageSize
	p.data.putWords(stackLimit, bottom)
	p.data.putWords(heapStart, top)
	p.data.putWords(heapTop, top)
	p.data.putWords(heapEnd, m.Pages*wasm.PageSize-slack)
	m.Data = p.data.segments()

	m.Globals = make([]wasm.Global, globalCount)
	for i := range m.Globals {
		m.Globals[i].Type = wasm.I32
	}
	m.Globals[stackPointer].Value, m.Globals[stackMark].Value = int64(top), int64(top)
}

func (p *program) typesOf(tuple *types.Tuple) []wasm.Type {
	var list []wasm.Type
	for v := range tuple.Variables() {
		list = append(list, p.shapeOf(v.Type()).types()...)
	}
	return list
}
