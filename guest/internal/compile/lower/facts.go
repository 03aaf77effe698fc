package lower

import (
	"go/token"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/internal/wasm"
)

// facts says, for each thing that makes a check needless, in which blocks it was
// established. It holds in all that they dominate.
type facts map[fact][]*ssa.BasicBlock

// A fact is that a local is not nil, or that it is below a length.
type fact struct{ local, length *ir.Local }

func (f *function) learn(known fact) {
	if f.facts == nil {
		f.facts = facts{}
	}
	f.facts[known] = append(f.facts[known], f.cursor.block)
}

func (f *function) knows(wanted fact) bool {
	return wanted.local != nil && slices.ContainsFunc(f.facts[wanted], func(b *ssa.BasicBlock) bool {
		return b == f.cursor.block || b.Dominates(f.cursor.block)
	})
}

// learnFromBranch notes what the test that leads to b shows.
func (f *function) learnFromBranch(b *ssa.BasicBlock) {
	if len(b.Preds) != 1 {
		return
	}
	from := b.Preds[0]
	branch, ok := from.Instrs[len(from.Instrs)-1].(*ssa.If)
	if !ok {
		return
	}
	test, ok := branch.Cond.(*ssa.BinOp)
	if !ok {
		return
	}
	taken := from.Succs[0] == b
	switch kind := f.shape(test.X).kind; {
	case kind == reflect.Pointer && isZero(test.Y) && taken == (test.Op == token.NEQ):
		f.learn(fact{local: f.scalar(test.X).Local})
	case kind == reflect.Int && (test.Op == token.LSS && taken || test.Op == token.GEQ && !taken):
		if y := f.scalar(test.Y); y.Op == wasm.I64ExtendI32U && y.Args[0].Local != nil && isAtLeast(test.X, 0, nil) {
			f.learn(fact{f.scalar(test.X).Local, y.Args[0].Local})
		}
	}
}

// isAtLeast reports whether the int v is a counter that is never below least. It
// cannot overflow, as it starts small and takes small steps. assumed holds the
// bounds of the phis that are being proved.
func isAtLeast(v ssa.Value, least int64, assumed map[*ssa.Phi]int64) bool {
	const small, maxPhis = 1 << 10, 4
	switch v := v.(type) {
	case *ssa.Const:
		return v.Int64() >= least && v.Int64() < small
	case *ssa.BinOp:
		step, ok := v.Y.(*ssa.Const)
		return ok && v.Op == token.ADD && isAtLeast(step, 0, nil) && isAtLeast(v.X, least-step.Int64(), assumed)
	case *ssa.Phi:
		if bound, ok := assumed[v]; ok || len(assumed) == maxPhis {
			return ok && bound >= least
		}
		if assumed == nil {
			assumed = map[*ssa.Phi]int64{}
		}
		assumed[v] = least
		return !slices.ContainsFunc(v.Edges, func(edge ssa.Value) bool { return !isAtLeast(edge, least, assumed) })
	}
	return false
}

func isZero(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	return ok && c.Value == nil
}

// pointerTo returns the value of the pointer v, having checked that it is not nil.
func (f *function) pointerTo(v ssa.Value) *ir.Expr {
	address := f.scalar(v)
	if f.cursor.unchecked {
		return address
	}
	switch v.(type) {
	case *ssa.Alloc, *ssa.FieldAddr, *ssa.IndexAddr:
		f.learn(fact{local: address.Local})
	case *ssa.FreeVar:
		if isWrapper(v.Parent()) { // others are addresses of variables
			f.checkNil(address)
		}
	default:
		f.checkNil(address)
	}
	return address
}

func (f *function) checkNil(address *ir.Expr) {
	known := fact{local: address.Local}
	if f.cursor.unchecked || address.Op == wasm.I32Add || f.knows(known) {
		return
	}
	f.panicIf(ir.Not(address), "panicNil")
	f.learn(known)
}
