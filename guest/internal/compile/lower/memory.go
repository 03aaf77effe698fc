package lower

import (
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/internal/wasm"
)

const (
	maxUnrolled = 48  // bytes that are copied or zeroed without a bulk instruction
	maxPromoted = 512 // bytes of a variable that may move from the heap to the frame
	lookAhead   = 64  // instructions
)

// alloc puts a variable in locals, in the frame, in static data or on the heap.
func (f *function) alloc(v *ssa.Alloc) {
	delete(f.variables, v)
	if v.Comment == "makeslice" && !f.isSmallMake(v) || f.isAppended(v) {
		return // the slice or the append does the work
	}
	s := f.p.pointee(v.Type())
	if f.buildInPlace(v) {
		return
	}
	first := f.firstStore(v)
	switch {
	case !s.bulky && isVariable(v):
		f.setVariable(v, ir.NewLocals(s.types()))
		if first == nil {
			f.Assign(f.variables[v], f.p.zeroValue(s))
		}
	case first != nil && isParameter(first.Val) && s.bulky && isOnlyRead(v, first):
		f.values[v] = f.value(first.Val)
		f.skip(first)
	case s.size == 0:
		f.define(v, ir.I32(emptyObject))
	case v.Heap && f.isInitialiser() && v.Comment != "makeslice" && f.p.escapes(v):
		f.define(v, ir.I32(f.p.data.variable(s)))
	case v.Heap && (s.size > maxPromoted || f.p.escapes(v)):
		f.values[v] = f.callRuntime("Alloc", ir.I32(s.size))
		f.learn(fact{local: f.scalar(v).Local})
	default:
		f.define(v, f.temporary(s.size))
		if first == nil || isLiteral(f.ahead()[0]) {
			f.zero(f.scalar(v), s.size)
		}
	}
}

func (f *function) setVariable(v ssa.Value, locals []*ir.Local) {
	if f.variables == nil {
		f.variables = map[ssa.Value][]*ir.Local{}
	}
	f.variables[v] = locals
}

func isParameter(v ssa.Value) bool {
	_, ok := v.(*ssa.Parameter)
	return ok
}

func isLiteral(instruction ssa.Instruction) bool {
	v, ok := instruction.(*ssa.Alloc)
	return ok && !v.Heap && v.Comment == "complit"
}

// ahead returns some of the instructions that follow in this block.
func (f *function) ahead() []ssa.Instruction {
	rest := f.cursor.instructions[f.cursor.index+1:]
	return rest[:min(len(rest), lookAhead)]
}

// firstStore returns the store that sets all of v before anything can read it, or nil.
func (f *function) firstStore(v *ssa.Alloc) *ssa.Store {
	for i, instruction := range f.ahead() {
		if slices.Contains(*v.Referrers(), instruction) {
			// After a recovery, results are read as they stand.
			if store, ok := instruction.(*ssa.Store); ok && store.Val != v && (i == 0 || v.Parent().Recover == nil) {
				return store
			}
			break
		}
	}
	return nil
}

// buildInPlace lets a composite literal be built where it is going, if that is
// zeroed memory which nothing else can see yet. SSA builds a copy first.
func (f *function) buildInPlace(v *ssa.Alloc) bool {
	if !isLiteral(v) {
		return false
	}
	var load *ssa.UnOp
	for _, use := range *v.Referrers() {
		switch use := use.(type) {
		case *ssa.UnOp:
			load = use
		case *ssa.Store:
			return false
		}
	}
	if load == nil {
		return false
	}
	store, ok := soleUse[*ssa.Store](load)
	if !ok || !f.isFresh(store) {
		return false
	}
	f.values[v] = f.value(store.Addr)
	f.skip(load, store)
	return true
}

// isFresh reports whether store, of the literal that starts here, is the first use of new memory.
func (f *function) isFresh(store *ssa.Store) bool {
	if _, ok := store.Addr.(*ssa.Global); ok {
		return f.isInitialiser() && len(f.inlining) == 0
	}
	if _, ok := f.variables[store.Addr]; ok || f.cursor.index == 0 {
		return false
	}
	previous := f.cursor.instructions[f.cursor.index-1]
	if v, ok := previous.(ssa.Value); !ok || v != store.Addr || f.done[previous] {
		return false
	}
	switch target := previous.(type) {
	case *ssa.Alloc:
		return f.firstStore(target) == store
	case *ssa.FieldAddr: // of an outer literal, which gives both the same position
		return target.Pos() == store.Pos()
	case *ssa.IndexAddr:
		return !target.Pos().IsValid()
	}
	return false
}

func (f *function) fieldAddress(v *ssa.FieldAddr) {
	field := f.p.pointee(v.X.Type()).fields[v.Field]
	if locals, ok := f.variables[v.X]; ok {
		f.setVariable(v, locals[field.first:][:field.width()])
		return
	}
	delete(f.variables, v)
	f.define(v, ir.Offset(f.pointerTo(v.X), field.offset))
}

func (f *function) field(s *shape, x value, index int) value {
	field := s.fields[index]
	if s.bulky {
		return f.read(field.shape, f.Hold(ir.Offset(x[0], field.offset)))
	}
	return x[field.first:][:field.width()]
}

func (f *function) load(v *ssa.UnOp) {
	if locals, ok := f.variables[v.X]; ok {
		f.values[v] = make(value, len(locals))
		for i, l := range locals {
			f.values[v][i] = ir.Get(f.Var(ir.Get(l)))
		}
		return
	}
	s, address := f.shape(v), f.pointerTo(v.X)
	if s.bulky && !f.isUsedAtOnce(v) {
		address = f.snapshot(s, address)
	}
	f.values[v] = f.read(s, address)
}

