package load

import (
	"fmt"
	"go/ast"
)

// Limits on a source file.
const (
	MaxSource = 256 << 10 // bytes
	maxDepth  = 1000      // levels of the syntax tree
)

// checkText refuses what should not be parsed.
func checkText(report *Report) bool {
	if len(report.source) > MaxSource {
		report.Add(0, fmt.Sprintf("the source is larger than %d KiB", MaxSource>>10), "build long tables in a loop")
	}
	return len(report.list) == 0
}

// checkBounds refuses what should not be type-checked, which cannot be interrupted.
func checkBounds(file *ast.File, report *Report) bool {
	ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
		if len(stack) > maxDepth && len(report.list) == 0 {
			report.Add(node.Pos(), fmt.Sprintf("the code is nested more than %d levels deep", maxDepth), "split it into several statements or functions")
		}
		return len(report.list) == 0
	})
	return len(report.list) == 0
}
