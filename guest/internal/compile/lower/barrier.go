package lower

import (
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/internal/wasm"
)

// hasBarrier reports whether the runtime is told of writes. Version 1 told only a layered one.
func (p *program) hasBarrier() bool { return p.reactor && (p.Build.Layered || p.tuned) }

// barrier follows a write of count values at address. It tells the runtime of
// those that hold pointers and may lie in memory that is older than this call.
func (f *function) barrier(s *shape, address, count *ir.Expr) {
	if !f.p.hasBarrier() || !s.pointers {
		return
	}
	limit := "watched"
	if !f.p.tuned {
		limit = "baseEnd"
	}
	f.If(ir.Apply(wasm.I32LtU, address, f.runtimeWord(limit)))
	f.Call(f.p.function(f.p.runtime.Func("Wrote")).Func, address, count, ir.I32(f.p.descriptor(f.p.shapeOf(outline(s.typ)))))
	f.End()
}

// runtimeWord reads a 32-bit variable of the runtime.
func (f *function) runtimeWord(name string) *ir.Expr {
	return ir.Load(wasm.I32Load, wasm.I32, ir.I32(f.p.global(f.p.runtime.Var(name))), 0)
}

// storeBarrier is barrier for a store through pointer, which is at address.
func (f *function) storeBarrier(store *ssa.Store, address *ir.Expr) {
	_, constant := store.Val.(*ssa.Const)
	switch {
	case !f.p.hasBarrier() || isZero(store.Val) || f.p.tuned && (constant || f.isInitialiser()):
	case packagePath(store.Parent()) == "runtime": // its views of memory are not the true types, so it reports its own writes
	case f.mayBeOld(store.Addr):
		f.barrier(f.p.pointee(store.Addr.Type()), address, ir.I32(1))
	}
}

// transient lists the library's types whose values hold pointers only during the call that wrote them.
var transient = []string{"fmt.printer", "fmt.cursor", "encoding/json.encoder", "encoding/json.decoder", "encoding/json.scanner"}

// mayBeOld is false for what this call has allocated. Version 1 did not watch static data.
func (f *function) mayBeOld(pointer ssa.Value) bool {
	switch v := pointer.(type) {
	case *ssa.Alloc:
		return false
	case *ssa.Global:
		return f.p.tuned
	case *ssa.FieldAddr:
		if named, ok := f.p.pointee(v.X.Type()).typ.(*types.Named); ok && f.p.tuned && slices.Contains(transient, named.Obj().Pkg().Path()+"."+named.Obj().Name()) {
			return false
		}
		return f.mayBeOld(v.X)
	case *ssa.IndexAddr:
		return f.shape(v.X).kind == reflect.Slice || f.mayBeOld(v.X)
	}
	return true
}
