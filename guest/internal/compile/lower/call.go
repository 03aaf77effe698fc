package lower

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/internal/wasm"
)

// call returns the results of c. A bulky result lies in the callee's dead frame.
func (f *function) call(c *ssa.CallCommon) value {
	if c.IsInvoke() {
		return f.Call(f.p.dispatcher(c.Value.Type(), c.Method), append(slices.Clone(f.value(c.Value)), f.valuesOf(c.Args)...)...)
	}
	switch callee := c.Value.(type) {
	case *ssa.Builtin:
		return f.builtin(callee.Name(), c.Args)
	case *ssa.Function:
		return f.callStatic(callee, f.valuesOf(c.Args))
	case *ssa.MakeClosure:
		f.SetGlobal(closureGlobal, f.scalar(callee))
		return f.Call(f.p.function(callee.Fn.(*ssa.Function)).Func, f.valuesOf(c.Args)...)
	}
	closure := f.scalar(c.Value)
	f.checkNil(closure)
	return f.callClosure(f.p.indirectCallee(c.Value.Type()), closure, f.valuesOf(c.Args))
}

func (f *function) callClosure(callee *function, closure *ir.Expr, args value) value {
	f.SetGlobal(closureGlobal, closure)
	args = append(args, ir.Load(wasm.I32Load, wasm.I32, closure, 0))
	return f.Produce(ir.Stmt{Op: wasm.CallIndirect, Callee: callee.Func, Args: args}, callee.Results)
}

// keepResults copies the bulky results of a call before anything can overwrite them.
func (f *function) keepResults(v *ssa.Call, results value) value {
	if len(*v.Referrers()) == 0 || f.isPassedOn(v) {
		return results
	}
	tuple, ok := v.Type().(*types.Tuple)
	if !ok {
		tuple = types.NewTuple(types.NewParam(0, nil, "", v.Type()))
	}
	i := 0
	for result := range tuple.Variables() {
		s := f.p.shapeOf(result.Type())
		if s.bulky {
			results[i] = f.snapshot(s, results[i])
		}
		i += s.width()
	}
	return results
}

// isPassedOn reports whether the result of v is stored or returned at once, and not used again.
func (f *function) isPassedOn(v *ssa.Call) bool {
	next := f.ahead()[0]
	if isA[*ssa.FieldAddr](next) || isA[*ssa.IndexAddr](next) {
		next = f.ahead()[1]
	}
	use, _ := soleUse[ssa.Instruction](v)
	return use == next && !f.done[next] && (isA[*ssa.Store](next) || isA[*ssa.Return](next) && f.frame == nil)
}

func (f *function) callRuntime(name string, args ...*ir.Expr) value {
	return f.callStatic(f.p.runtime.Func(name), args)
}

func (f *function) callStatic(callee *ssa.Function, args value) value {
	switch {
	case directive(callee, "orrery:intrinsic") != nil:
		return f.holdAll(f.intrinsic(callee, args))
	case f.forwards: // recover can tell who called
	case f.p.inlineCost(callee) <= maxInlineCost && len(f.inlining) < maxInlineDepth && !slices.Contains(f.inlining, callee) && callee != f.source:
		return f.inline(callee, args)
	}
	return f.Call(f.p.function(callee).Func, args...)
}

const (
	maxInlineCost  = 7 // about what a metered call costs
	maxInlineDepth = 6
	neverInline    = 1000
)

// inlineCost estimates the size of a function that is one straight line.
func (p *program) inlineCost(callee *ssa.Function) int {
	cost, ok := p.costs[callee]
	if ok {
		return cost
	}
	p.costs[callee] = neverInline // if it is recursive, or the test below fails
	if len(callee.Blocks) != 1 || len(callee.FreeVars) > 0 || p.isLeftOut(callee) || p.tuned && directive(callee, "go:noinline") != nil {
		return neverInline
	}
	for _, instruction := range callee.Blocks[0].Instrs {
		cost += p.instructionCost(instruction)
	}
	p.costs[callee] = cost
	return cost
}

func (p *program) instructionCost(instruction ssa.Instruction) int {
	switch v := instruction.(type) {
	case *ssa.Return, *ssa.ChangeType, *ssa.ChangeInterface, *ssa.Field, *ssa.FieldAddr, *ssa.Extract:
		return 0
	case *ssa.Convert:
		if isScalar(v.Type()) && isScalar(v.X.Type()) {
			return 0
		}
	case *ssa.Alloc:
		if v.Comment == "makeslice" || p.pointee(v.Type()).bulky {
			return neverInline
		}
		if !v.Heap {
			return 0
		}
	case *ssa.UnOp:
		return accessCost(v.X)
	case *ssa.Store:
		return accessCost(v.Addr)
	case *ssa.BinOp:
		if isScalar(v.X.Type()) {
			return 1
		}
	case *ssa.Call:
		if isBuiltin(v, "recover") {
			return neverInline
		}
		if isBuiltin(v, "len") || directive(v.Call.StaticCallee(), "orrery:intrinsic") != nil {
			return 1
		}
		if callee, ok := v.Call.Value.(*ssa.Function); ok {
			if cost := p.inlineCost(callee); cost <= maxInlineCost {
				return max(cost, 1)
			}
		}
		return 5
	case *ssa.Panic, *ssa.Jump, *ssa.Defer, *ssa.RunDefers, *ssa.Phi:
		return neverInline
	}
	return 3
}

func isScalar(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Info()&types.IsString == 0
	case *types.Pointer:
		return true
	}
	return false
}

// accessCost is nothing for a variable that will be kept in locals.
func accessCost(address ssa.Value) int {
	switch v := address.(type) {
	case *ssa.FieldAddr:
		return accessCost(v.X)
	case *ssa.Alloc:
		if !v.Heap {
			return 0
		}
	}
	return 1
}

func (f *function) inline(callee *ssa.Function, args value) value {
	outer, block := f.cursor, callee.Blocks[0]
	f.inlining, f.cursor.unchecked = append(f.inlining, callee), isUnchecked(callee)
	for _, instruction := range block.Instrs {
		delete(f.done, instruction) // from an earlier copy
	}
	f.p.reorder(callee)
	f.bindParams(callee, args)
	f.lowerInstructions(block)
	f.inlining, f.cursor = f.inlining[:len(f.inlining)-1], outer
	return f.valuesOf(block.Instrs[len(block.Instrs)-1].(*ssa.Return).Results)
}

// closureShape is that of a table index, the closure's own type, and its bindings.
func (p *program) closureShape(code *ssa.Function) *shape {
	var bindings []types.Type
	for _, v := range code.FreeVars {
		bindings = append(bindings, outline(v.Type()))
	}
	return p.record(bindings)
}

func (f *function) makeClosure(v *ssa.MakeClosure) {
	code := v.Fn.(*ssa.Function)
	s := f.p.closureShape(code)
	var closure *ir.Expr
	if f.p.escapes(v) {
		closure = f.callRuntime("Alloc", ir.I32(s.size))[0]
		if f.p.reactor {
			f.Store(wasm.I32Store, closure, 4, ir.I32(f.p.descriptor(s)))
		}
	} else {
		closure = f.temporary(s.size)
	}
	f.Store(wasm.I32Store, closure, 0, ir.I32(f.p.tableIndex(f.p.function(code))))
	for i, binding := range s.fields[2:] {
		f.write(binding.shape, ir.Offset(closure, binding.offset), v.Bindings[i])
	}
	f.define(v, closure)
}
