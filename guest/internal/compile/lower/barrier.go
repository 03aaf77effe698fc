package lower

import (
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/guest/internal/compile/load"
	"github.com/orrery/orrery/internal/wasm"
)

// barrier follows a write of count values at address. In a layered guest it
// tells the runtime of those that hold pointers and may lie in the base.
func (f *function) barrier(s *shape, address, count *ir.Expr) {
	if f.p.Build != load.Layered || !f.p.reactor || !s.pointers {
		return
	}
	baseEnd := ir.Load(wasm.I32Load, wasm.I32, ir.I32(f.p.global(f.p.runtime.Var("baseEnd"))), 0)
	f.If(ir.Apply(wasm.I32LtU, address, baseEnd))
	f.Call(f.p.function(f.p.runtime.Func("Wrote")).Func, address, count, ir.I32(f.p.descriptor(f.p.shapeOf(outline(s.typ)))))
	f.End()
}

// storeBarrier is barrier for a store through pointer, which is at address.
func (f *function) storeBarrier(store *ssa.Store, address *ir.Expr) {
	// The runtime's views of memory are not the true types, so it reports its own writes.
	if f.p.Build == load.Layered && !isZero(store.Val) && f.mayBeInBase(store.Addr) && packagePath(store.Parent()) != "runtime" {
		f.barrier(f.p.pointee(store.Addr.Type()), address, ir.I32(1))
	}
}

// mayBeInBase is false for static data, and for what this call has allocated.
func (f *function) mayBeInBase(pointer ssa.Value) bool {
	switch v := pointer.(type) {
	case *ssa.Alloc, *ssa.Global:
		return false
	case *ssa.FieldAddr:
		return f.mayBeInBase(v.X)
	case *ssa.IndexAddr:
		return f.shape(v.X).kind == reflect.Slice || f.mayBeInBase(v.X)
	}
	return true
}
