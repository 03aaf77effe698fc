package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/guest/internal/compile/load"
	"github.com/orrery/orrery/internal/wasm"
)

// A value is the leaves of a flat value, the address of a bulky one, or the values of a tuple in a row.
type value = []*ir.Expr

// A function is a Wasm function in the making.
type function struct {
	*ir.Func
	p        *program
	source   *ssa.Function // nil if the compiler makes it up
	imported []string      // its go:wasmimport directive
	slot     uint32        // in the table
	closure  uint32        // the address of its func value

	values    map[ssa.Value]value
	variables map[ssa.Value][]*ir.Local // pointers whose targets are kept in locals
	done      map[ssa.Instruction]bool  // those whose work another has taken over
	facts     facts
	cursor    cursor
	inlining  []*ssa.Function

	pointer   *ir.Local // to the frame
	frameSize uint32
	oversized []ir.Stmt // allocations of what is too large for the frame
	exits     []exit

	unwinding
}

// A cursor is the place in SSA that is being lowered.
type cursor struct {
	block        *ssa.BasicBlock // of the function itself, not of what is inlined
	instructions []ssa.Instruction
	index        int
	unchecked    bool // trusted code, without nil and bounds checks
}

// An exit is a call that panics. It is placed after the body, and shared.
type exit struct {
	label  *ir.Label
	callee *ir.Func
}

func directive(f *ssa.Function, name string) []string {
	if f != nil {
		if decl, ok := f.Syntax().(*ast.FuncDecl); ok {
			return load.Directive(decl, name)
		}
	}
	return nil
}

// declaration returns the declared function that f is, lies in or is an instance of.
func declaration(f *ssa.Function) *ssa.Function {
	for f.Parent() != nil {
		f = f.Parent()
	}
	if f.Origin() != nil {
		return f.Origin()
	}
	return f
}

func packagePath(f *ssa.Function) string {
	if pkg := declaration(f).Pkg; pkg != nil {
		return pkg.Pkg.Path()
	}
	return ""
}

// isUnchecked reports whether f is library code in which no program can make a
// nil or bounds check fail. The library's native tests run it with the checks.
func isUnchecked(f *ssa.Function) bool {
	switch packagePath(f) {
	case "runtime", "reflect":
		return true
	case "fmt", "encoding/json", "strconv", "unicode":
		f = declaration(f)
		if receiver := f.Signature.Recv(); receiver != nil {
			t := receiver.Type()
			if pointer, ok := t.(*types.Pointer); ok {
				t = pointer.Elem()
			}
			if t.(*types.Named).Obj().Exported() {
				return false
			}
		}
		return !token.IsExported(f.Name())
	}
	return false
}

// isWrapper reports whether SSA made f up only to call a method.
func isWrapper(f *ssa.Function) bool {
	return slices.ContainsFunc([]string{"wrapper", "thunk", "bound"}, func(prefix string) bool {
		return strings.HasPrefix(f.Synthetic, prefix)
	})
}

func (f *function) isInitialiser() bool {
	return f.source != nil && f.source.Synthetic == "package initializer"
}

func (f *function) lowerBody() {
	source := f.source
	f.p.at(source.Pos())
	f.forwards, f.cursor.unchecked = isWrapper(source), isUnchecked(source)
	f.Hot = directive(source, "orrery:inline") != nil
	f.Cold = directive(source, "go:noinline") != nil || !slices.ContainsFunc(source.Blocks, returns)
	if source.Blocks == nil {
		f.Return(f.intrinsic(source, ir.GetAll(f.Params))...)
		return
	}
	if f.p.isLeftOut(source) {
		f.Return(ir.Zeros(f.Results)...)
		return
	}
	f.p.reorder(source)
	f.bindParams(source, ir.GetAll(f.Params))
	if len(source.FreeVars) > 0 {
		closure := f.Hold(ir.Global(closureGlobal))
		for i, binding := range f.p.closureShape(source).fields[2:] {
			f.values[source.FreeVars[i]] = f.read(binding.shape, ir.Offset(closure, binding.offset))
		}
	}
	f.enterFrame()
	f.lowerBlocks()
	f.lowerLanding()
	f.values, f.variables, f.done, f.facts = nil, nil, nil, facts{}
}

func returns(b *ssa.BasicBlock) bool { return isA[*ssa.Return](b.Instrs[len(b.Instrs)-1]) }

func (f *function) bindParams(source *ssa.Function, args value) {
	for _, param := range source.Params {
		n := f.p.shapeOf(param.Type()).width()
		f.define(param, args[:n]...)
		args = args[n:]
	}
}

