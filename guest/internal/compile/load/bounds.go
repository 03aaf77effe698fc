package load

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
)

// Type checking and building SSA cannot be interrupted, and a few lines can make
// either take for ever. These checks refuse the known ways with a position and a
// cause. The limits of the caller's process stop the others.
const (
	MaxSource    = 256 << 10 // bytes
	maxDepth     = 1000      // levels of the syntax tree
	maxExpansion = 16 << 20  // bytes of a constant or alias, written out in full
	maxInstances = 20_000    // of generic functions
)

// checkText refuses what should not be parsed.
func checkText(report *Report) bool {
	if len(report.source) > MaxSource {
		report.Add(0, fmt.Sprintf("the source is larger than %d KiB", MaxSource>>10), "build long tables in a loop")
	} else if bytes.ContainsRune(report.source, '\r') && !bytes.ContainsRune(report.source, '\n') {
		report.Add(0, "the lines end in carriage returns alone", "save the file with LF or CRLF line endings")
	}
	return len(report.list) == 0
}

// checkBounds refuses what should not be type-checked.
func checkBounds(file *ast.File, report *Report) bool {
	ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
		if len(stack) > maxDepth && len(report.list) == 0 {
			report.Add(node.Pos(), fmt.Sprintf("the code is nested more than %d levels deep", maxDepth), "split it into several statements or functions")
		}
		return len(report.list) == 0
	})
	if len(report.list) == 0 {
		checkExpansion(file, report)
	}
	return len(report.list) == 0
}

// checkExpansion refuses constants and aliases that are built from each other
// until they are huge. It ignores scopes, and so may overestimate.
func checkExpansion(file *ast.File, report *Report) {
	var names []*ast.Ident
	definitions := map[string][]ast.Expr{}
	define := func(name *ast.Ident, e ast.Expr) {
		names, definitions[name.Name] = append(names, name), append(definitions[name.Name], e)
	}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.TypeSpec); ok && spec.Assign.IsValid() {
			define(spec.Name, spec.Type)
		}
		if decl, ok := node.(*ast.GenDecl); ok && decl.Tok == token.CONST {
			for _, spec := range decl.Specs {
				spec := spec.(*ast.ValueSpec)
				for i := range min(len(spec.Names), len(spec.Values)) {
					define(spec.Names[i], spec.Values[i])
				}
			}
		}
	}
	sizes := map[string]int{}
	var sizeOfName func(string) int
	var sizeOf func(ast.Node) int
	sizeOfName = func(name string) int {
		if _, ok := sizes[name]; !ok {
			sizes[name] = 0 // a cycle is for go/types to report
			for _, e := range definitions[name] {
				sizes[name] = max(sizes[name], sizeOf(e))
			}
		}
		return sizes[name]
	}
	sizeOf = func(root ast.Node) (size int) {
		ast.Inspect(root, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.Ident:
				size += sizeOfName(node.Name)
			case *ast.BasicLit:
				if node.Kind == token.STRING { // go/types bounds numbers
					size += len(node.Value)
				}
			case *ast.Field:
				size += max(len(node.Names), 1) * (fieldBytes + sizeOf(node.Type))
				return false
			case *ast.MapType, *ast.IndexListExpr:
				size += fieldBytes
			}
			return true
		})
		return min(size, maxExpansion)
	}
	for _, name := range names {
		if sizeOfName(name.Name) == maxExpansion {
			report.Add(name.Pos(), name.Name+" is too large once what it names is written out", "use a variable for a constant, or a defined type for an alias")
			return
		}
	}
}

// fieldBytes is what a part of a type counts for.
const fieldBytes = 256

// checkInstances refuses generic functions that instantiate each other in ever
// more ways. go/types refuses only those that would never end.
func checkInstances(file *ast.File, info *types.Info, report *Report) {
	declarations := map[types.Object]*ast.FuncDecl{}
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok {
			declarations[info.Defs[f.Name]] = f
		}
	}
	counts := map[*ast.FuncDecl]int{}
	var count func(*ast.FuncDecl) int
	count = func(f *ast.FuncDecl) int {
		if _, ok := counts[f]; ok {
			return counts[f]
		}
		counts[f] = 0
		total, seen := 1, map[string]bool{}
		for node := range ast.Preorder(f) {
			name, _ := node.(*ast.Ident)
			instance, ok := info.Instances[name]
			if callee := declarations[info.Uses[name]]; ok && callee != nil && buildsOnParameters(instance.TypeArgs) {
				key := name.Name
				for argument := range instance.TypeArgs.Types() {
					key += " " + argument.String()
				}
				if !seen[key] {
					seen[key], total = true, min(total+count(callee), maxInstances)
				}
			}
		}
		counts[f] = total
		return total
	}
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && count(f) == maxInstances {
			report.Add(f.Name.Pos(), "the generic code in "+f.Name.Name+" has too many instances", "pass type parameters on unchanged, or use an interface")
			return
		}
	}
}

// buildsOnParameters reports whether some argument may be a new type for each instance of the caller.
func buildsOnParameters(arguments *types.TypeList) bool {
	for argument := range arguments.Types() {
		switch t := types.Unalias(argument).(type) {
		case *types.Basic, *types.TypeParam:
		case *types.Named:
			if t.TypeArgs().Len() > 0 {
				return true
			}
		default:
			return true
		}
	}
	return false
}
