package load

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

// countArrayRanges turns a range over the indices of an array into one over its
// length. Go does not evaluate such an array, as in range *p, and SSA would.
func countArrayRanges(file *ast.File, info *types.Info) {
	for node := range ast.Preorder(file) {
		loop, ok := node.(*ast.RangeStmt)
		if !ok {
			continue
		}
		if value, ok := loop.Value.(*ast.Ident); loop.Value != nil && (!ok || value.Name != "_") {
			continue
		}
		t := info.TypeOf(loop.X).Underlying()
		if pointer, ok := t.(*types.Pointer); ok {
			t = pointer.Elem().Underlying()
		}
		if array, ok := t.(*types.Array); ok && !hasCall(loop.X, info) {
			loop.X, loop.Value = &ast.BasicLit{ValuePos: loop.X.Pos(), Kind: token.INT}, nil
			info.Types[loop.X] = types.TypeAndValue{Type: types.Typ[types.Int], Value: constant.MakeInt64(array.Len())}
		}
	}
}

func hasCall(e ast.Expr, info *types.Info) bool {
	for node := range ast.Preorder(e) {
		if call, ok := node.(*ast.CallExpr); ok && !info.Types[call.Fun].IsType() && info.Types[call].Value == nil {
			return true
		}
	}
	return false
}
