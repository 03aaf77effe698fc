package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// Go leaves open whether a statement reads its variables before or after it makes
// its calls. SSA reads them first and the Go compiler last, and real programs lean
// on that, as in
//
//	return v, json.Unmarshal(data, &v)
//	nodes[i].left = insert(key) // which appends to nodes
//
// So reads are moved down to the call that needs them, or past the statement's last.

// reorder does so for a function, once.
func (p *program) reorder(f *ssa.Function) {
	if f.Syntax() == nil || p.reordered[f] {
		return
	}
	p.reordered[f] = true
	units := evaluationUnits(f.Syntax())
	for _, b := range f.Blocks {
		first, lastCall := map[int]int{}, map[int]int{}
		for i, instruction := range b.Instrs {
			unit, ok := slices.BinarySearchFunc(units, instruction.Pos(), comparePosition)
			if !ok {
				continue
			}
			if _, ok := first[unit]; !ok {
				first[unit] = i
			}
			if _, ok := instruction.(*ssa.Call); ok && !isBuiltin(instruction, "len") {
				lastCall[unit] = i
			}
		}
		for unit, last := range lastCall { // they do not overlap
			if list := b.Instrs[first[unit] : last+1]; readsBeforeCall(list) {
				delayReads(list)
			}
		}
	}
}

func comparePosition(unit ast.Node, pos token.Pos) int {
	switch {
	case unit.End() <= pos:
		return -1
	case unit.Pos() > pos:
		return 1
	}
	return 0
}

// evaluationUnits returns the simple statements of a function, and the expressions that stand alone, in order.
func evaluationUnits(function ast.Node) []ast.Node {
	var units []ast.Node
	ast.Inspect(function, func(node ast.Node) bool {
		switch node.(type) {
		case ast.Expr, *ast.AssignStmt, *ast.IncDecStmt, *ast.ReturnStmt, *ast.ValueSpec:
			if node != function {
				units = append(units, node)
				return false
			}
		}
		return true
	})
	return units
}

// readsBeforeCall reports whether any read might have to move.
func readsBeforeCall(list []ssa.Instruction) bool {
	return slices.ContainsFunc(list, isA[*ssa.UnOp]) || slices.ContainsFunc(list, isA[*ssa.Lookup])
}

// delayReads reorders the instructions of one unit, of which the last is a call.
func delayReads(list []ssa.Instruction) {
	original := slices.Clone(list)
	pending := map[ssa.Instruction]int{}
	stores := map[ssa.Value][]ssa.Instruction{} // into each literal
	var due []int
	var require, requireOperands func(ssa.Instruction)
	require = func(instruction ssa.Instruction) {
		if i, ok := pending[instruction]; ok {
			delete(pending, instruction)
			due = append(due, i)
			requireOperands(instruction)
		}
	}
	requireOperands = func(instruction ssa.Instruction) {
		for _, operand := range instruction.Operands(nil) {
			if source, ok := (*operand).(ssa.Instruction); ok {
				require(source)
				filling := stores[*operand]
				delete(stores, *operand)
				for _, store := range filling {
					require(store)
				}
			}
		}
	}
	list = list[:0]
	flush := func() {
		slices.Sort(due)
		for _, i := range due {
			list = append(list, original[i])
		}
		due = due[:0]
	}
	for i, instruction := range original {
		if !canWait(instruction) {
			requireOperands(instruction)
			due = append(due, i)
			flush()
			continue
		}
		pending[instruction] = i
		if store, ok := instruction.(*ssa.Store); ok {
			stores[literalOf(store.Addr)] = append(stores[literalOf(store.Addr)], store)
		}
	}
	for _, i := range pending {
		due = append(due, i)
	}
	flush()
}

// literalOf returns the composite literal or list of arguments that address lies in, or nil.
func literalOf(address ssa.Value) ssa.Value {
	switch v := address.(type) {
	case *ssa.FieldAddr:
		return literalOf(v.X)
	case *ssa.IndexAddr:
		return literalOf(v.X)
	case *ssa.Alloc:
		if v.Comment == "complit" || v.Comment == "slicelit" || v.Comment == "varargs" {
			return v
		}
	}
	return nil
}

// canWait reports whether the Go compiler leaves an operation until after the calls beside it.
func canWait(instruction ssa.Instruction) bool {
	if v, ok := instruction.(ssa.Value); ok {
		// SSA converts a call's arguments only after it has computed them all.
		if conversion, ok := soleUse[*ssa.MakeInterface](v); ok && !canWait(conversion) {
			return false
		}
	}
	switch v := instruction.(type) {
	case *ssa.Alloc, *ssa.BinOp, *ssa.FieldAddr, *ssa.Field, *ssa.IndexAddr, *ssa.Index,
		*ssa.Lookup, *ssa.ChangeType, *ssa.ChangeInterface:
		return true
	case *ssa.UnOp:
		return len(*v.Referrers()) > 0 // or it is the nil check of &*p
	case *ssa.Store:
		return literalOf(v.Addr) != nil
	case *ssa.Slice:
		return literalOf(v.X) != nil
	case *ssa.Convert:
		_, toSlice := v.Type().Underlying().(*types.Slice)
		return !toSlice
	case *ssa.MakeInterface:
		// What it converts from memory it copies at once, unless that is a variable outside the frame.
		load, ok := v.X.(*ssa.UnOp)
		if ok && load.Op == token.MUL {
			_, local := load.X.(*ssa.Alloc)
			ok = !local
		}
		return ok || fitsRegisters(v.X.Type())
	}
	return false
}

func fitsRegisters(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		return u.NumFields() == 1 && fitsRegisters(u.Field(0).Type())
	case *types.Array:
		return u.Len() == 1 && fitsRegisters(u.Elem())
	case *types.Basic:
		return u.Kind() != types.Bool && u.Kind() != types.Int8 && u.Kind() != types.Uint8
	case *types.Slice:
		return true
	}
	return false
}