// isUsedAtOnce reports whether all uses of a bulky load copy from it before memory can change.
func (f *function) isUsedAtOnce(v *ssa.UnOp) bool {
	uses := *v.Referrers()
	left := len(uses)
	source, ok := v.X.(*ssa.Alloc)
	private := ok && !source.Heap // no callee can write it
	for _, instruction := range f.ahead() {
		if left == 0 {
			break
		}
		used, writes := slices.Contains(uses, instruction), false
		switch use := instruction.(type) {
		case *ssa.Store, *ssa.MapUpdate, *ssa.RunDefers, *ssa.Defer:
			writes = true
		case *ssa.Call:
			if used && !private {
				return false
			}
			writes = !private
		case *ssa.MakeInterface, *ssa.BinOp, *ssa.Return, *ssa.Lookup:
		default:
			if result, ok := use.(ssa.Value); used && (!ok || f.shape(result).bulky) {
				return false
			}
		}
		if used {
			left--
		}
		if writes {
			break
		}
	}
	return left == 0
}

// snapshot copies a bulky value to memory of its own.
func (f *function) snapshot(s *shape, from *ir.Expr) *ir.Expr {
	to := f.temporary(s.size)
	f.copyValue(s, to, from)
	return to
}

// read returns the value at address. If it is bulky, that memory must not change while it is in use.
func (f *function) read(s *shape, address *ir.Expr) value {
	if s.bulky {
		return value{address}
	}
	v := make(value, len(s.leaves))
	for i, l := range s.leaves {
		v[i] = f.Hold(ir.Load(l.load, l.typ, address, l.offset))
	}
	return v
}

func (f *function) store(v *ssa.Store) {
	if locals, ok := f.variables[v.Addr]; ok {
		for i, leaf := range f.value(v.Val) {
			f.Set(locals[i], leaf)
		}
		return
	}
	s, address := f.p.pointee(v.Addr.Type()), f.pointerTo(v.Addr)
	if address.IsConst() && f.isStatic(v) && !s.bulky {
		if image, ok := staticBytes(s, f.value(v.Val)); ok {
			f.p.data.put(uint32(address.Imm), image)
			return
		}
	}
	f.write(s, address, v.Val)
	f.storeBarrier(v, address)
}

// isStatic reports whether a store may be done at compile time. An initialiser
// writes each place once, before anything reads it; so does a constructor like errors.New.
func (f *function) isStatic(store *ssa.Store) bool {
	if !f.isInitialiser() || len(f.inlining) == 0 {
		return f.isInitialiser()
	}
	for _, instruction := range f.cursor.instructions {
		switch instruction := instruction.(type) {
		case *ssa.Alloc, *ssa.MakeInterface, *ssa.Return:
		case *ssa.FieldAddr:
			if _, ok := instruction.X.(*ssa.Alloc); !ok || store.Addr != instruction {
				return false
			}
		default:
			if _, ok := store.Addr.(*ssa.FieldAddr); !ok || instruction != store {
				return false
			}
		}
	}
	return true
}

func (f *function) write(s *shape, address *ir.Expr, v ssa.Value) {
	if s.bulky && isZero(v) {
		f.zero(address, s.size)
	} else {
		f.writeValue(s, address, f.value(v))
	}
}

func (f *function) writeValue(s *shape, address *ir.Expr, v value) {
	if s.bulky {
		f.copyValue(s, address, v[0])
		return
	}
	for i, l := range s.leaves {
		f.Store(l.store, address, l.offset, v[i])
	}
}

// spill returns the address of v, putting it in scratch memory if it is flat.
func (f *function) spill(s *shape, v value, scratch uint32) *ir.Expr {
	if s.bulky {
		return v[0]
	}
	if image, ok := staticBytes(s, v); ok {
		return ir.I32(f.p.data.constant(string(image)))
	}
	for i, l := range s.leaves {
		f.Store(l.store, ir.I32(0), scratch+l.offset, v[i])
	}
	return ir.I32(scratch)
}

// pieces splits size bytes into words, or returns nil if a bulk instruction is better.
func pieces(size uint32) []leaf {
	if size > maxUnrolled || size%4 != 0 {
		return nil
	}
	var list []leaf
	for offset := uint32(0); offset+8 <= size; offset += 8 {
		list = append(list, doubleWord.at(offset))
	}
	if size%8 != 0 {
		list = append(list, word.at(size-4))
	}
	return list
}

func (f *function) copyValue(s *shape, to, from *ir.Expr) {
	list := pieces(s.size)
	if list == nil || s.kind == reflect.Array { // arrays can overlap in part
		f.move(to, from, ir.I32(s.size))
		return
	}
	for _, l := range list {
		f.Store(l.store, to, l.offset, ir.Load(l.load, l.typ, from, l.offset))
	}
}

func (f *function) zero(address *ir.Expr, size uint32) {
	list := pieces(size)
	if list == nil {
		f.fill(address, ir.I32(size))
	}
	for _, l := range list {
		f.Store(l.store, address, l.offset, ir.Const(l.typ, 0))
	}
}

func (f *function) move(to, from, size *ir.Expr) {
	f.Emit(ir.Stmt{Op: wasm.Misc, Imm: wasm.MemoryCopy, Args: value{to, from, size}})
}

func (f *function) fill(address, size *ir.Expr) {
	f.Emit(ir.Stmt{Op: wasm.Misc, Imm: wasm.MemoryFill, Args: value{address, ir.I32(0), size}})
}