// define gives v its value, computed here.
func (f *function) define(v ssa.Value, leaves ...*ir.Expr) { f.values[v] = f.holdAll(leaves) }

func (f *function) holdAll(leaves value) value {
	held := make(value, len(leaves))
	for i, e := range leaves {
		held[i] = f.Hold(e)
	}
	return held
}

// value returns the value of v. Callers must not change it.
func (f *function) value(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Const:
		return f.p.constValue(v)
	case *ssa.Global:
		return value{ir.I32(f.p.global(v))}
	case *ssa.Function:
		callee := f.p.function(v)
		if callee.closure == 0 {
			callee.closure = f.p.data.allocate(4)
			f.p.data.putWords(callee.closure, f.p.tableIndex(callee))
		}
		return value{ir.I32(callee.closure)}
	}
	leaves, ok := f.values[v]
	if !ok {
		panic(fmt.Sprintf("%s has no value in %s", v.Name(), v.Parent()))
	}
	return leaves
}

func (f *function) scalar(v ssa.Value) *ir.Expr { return f.value(v)[0] }

func (f *function) valuesOf(list []ssa.Value) value {
	var all value
	for _, v := range list {
		all = append(all, f.value(v)...)
	}
	return all
}

func (f *function) shape(v ssa.Value) *shape { return f.p.shapeOf(v.Type()) }

// temporary returns the address of size bytes, not zeroed, that last until the function returns.
func (f *function) temporary(size uint32) *ir.Expr {
	if size == 0 {
		return ir.I32(emptyObject)
	}
	if limit := f.p.stackSize() / 16; size > limit || f.frameSize > 4*limit {
		l := &ir.Local{Type: wasm.I32}
		alloc := f.p.function(f.p.runtime.Func("Alloc"))
		f.oversized = append(f.oversized, ir.Stmt{Op: wasm.Call, Callee: alloc.Func, Args: value{ir.I32(size)}, Dsts: []*ir.Local{l}})
		return ir.Get(l)
	}
	f.frameSize += alignUp(size, 4)
	return ir.Offset(ir.Get(f.pointer), f.frameSize-alignUp(size, 4))
}

// panicIf calls the runtime's function of that name, which panics, when condition holds.
func (f *function) panicIf(condition *ir.Expr, name string, args ...*ir.Expr) {
	if condition.Is(0) {
		return
	}
	callee := f.p.function(f.p.runtime.Func(name)).Func
	i := slices.IndexFunc(f.exits, func(e exit) bool { return e.callee == callee })
	if i < 0 {
		i, f.exits = len(f.exits), append(f.exits, exit{&ir.Label{Results: callee.Type().Params}, callee})
	}
	// With br_if, the meter would balance its count with the exit's on the fast path too.
	f.If(condition)
	f.Br(f.exits[i].label, args...)
	f.End()
}

// assemble puts the prologue, the exits and the epilogues around the body.
func (f *function) assemble() {
	if f.frameSize == 0 && f.oversized == nil && f.exits == nil && !f.declines && !f.guarded {
		return
	}
	body := f.Body
	f.Body = make([]ir.Stmt, 0, len(body)+len(body)/8+20)
	if f.declines && !f.recovers {
		f.SetGlobal(offeredPanic, ir.I32(0))
	}
	if f.frameSize > 0 {
		f.Set(f.pointer, ir.Apply(wasm.I32Sub, ir.Global(stackPointer), ir.I32(f.frameSize)))
		f.SetGlobal(stackPointer, ir.Get(f.pointer))
		f.If(ir.Apply(wasm.I32LtS, ir.Get(f.pointer), ir.Global(stackMark)))
		f.Call(f.p.function(f.p.runtime.Func("lowerMark")).Func)
		f.End()
	}
	f.Body = append(f.Body, f.oversized...)
	var unwind *ir.Label
	if f.guarded && f.mayPanic {
		unwind = f.Begin(wasm.Block)
	}
	for _, e := range slices.Backward(f.exits) {
		f.Emit(ir.Stmt{Op: wasm.Block, Label: e.label})
	}
	f.emitAll(body, unwind)
	for _, e := range f.exits {
		f.Emit(ir.Stmt{Op: wasm.Unreachable})
		f.End()
		f.emitAll([]ir.Stmt{{Op: wasm.Call, Callee: e.callee}}, unwind) // the branch has brought the arguments
	}
	f.Emit(ir.Stmt{Op: wasm.Unreachable})
	if unwind != nil {
		f.End()
		f.emitAll(f.landing, nil)
		f.Return(ir.Zeros(f.Results)...)
	}
}

