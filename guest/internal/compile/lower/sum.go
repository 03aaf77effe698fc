package lower

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A sum of strings is built at its last addition, so each part is copied once. That is
// done only for the user's code, since a string of the library's may be a view that changes.

// asSum returns v if it is such an addition.
func (p *program) asSum(v any) *ssa.BinOp {
	sum, ok := v.(*ssa.BinOp)
	if !ok || !p.tuned || sum.Op != token.ADD || packagePath(sum.Parent()) != "main" {
		return nil
	}
	if basic, ok := sum.Type().Underlying().(*types.Basic); !ok || basic.Info()&types.IsString == 0 {
		return nil
	}
	return sum
}

// isPartial reports whether a sum is used only as the left side of the next.
func (p *program) isPartial(sum *ssa.BinOp) bool {
	next, ok := soleUse[*ssa.BinOp](sum)
	return ok && p.asSum(next) != nil && next.X == sum && next.Block() == sum.Block()
}

// addStrings lowers v, and reports whether it has.
func (f *function) addStrings(v *ssa.BinOp) bool {
	if f.p.asSum(v) == nil {
		return false
	}
	if f.p.isPartial(v) {
		return true
	}
	first, rest := v.X, []ssa.Value{v.Y}
	for sum := f.p.asSum(first); sum != nil && f.p.isPartial(sum); sum = f.p.asSum(first) {
		first, rest = sum.X, append(rest, sum.Y)
	}
	slices.Reverse(rest)
	switch head := pieceOf(first); {
	case head.operand == nil:
		pieces := []piece{head}
		for _, part := range rest {
			pieces = append(pieces, pieceOf(part))
		}
		f.values[v] = f.buildText(pieces)
	case len(rest) > 1:
		start := f.callRuntime("beginSum", f.value(first)...)
		for _, part := range rest {
			f.put(pieceOf(part))
		}
		f.define(v, f.callRuntime("endSum", slices.Concat(f.value(first), start)...)...)
	default:
		return false
	}
	return true
}

func pieceOf(v ssa.Value) piece {
	if c, ok := v.(*ssa.Const); ok && c.Value != nil && c.Value.Kind() == constant.String {
		return piece{text: constant.StringVal(c.Value)}
	}
	return piece{operand: v}
}
