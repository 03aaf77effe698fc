package compiler

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/orrery/orrery/guest/internal/std"
)

const language = `The compiler takes one file of Go 1.26, in package main, of at most 256 KiB. It has the whole
language, generics and range over functions included, except goroutines, channels, select, complex
numbers, unsafe, reflect and cgo. An int has 64 bits. Maps iterate in insertion order; sort their
keys wherever order shows. There is no clock, randomness, file or network: no time, math/rand, regexp,
log or bufio. Only these library packages and names exist (a type's methods follow it in brackets):
`

// Subset describes, for a model that is to write a guest, the language and the
// library that the Builtin compiler takes.
func Subset() string { return subset() }

var subset = sync.OnceValue(func() string {
	text := language
	library := libraryNames()
	for _, importPath := range slices.Sorted(maps.Keys(library)) {
		text += importPath + ": " + strings.Join(library[importPath], " ") + "\n"
	}
	return text
})

// libraryNames lists, for each package that a guest may import, its exported names.
func libraryNames() map[string][]string {
	// The rest of the runtime serves the compiler.
	library := map[string][]string{"runtime": {"Error"}}
	methods := map[string][]string{}
	// An embedded tree cannot fail to be read, and the build has parsed its files.
	_ = fs.WalkDir(std.FS, ".", func(name string, entry fs.DirEntry, _ error) error {
		dir := path.Dir(name)
		if entry.IsDir() && slices.Contains([]string{"internal", "reflect", "runtime"}, name) {
			return fs.SkipDir
		}
		if entry.IsDir() || dir == "." {
			return nil
		}
		source, _ := std.FS.ReadFile(name)
		syntax, _ := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
		for receiver, names := range declared(syntax) {
			if receiver == "" {
				library[dir] = append(library[dir], names...)
			} else {
				methods[dir+"."+receiver] = append(methods[dir+"."+receiver], names...)
			}
		}
		return nil
	})
	for dir, names := range library {
		slices.Sort(names)
		names = slices.Compact(names) // an intrinsic has a native twin
		for i, name := range names {
			if own := methods[dir+"."+name]; own != nil {
				slices.Sort(own)
				names[i] += "(" + strings.Join(own, " ") + ")"
			}
		}
		library[dir] = names
	}
	return library
}

// declared returns the exported names of a file, by the type whose methods they are, or else by "".
func declared(syntax *ast.File) map[string][]string {
	names := map[string][]string{}
	add := func(receiver string, idents ...*ast.Ident) {
		for _, ident := range idents {
			if ident.IsExported() {
				names[receiver] = append(names[receiver], ident.Name)
			}
		}
	}
	ast.Inspect(syntax, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			receiver := ""
			if node.Recv != nil {
				receiver = strings.TrimPrefix(types.ExprString(node.Recv.List[0].Type), "*")
			}
			add(receiver, node.Name)
		case *ast.TypeSpec:
			add("", node.Name)
		case *ast.ValueSpec:
			add("", node.Names...)
		default:
			return true
		}
		return false
	})
	return names
}
