package load

import (
	"go/ast"
	"go/token"
	"slices"
)

// A pruner finds the library declarations that a program might use, going by
// names alone. Only those are type-checked and turned into SSA, which is where
// compile time goes. It errs towards keeping.
type pruner struct {
	build    Build
	kept     map[*declaration]bool
	imported map[fileImport]bool
	methods  map[string]bool           // names that something selects or an interface lists
	waiting  map[string][]*declaration // methods of kept types that nothing has named yet
	queue    []*declaration
	err      error
}

type fileImport struct {
	file *libraryFile
	name string
}

func prune(user *ast.File, allowed map[*ast.ImportSpec]bool, build Build) (*pruner, error) {
	p := &pruner{
		build:    build,
		kept:     map[*declaration]bool{},
		imported: map[fileImport]bool{},
		methods:  map[string]bool{"Error": true},
		waiting:  map[string][]*declaration{},
	}
	p.keepPackage("runtime", runtimeRoots(allowed, build))
	file := &libraryFile{imports: map[string]string{}}
	for _, spec := range user.Imports {
		if name := importName(spec); allowed[spec] {
			file.imports[name] = importPath(spec)
			p.keepPackage(importPath(spec), func(member string, _ *declaration) bool { return name == "." || member == "init" })
		}
	}
	p.walk(&declaration{library: &library{}, file: file}, user)
	for len(p.queue) > 0 {
		d := p.queue[0]
		p.queue = p.queue[1:]
		p.walk(d, d.syntax)
	}
	return p, p.err
}

// collectorFiles hold what the compiler itself calls only in a guest.
var collectorFiles = []string{"runtime/base.go", "runtime/collect.go", "runtime/young.go"}

// runtimeRoots selects the members of the runtime that the compiler may ask for by name.
func runtimeRoots(imports map[*ast.ImportSpec]bool, build Build) func(string, *declaration) bool {
	all := build.Version == 1
	for spec := range imports {
		all = all || importPath(spec) == GuestPath
	}
	return func(_ string, d *declaration) bool { return all || !slices.Contains(collectorFiles, d.file.name) }
}

// keepPackage keeps the wanted members of a package, and what the host calls in it.
func (p *pruner) keepPackage(path string, wanted func(string, *declaration) bool) {
	lib := p.open(path)
	for name, declarations := range lib.members {
		if f, ok := declarations[0].syntax.(*ast.FuncDecl); wanted(name, declarations[0]) || ok && Directive(f, "go:wasmexport") != nil {
			p.keepMember(lib, name)
		}
	}
}

func (p *pruner) open(path string) *library {
	lib, err := p.build.openLibrary(path)
	if err != nil {
		p.err = err
		return &library{}
	}
	return lib
}

func (p *pruner) keepMember(lib *library, name string) {
	declarations := lib.members[name]
	if len(declarations) == 0 {
		return
	}
	for _, d := range declarations {
		if _, seen := p.kept[d]; seen {
			return // they are all met together
		}
		if d.method == "" || p.methods[d.method] {
			p.keep(d)
		} else {
			p.kept[d], p.waiting[d.method] = false, append(p.waiting[d.method], d)
		}
	}
}

func (p *pruner) keep(d *declaration) {
	p.kept[d], p.queue = true, append(p.queue, d)
}

func (p *pruner) keepMethods(name string) {
	p.methods[name] = true
	for _, d := range p.waiting[name] {
		p.keep(d)
	}
	delete(p.waiting, name)
}

// walk keeps whatever root, a part of d, mentions.
func (p *pruner) walk(d *declaration, root ast.Node) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			p.keepMember(d.library, node.Name)
		case *ast.SelectorExpr:
			if x, ok := node.X.(*ast.Ident); ok {
				if path := d.file.imports[x.Name]; path != "" && path != "unsafe" {
					p.keepMember(p.open(path), "init")
					p.keepMember(p.open(path), node.Sel.Name)
				}
				p.imported[fileImport{d.file, x.Name}] = true
			}
			p.keepMethods(node.Sel.Name)
			p.walk(d, node.X)
			return false
		case *ast.InterfaceType:
			for _, method := range node.Methods.List {
				for _, name := range method.Names {
					p.keepMethods(name.Name)
				}
			}
		}
		return true
	})
}

// files returns the files of lib with only the declarations that are kept.
func (p *pruner) files(lib *library) []*ast.File {
	var files []*ast.File
	for _, file := range lib.files {
		pruned := *file.syntax
		imports := &ast.GenDecl{TokPos: pruned.Package, Tok: token.IMPORT, Lparen: pruned.Package, Rparen: pruned.Package}
		pruned.Decls = []ast.Decl{imports}
		for _, spec := range file.syntax.Imports {
			if p.imported[fileImport{file, importName(spec)}] {
				imports.Specs = append(imports.Specs, spec)
			}
		}
		for _, d := range file.declarations {
			if p.kept[d] {
				pruned.Decls = append(pruned.Decls, d.syntax)
			}
		}
		files = append(files, &pruned)
	}
	return files
}
