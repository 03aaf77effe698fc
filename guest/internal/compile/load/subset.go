package load

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"io/fs"
	"slices"
	"strings"

	"github.com/orrery/orrery/guest/internal/std"
)

const (
	useToolchain = "build with --compiler go"
	noChannels   = "a guest runs on one thread: use a slice as a queue, or an iterator function"
	noComplex    = "keep the real and imaginary parts in two float64 values, or " + useToolchain
)

// importHints say what to do without the packages that are most often missed.
var importHints = map[string]string{
	"C":           "write the code in Go",
	"context":     "a guest runs one call at a time: drop the context",
	"log":         "return an error, or print with fmt",
	"math/big":    "use int64 or float64, or " + useToolchain,
	"math/cmplx":  noComplex,
	"math/rand":   "write a small generator, such as x = x*6364136223846793005 + 1 on a uint64",
	"reflect":     "use a type switch or generics; compare with ==, slices.Equal or maps.Equal",
	"regexp":      "use strings.Cut, strings.Fields and strings.HasPrefix, or " + useToolchain,
	"sync/atomic": "a guest runs on one thread: use plain variables",
	"time":        "a guest has no clock: count days or minutes in an int",
	"unsafe":      "use ordinary conversions, or math.Float64bits",
}

// runtimeAPI is what a program may use of the runtime, whose other names serve reflect.
var runtimeAPI = []string{"Error", "GC", "KeepAlive", "PanicNilError", "TypeAssertionError"}

// isPublic reports whether a program may import path.
func isPublic(path string) bool {
	return path != "." && path != "reflect" && !strings.HasPrefix(path, "internal") && len(plain.sourceFiles(path)) > 0
}

func publicPackages() []string {
	var paths []string
	_ = fs.WalkDir(std.FS, ".", func(path string, entry fs.DirEntry, _ error) error { // an embedded tree cannot fail
		if entry.IsDir() && isPublic(path) {
			paths = append(paths, path)
		}
		return nil
	})
	return append(paths, GuestPath)
}

// checkImports returns the imports that are allowed, and reports the others.
func checkImports(file *ast.File, build Build, report *Report) map[*ast.ImportSpec]bool {
	allowed := map[*ast.ImportSpec]bool{}
	for _, spec := range file.Imports {
		path := writtenPath(spec)
		if isPublic(path) {
			allowed[spec] = true
			build.preloadLibrary(path)
			continue
		}
		hint := importHints[strings.TrimSuffix(path, "/v2")]
		if hint == "" {
			hint = "use only " + strings.Join(publicPackages(), ", ") + "; or " + useToolchain
		}
		report.Add(spec.Path.Pos(), fmt.Sprintf("package %q is not in the guest library", path), hint)
	}
	return allowed
}

// checkSubset reports the Go that the compiler does not take.
func checkSubset(main *types.Package, file *ast.File, info *types.Info, report *Report) {
	if file.Name.Name != "main" {
		report.Add(file.Name.Pos(), "the package is not main", "begin the file with: package main")
	} else if _, ok := main.Scope().Lookup("main").(*types.Func); !ok {
		report.Add(file.Name.Pos(), "function main is undeclared in the main package", "add: func main() {}")
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			switch directive, _, _ := strings.Cut(comment.Text, " "); directive {
			case "//go:embed", "//go:linkname", "//go:wasmimport", "//go:wasmexport", "//go:debug":
				report.Add(comment.Pos(), directive+" is not supported", "remove it, or "+useToolchain)
			}
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		message, hint := refusal(node, info)
		if message != "" {
			report.Add(node.Pos(), message, hint)
		}
		return message == "" || hint != noComplex
	})
}

func refusal(node ast.Node, info *types.Info) (message, hint string) {
	const channels, complexNumbers = "channels are not supported", "complex numbers are not supported"
	if e, ok := node.(ast.Expr); ok {
		if t, ok := info.Types[e].Type.(*types.Basic); ok && t.Info()&types.IsComplex != 0 {
			return complexNumbers, noComplex
		}
	}
	switch node := node.(type) {
	case *ast.GoStmt:
		return "goroutines are not supported", "a guest runs on one thread: call the function directly"
	case *ast.ChanType, *ast.SendStmt:
		return channels, noChannels
	case *ast.SelectStmt:
		return "select is not supported", noChannels
	case *ast.UnaryExpr:
		if node.Op == token.ARROW {
			return channels, noChannels
		}
	case *ast.FuncDecl:
		if node.Body == nil {
			return "missing function body", "give the function a body"
		}
	case *ast.Ident:
		if obj := info.Uses[node]; obj != nil && obj.Pkg() != nil && obj.Pkg().Path() == "runtime" &&
			obj.Parent() == obj.Pkg().Scope() && !slices.Contains(runtimeAPI, obj.Name()) {
			return "runtime." + obj.Name() + " is not in the guest library", membersHint("runtime")
		}
	}
	return "", ""
}

// reportTypeErrors passes on what go/types found, with hints where one helps.
func reportTypeErrors(failures []types.Error, file *ast.File, info *types.Info, report *Report) {
	if len(failures) == 0 {
		return
	}
	selectors := map[token.Pos]*ast.SelectorExpr{}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			selectors[selector.Sel.Pos()] = selector
		}
	}
	for _, e := range failures {
		message, hint := strings.TrimSpace(e.Msg), ""
		switch {
		case strings.HasPrefix(message, "could not import"):
			continue // checkImports has said why
		case strings.HasPrefix(message, "declared and not used"):
			hint = "use the variable, or remove it"
		case strings.Contains(message, "imported") && strings.HasSuffix(message, "and not used"):
			hint = "remove the import"
		case strings.HasPrefix(message, "undefined: "):
			name := strings.TrimPrefix(message, "undefined: ")
			if importNames(file)[name] != "" {
				continue // go/types has guessed the name of a refused package wrongly
			}
			if path := packageOf(selectors[e.Pos], info); path != "" {
				name = types.ExprString(selectors[e.Pos])
				message, hint = name+" is not in the guest library", membersHint(path)
			} else if path, ok := packageNamed(name); ok {
				hint = fmt.Sprintf("add: import %q", path)
			}
		}
		report.Add(e.Pos, message, hint)
	}
}

// packageOf returns the path of the package that qualifies a name, or "".
func packageOf(selector *ast.SelectorExpr, info *types.Info) string {
	if selector != nil {
		if x, ok := selector.X.(*ast.Ident); ok {
			if name, ok := info.Uses[x].(*types.PkgName); ok {
				return name.Imported().Path()
			}
		}
	}
	return ""
}

func packageNamed(name string) (string, bool) {
	for _, path := range publicPackages() {
		if strings.HasSuffix("/"+path, "/"+name) {
			return path, true
		}
	}
	return "", false
}

func membersHint(path string) string {
	names := runtimeAPI
	if lib, err := plain.openLibrary(path); err == nil && path != "runtime" {
		names = nil
		for name := range lib.members {
			if token.IsExported(name) {
				names = append(names, name)
			}
		}
		slices.Sort(names)
	}
	return fmt.Sprintf("%s has %s; write the rest yourself, or %s", path, strings.Join(names, ", "), useToolchain)
}
