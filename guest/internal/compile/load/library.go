package load

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"
)

// GuestPath is the import path of the package that guests import.
const GuestPath = "github.com/orrery/orrery/guest"

// stdPrefix is how library packages name each other when they also build natively.
const stdPrefix = GuestPath + "/internal/std/"

// A library is a parsed package. It is shared by all compilations, and never changed.
type library struct {
	path    string
	files   []*libraryFile
	members map[string][]*declaration // by name; methods are under their type's name
}

type libraryFile struct {
	name         string
	syntax       *ast.File
	imports      map[string]string // the path for each name
	declarations []*declaration
}

// A declaration is the unit in which a library is kept or left out.
type declaration struct {
	syntax  ast.Decl
	library *library
	file    *libraryFile
	method  string // its name, if it is a method
}

type libraryKey struct {
	build Build
	path  string
}

var (
	libraries sync.Map // libraryKey → func() (*library, error)

	// libraryFiles leaves room at the start for the user's file.
	libraryFiles = sync.OnceValue(func() *token.FileSet {
		files := token.NewFileSet()
		files.AddFile("", userBase, MaxSource)
		return files
	})
)

// sourceFiles lists the files of a library package; there are none if it does not exist.
func (b Build) sourceFiles(importPath string) []string {
	tree, dir := b.locate(importPath)
	context := build.Context{
		GOOS: "wasip1", GOARCH: "wasm", BuildTags: b.tags(), JoinPath: path.Join,
		OpenFile: func(name string) (io.ReadCloser, error) { return tree.Open(name) },
	}
	entries, _ := fs.ReadDir(tree, dir)
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		if ok, _ := context.MatchFile(dir, name); ok {
			names = append(names, path.Join(dir, name))
		}
	}
	return names
}

func (b Build) openLibrary(importPath string) (*library, error) {
	open, _ := libraries.LoadOrStore(libraryKey{b, importPath}, sync.OnceValues(func() (*library, error) {
		return b.parseLibrary(importPath)
	}))
	return open.(func() (*library, error))()
}

// preloadLibrary parses a package on another core. Any error waits for openLibrary.
func (b Build) preloadLibrary(importPath string) {
	if _, begun := libraries.Load(libraryKey{b, importPath}); !begun && importPath != "unsafe" {
		go func() { _, _ = b.openLibrary(importPath) }()
	}
}

func (b Build) parseLibrary(importPath string) (*library, error) {
	lib := &library{path: importPath, members: map[string][]*declaration{}}
	tree, _ := b.locate(importPath)
	for _, name := range b.sourceFiles(importPath) {
		source, err := fs.ReadFile(tree, name)
		if err != nil {
			return nil, err
		}
		syntax, err := parser.ParseFile(libraryFiles(), name, source, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		if !b.Layered {
			dropLayered(syntax)
		}
		file := &libraryFile{name: name, syntax: syntax, imports: importNames(syntax)}
		lib.files = append(lib.files, file)
		for _, imported := range file.imports {
			b.preloadLibrary(imported)
		}
		for _, decl := range syntax.Decls {
			lib.index(file, decl)
		}
	}
	if lib.files == nil {
		return nil, fmt.Errorf("the library has no package %q", importPath)
	}
	return lib, nil
}

func (lib *library) index(file *libraryFile, decl ast.Decl) {
	add := func(syntax ast.Decl, names ...*ast.Ident) *declaration {
		d := &declaration{syntax: syntax, library: lib, file: file}
		file.declarations = append(file.declarations, d)
		for _, name := range names {
			if name.Name != "_" {
				lib.members[name.Name] = append(lib.members[name.Name], d)
			}
		}
		return d
	}
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil {
			add(decl, decl.Name)
		} else {
			add(decl, firstIdent(decl.Recv.List[0].Type)).method = decl.Name.Name
		}
	case *ast.GenDecl:
		var constants []*ast.Ident // kept together, for the sake of iota
		for _, spec := range decl.Specs {
			alone := &ast.GenDecl{TokPos: spec.Pos(), Tok: decl.Tok, Specs: []ast.Spec{spec}}
			switch decl.Tok {
			case token.TYPE:
				add(alone, spec.(*ast.TypeSpec).Name)
			case token.VAR:
				add(alone, spec.(*ast.ValueSpec).Names...)
			case token.CONST:
				constants = append(constants, spec.(*ast.ValueSpec).Names...)
			}
		}
		if constants != nil {
			add(decl, constants...)
		}
	}
}

func firstIdent(e ast.Expr) *ast.Ident {
	for node := range ast.Preorder(e) {
		if id, ok := node.(*ast.Ident); ok {
			return id
		}
	}
	return nil
}

// importPath returns the path of an import, without stdPrefix.
func importPath(spec *ast.ImportSpec) string {
	return strings.TrimPrefix(writtenPath(spec), stdPrefix)
}

// importName returns the name that an import declares.
func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return path.Base(strings.TrimSuffix(importPath(spec), "/v2"))
}

func importNames(file *ast.File) map[string]string {
	names := map[string]string{}
	for _, spec := range file.Imports {
		names[importName(spec)] = importPath(spec)
	}
	return names
}