func (f *function) emitAll(list []ir.Stmt, unwind *ir.Label) {
	for _, s := range list {
		if s.Op == wasm.Return && f.frameSize > 0 {
			f.SetGlobal(stackPointer, ir.Offset(ir.Get(f.pointer), f.frameSize))
		}
		f.Emit(s)
		if unwind != nil && s.Callee != nil && f.p.byIR[s.Callee].mayPanic {
			f.BrIf(unwind, ir.Global(unwindingTo))
		}
	}
}

// lowerInstructions lowers all of a block but its last instruction.
func (f *function) lowerInstructions(b *ssa.BasicBlock) {
	list := b.Instrs
	f.planPrinting(b)
	for i, instruction := range list[:len(list)-1] {
		f.cursor.instructions, f.cursor.index = list, i
		f.p.at(instruction.Pos())
		if !f.done[instruction] {
			f.lower(instruction)
		}
	}
}

// skip marks instructions as needing no code.
func (f *function) skip(list ...ssa.Instruction) {
	if f.done == nil {
		f.done = map[ssa.Instruction]bool{}
	}
	for _, instruction := range list {
		f.done[instruction] = true
	}
}

func (f *function) lower(instruction ssa.Instruction) {
	switch v := instruction.(type) {
	case *ssa.Phi, *ssa.DebugRef:
	case *ssa.Alloc:
		f.alloc(v)
	case *ssa.Store:
		f.store(v)
	case *ssa.UnOp:
		if v.Op == token.MUL {
			f.load(v)
		} else {
			f.define(v, unary(v.Op, f.shape(v), f.scalar(v.X)))
		}
	case *ssa.BinOp:
		if !f.addStrings(v) {
			f.define(v, f.binary(v)...)
		}
	case *ssa.ChangeType:
		f.values[v] = f.value(v.X)
	case *ssa.ChangeInterface:
		f.values[v] = f.value(v.X)
	case *ssa.Convert:
		if f.isOnlyCompared(v) {
			f.values[v] = f.value(v.X)[:2]
			return
		}
		f.define(v, f.convert(f.shape(v.X), f.shape(v), f.value(v.X))...)
	case *ssa.SliceToArrayPointer:
		x, n := f.value(v.X), ir.I64(arrayLength(v.Type()))
		f.panicIf(ir.Apply(wasm.I64LtU, extend(x[1]), n), "panicConvert", x[1], n)
		f.define(v, x[0])
	case *ssa.FieldAddr:
		f.fieldAddress(v)
	case *ssa.Field:
		f.values[v] = f.field(f.shape(v.X), f.value(v.X), v.Field)
	case *ssa.IndexAddr:
		f.define(v, f.element(v.X, v.Index, f.p.pointee(v.Type())))
	case *ssa.Index:
		f.values[v] = f.read(f.shape(v), f.Hold(f.element(v.X, v.Index, f.shape(v))))
	case *ssa.Slice:
		f.slice(v)
	case *ssa.MakeSlice:
		f.define(v, f.makeSlice(f.p.elem(f.shape(v)), f.integer(v.Len), f.integer(v.Cap))...)
	case *ssa.MakeMap:
		f.values[v] = f.callRuntime("MakeMap")
	case *ssa.Lookup:
		f.lookup(v)
	case *ssa.MapUpdate:
		elem, address := f.p.elem(f.shape(v.Map)), f.mapOperation("Assign", v.Map, v.Key)[0]
		f.write(elem, address, v.Value)
		f.barrier(elem, address, ir.I32(1))
	case *ssa.Range:
		f.beginRange(v)
	case *ssa.Next:
		f.next(v)
	case *ssa.MakeInterface:
		f.makeInterface(v)
	case *ssa.TypeAssert:
		f.assert(v)
	case *ssa.MakeClosure:
		f.makeClosure(v)
	case *ssa.Call:
		if f.appendInPlace(v) || f.printInPlace(v) {
			return
		}
		f.define(v, f.keepResults(v, f.call(v.Common()))...)
	case *ssa.Extract:
		f.extract(v)
	case *ssa.Defer:
		f.deferCall(v)
	case *ssa.RunDefers:
		f.callRuntime("runDeferred", f.frame)
	default:
		panic(fmt.Sprintf("cannot lower %T in %s", v, v.Parent()))
	}
}

func (f *function) extract(v *ssa.Extract) {
	tuple, leaves := v.Tuple.Type().(*types.Tuple), f.value(v.Tuple)
	for i := range v.Index {
		leaves = leaves[f.p.shapeOf(tuple.At(i).Type()).width():]
	}
	f.values[v] = leaves[:f.shape(v).width()]
}
