package lower

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/internal/wasm"
)

// unwinding is a function's part in defer, panic and recover. runtime/panic.go has the rest.
type unwinding struct {
	frame   *ir.Expr    // the address of its runtime.frame, if it defers calls
	offered *ir.Expr    // the panic that it may recover
	thunks  []*function // each makes one of its deferred calls
	landing []ir.Stmt   // what it runs when control unwinds into it
	targets []*function // for a stand-in, the functions that it stands for

	recovers bool // it calls recover
	forwards bool // it only passes a call on, so recover sees through it
	declines bool // it may be deferred, and must keep the panic from its callees
	guarded  bool // it may run beneath a function that recovers
	mayPanic bool
}

func (f *function) enterFrame() {
	for _, b := range f.source.Blocks {
		f.recovers = f.recovers || slices.ContainsFunc(b.Instrs, func(i ssa.Instruction) bool { return isBuiltin(i, "recover") })
	}
	if f.recovers {
		f.offered = f.Hold(ir.Global(offeredPanic))
		f.SetGlobal(offeredPanic, ir.I32(0))
	}
	if f.source.Recover != nil {
		const frameSize = 12
		f.cursor.block = f.source.Blocks[0]
		f.frame = f.temporary(frameSize)
		f.callRuntime("enterFrame", f.frame)
	}
}

func (f *function) lowerLanding() {
	if f.frame == nil {
		return
	}
	body := f.Body
	f.Body = nil
	elsewhere := f.Begin(wasm.Block)
	again := f.Begin(wasm.Loop)
	f.BrIf(elsewhere, ir.Apply(wasm.I32Ne, ir.Global(unwindingTo), f.frame))
	f.SetGlobal(stackPointer, ir.Get(f.pointer))
	f.callRuntime("land", f.frame)
	f.callRuntime("runDeferred", f.frame)
	f.BrIf(again, ir.Global(unwindingTo))
	f.End()
	b := f.source.Recover
	f.emitBlock(b)
	f.emitReturn(b.Instrs[len(b.Instrs)-1].(*ssa.Return))
	f.End()
	f.Body, f.landing = body, f.Body
}

// deferCall saves the operands of a call in a record, and makes the thunk that will use them.
func (f *function) deferCall(v *ssa.Defer) {
	c := v.Common()
	if c.IsInvoke() {
		f.checkNil(f.scalar(c.Value))
	}
	var operands []ssa.Value
	var operandTypes []types.Type
	for _, operand := range append([]ssa.Value{c.Value}, c.Args...) {
		switch operand.(type) {
		case *ssa.Builtin, *ssa.Const, *ssa.Function, *ssa.Global:
		default:
			operands, operandTypes = append(operands, operand), append(operandTypes, operand.Type())
		}
	}
	layout := f.p.record(append(operandTypes, types.Typ[types.Uint32]))
	offeredAt := layout.size - 4 // for defer recover(), which acts for the function that defers it

	frame, owner := f.frame, f.source
	if v.DeferStack != nil {
		frame = f.scalar(v.DeferStack)
	}
	for owner.Recover == nil { // the body of a loop over a function defers to the function around it
		owner = owner.Parent()
	}
	thunk := f.p.newFunction("deferred in "+f.Name, nil, nil)
	thunk.forwards = true
	f.p.function(owner).thunks = append(f.p.function(owner).thunks, thunk)

	record := f.callRuntime("pushDeferred", frame, ir.I32(f.p.tableIndex(thunk)), ir.I32(layout.size))[0]
	saved := thunk.Hold(ir.Global(closureGlobal))
	for i, operand := range operands {
		field := layout.fields[2+i]
		f.write(field.shape, ir.Offset(record, field.offset), operand)
		thunk.values[operand] = thunk.read(field.shape, ir.Offset(saved, field.offset))
	}
	if isBuiltin(v, "recover") {
		f.Store(wasm.I32Store, record, offeredAt, f.offered)
		thunk.offered = ir.Load(wasm.I32Load, wasm.I32, saved, offeredAt)
	}
	thunk.call(c)
	thunk.Return()
}

// callees returns the functions that f calls.
func (f *function) callees() []*function {
	list := slices.Clone(f.targets)
	for _, part := range [][]ir.Stmt{f.Body, f.landing} {
		for i := range part {
			if callee := part[i].Callee; callee != nil {
				list = append(list, f.p.byIR[callee])
			}
		}
	}
	for _, e := range f.exits {
		list = append(list, f.p.byIR[e.callee])
	}
	return list
}

// analyseUnwinding finds the calls that must be followed by a test for unwinding:
// those that may panic, beneath a function that may recover. Most programs have few.
func (p *program) analyseUnwinding() {
	callees, callers := map[*function][]*function{}, map[*function][]*function{}
	var panicking, recovering []*function
	for _, f := range p.byIR {
		callees[f] = f.callees()
		for _, callee := range callees[f] {
			callers[callee] = append(callers[callee], f)
		}
		if f.mayPanic {
			panicking = append(panicking, f)
		}
	}
	traverse(panicking, func(f *function) []*function {
		f.mayPanic = true
		return callers[f]
	})
	for _, owner := range p.functions {
		traverse(owner.thunks, func(f *function) []*function {
			if f.forwards {
				return callees[f]
			}
			if f.declines = true; f.recovers {
				recovering = append(recovering, owner)
			}
			return nil
		})
	}
	traverse(recovering, func(f *function) []*function {
		f.guarded = true
		return slices.Concat(callees[f], f.thunks)
	})
}

// traverse calls visit once for each function that it leads to from start.
func traverse(start []*function, visit func(*function) []*function) {
	seen := map[*function]bool{}
	for work := slices.Clone(start); len(work) > 0; {
		f := work[len(work)-1]
		if work = work[:len(work)-1]; !seen[f] {
			seen[f] = true
			work = append(work, visit(f)...)
		}
	}
}
