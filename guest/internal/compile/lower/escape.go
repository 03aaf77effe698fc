package lower

import (
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"
)

// escapes reports whether the memory that v points to may be reached after v's
// function returns or v is computed again. v is an allocation, a closure, a
// parameter or a free variable. Whatever is stored anywhere counts as escaping.
func (p *program) escapes(v ssa.Value) bool {
	answer, ok := p.escaping[v]
	if !ok {
		p.escaping[v] = true // recursion gets the safe answer
		var phis map[*ssa.Phi]bool
		if _, computed := v.(ssa.Instruction); !computed {
			phis = map[*ssa.Phi]bool{}
		}
		answer = p.leaks(v, phis)
		p.escaping[v] = answer
	}
	return answer
}

// leaks follows the uses of v. With phis nil, a phi is a leak: it may carry one
// iteration's memory into the next.
func (p *program) leaks(v ssa.Value, phis map[*ssa.Phi]bool) bool {
	for _, use := range *v.Referrers() {
		leaked := true
		switch use := use.(type) {
		case *ssa.UnOp, *ssa.BinOp, *ssa.Index:
			leaked = false
		case *ssa.Store:
			leaked = use.Val == v
		case *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Slice, *ssa.ChangeType, *ssa.SliceToArrayPointer:
			leaked = p.leaks(use.(ssa.Value), phis)
		case *ssa.Convert:
			kind := p.shapeOf(use.Type()).kind
			leaked = kind != reflect.String && (kind != reflect.UnsafePointer || p.leaks(use, phis))
		case *ssa.Phi:
			if phis != nil {
				seen := phis[use]
				phis[use] = true
				leaked = !seen && p.leaks(use, phis)
			}
		case *ssa.MakeClosure:
			leaked = p.leaks(use, phis) || passesTo(p, v, use.Bindings, use.Fn.(*ssa.Function).FreeVars)
		case *ssa.Call:
			leaked = p.leaksInCall(v, use, phis)
		}
		if leaked {
			return true
		}
	}
	return false
}

// passesTo reports whether v is among args in a place whose receiver escapes.
func passesTo[V ssa.Value](p *program, v ssa.Value, args []ssa.Value, receivers []V) bool {
	for i, arg := range args {
		if arg == v && p.escapes(receivers[i]) {
			return true
		}
	}
	return false
}

func (p *program) leaksInCall(v ssa.Value, call *ssa.Call, phis map[*ssa.Phi]bool) bool {
	c := call.Common()
	if builtin, ok := c.Value.(*ssa.Builtin); ok {
		switch builtin.Name() {
		case "len", "cap", "copy", "clear":
			return false
		case "append", "SliceData":
			return c.Args[0] == v && p.leaks(call, phis)
		}
		return true
	}
	if callee := c.StaticCallee(); callee != nil {
		if callee.Blocks == nil {
			return directive(callee, "go:wasmimport") == nil
		}
		return passesTo(p, v, c.Args, callee.Params)
	}
	for _, arg := range c.Args {
		if arg == v {
			return true
		}
	}
	return false // it is only called
}

// isVariable reports whether the pointer v is only loaded from and stored to, in whole or by field.
func isVariable(v ssa.Value) bool {
	for _, use := range *v.Referrers() {
		switch use := use.(type) {
		case *ssa.UnOp:
		case *ssa.Store:
			if use.Val == v {
				return false
			}
		case *ssa.FieldAddr:
			if !isVariable(use) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

// isOnlyRead reports whether nothing but the given store writes through the pointer v.
func isOnlyRead(v ssa.Value, except *ssa.Store) bool {
	for _, use := range *v.Referrers() {
		switch use := use.(type) {
		case *ssa.UnOp:
		case *ssa.FieldAddr, *ssa.IndexAddr:
			if !isOnlyRead(use.(ssa.Value), nil) {
				return false
			}
		default:
			if use != except {
				return false
			}
		}
	}
	return true
}

// soleUse returns the one instruction that uses v, if it is a T.
func soleUse[T ssa.Instruction](v ssa.Value) (T, bool) {
	var use T
	ok := false
	if uses := *v.Referrers(); len(uses) == 1 {
		use, ok = uses[0].(T)
	}
	return use, ok
}

func isBuiltin(instruction ssa.Instruction, name string) bool {
	call, ok := instruction.(ssa.CallInstruction)
	if !ok {
		return false
	}
	builtin, ok := call.Common().Value.(*ssa.Builtin)
	return ok && builtin.Name() == name
}

// arrayLength takes an array type or a pointer to one.
func arrayLength(t types.Type) int64 { return arrayOf(t).Len() }

func arrayOf(t types.Type) *types.Array {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return t.Underlying().(*types.Array)
}

func isA[T ssa.Instruction](instruction ssa.Instruction) bool {
	_, ok := instruction.(T)
	return ok
}
