package compiler

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/orrery/orrery/guest"
)

// The toolchain's bytes depend on every file of a package and on its line numbers,
// used or not. So a guest that needs only coreFiles gets only those, without
// their layered statements, and its module stays the same as the package grows.
var (
	coreFiles        = []string{"guest.go", "schema.go", "serve.go"}
	namesBeyondCore  = []string{"End", "Checker", "Episode", "Task", "Step", "Verdict"}
	layeredStatement = regexp.MustCompile(`(?ms)^\tif layered .*?^\t}\n`)
)

// writeGuestPackage writes to dir what f needs of the guest package.
func writeGuestPackage(dir string, f file) error {
	if f.Layered || goesBeyondCore(f.Source) {
		return os.CopyFS(dir, guest.Source())
	}
	failure := os.Mkdir(dir, 0o700)
	for _, name := range coreFiles {
		source, err := fs.ReadFile(guest.Source(), name)
		failure = errors.Join(failure, err, os.WriteFile(filepath.Join(dir, name), layeredStatement.ReplaceAll(source, nil), 0o600))
	}
	return failure
}

func goesBeyondCore(source []byte) bool {
	syntax, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		return false // the toolchain will say what is wrong
	}
	imported := map[string]bool{}
	for _, spec := range syntax.Imports {
		if path, _ := strconv.Unquote(spec.Path.Value); path == guestPath && spec.Name != nil {
			imported[spec.Name.Name] = true
		} else if path == guestPath {
			imported["guest"] = true
		}
	}
	for node := range ast.Preorder(syntax) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			if x, ok := node.X.(*ast.Ident); ok && imported[x.Name] && slices.Contains(namesBeyondCore, node.Sel.Name) {
				return true
			}
		case *ast.Ident:
			if imported["."] && slices.Contains(namesBeyondCore, node.Name) {
				return true
			}
		}
	}
	return false
}
