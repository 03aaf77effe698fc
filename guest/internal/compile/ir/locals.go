package ir

import (
	"cmp"
	"slices"

	"github.com/orrery/orrery/internal/wasm"
)

// A slot is a Wasm local, shared by Locals whose lifetimes do not overlap.
type slot struct {
	typ    wasm.Type
	until  int
	locals []*Local
}

// allocate gives each local in code an index, and returns the types of those
// that are not parameters. Fewer locals make smaller code, frames and fuel.
func allocate(f *Func, code []instruction) []wasm.Type {
	locals := lifetimes(f, code)
	var slots []*slot
	for _, l := range locals {
		i := slices.IndexFunc(slots, func(s *slot) bool { return s.typ == l.Type && s.until < l.first })
		if i < 0 {
			i, slots = len(slots), append(slots, &slot{typ: l.Type})
		}
		slots[i].until, slots[i].locals = l.last, append(slots[i].locals, l)
	}
	slices.SortStableFunc(slots[len(f.Params):], func(a, b *slot) int { return cmp.Compare(b.typ, a.typ) })
	var types []wasm.Type
	for i, s := range slots {
		types = append(types, s.typ)
		for _, l := range s.locals {
			l.index = uint32(i)
		}
	}
	return types[len(f.Params):]
}

// lifetimes returns the locals in order of first use, parameters first. A local
// that is older than a loop which uses it lives to the end of that loop.
func lifetimes(f *Func, code []instruction) []*Local {
	ends := make([]int, len(code))
	var open []int
	for i, in := range code {
		switch in.op {
		case wasm.Block, wasm.Loop, wasm.If:
			open = append(open, i)
		case wasm.End:
			ends[open[len(open)-1]], open = i, open[:len(open)-1]
		}
	}
	locals := slices.Clone(f.Params)
	for _, p := range locals {
		p.first, p.last = -1, -1
	}
	var loops []int
	for i, in := range code {
		for len(loops) > 0 && ends[loops[len(loops)-1]] < i {
			loops = loops[:len(loops)-1]
		}
		if in.op == wasm.Loop {
			loops = append(loops, i)
		}
		l := in.local
		if l == nil {
			continue
		}
		if l.first == 0 { // no function begins with a local that is not a parameter
			l.first, locals = i, append(locals, l)
		}
		l.last = max(l.last, i)
		if j := slices.IndexFunc(loops, func(start int) bool { return start > l.first }); j >= 0 {
			l.last = max(l.last, ends[loops[j]])
		}
	}
	return locals
}
