package load

import (
	"go/ast"
	"go/token"
	"slices"
)

// dropLayered removes each statement "if layered {…}" or "if layered && … {…}",
// so that neither it nor what it mentions can affect a plain module's bytes.
func dropLayered(file *ast.File) {
	for node := range ast.Preorder(file) {
		if block, ok := node.(*ast.BlockStmt); ok {
			block.List = slices.DeleteFunc(block.List, func(s ast.Stmt) bool {
				test, ok := s.(*ast.IfStmt)
				return ok && test.Else == nil && needsLayered(test.Cond)
			})
		}
	}
}

func needsLayered(condition ast.Expr) bool {
	if both, ok := condition.(*ast.BinaryExpr); ok && both.Op == token.LAND {
		return needsLayered(both.X)
	}
	name, ok := condition.(*ast.Ident)
	return ok && name.Name == "layered"
}
