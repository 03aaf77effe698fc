// Package load parses a program, checks that it is Go and within the subset, and
// builds SSA for it and for the part of the library that it might use.
package load

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// A Program is a checked program.
type Program struct {
	SSA      *ssa.Program
	Packages []*ssa.Package // in order of initialisation: the runtime first, main last
	File     *ast.File      // the user's
	Info     *types.Info    // of the user's file
	Build    Build
}

// Load returns the program in source, or nil if the report holds diagnostics.
// An error is a fault in the library.
func Load(filename string, source []byte, build Build) (*Program, *Report, error) {
	report := &Report{filename: filename, source: source}
	files := token.NewFileSet()
	build.preloadLibrary("runtime")
	file := parse(files, report)
	if file == nil {
		return nil, report, nil
	}
	allowed := checkImports(file, build, report)
	pruner, err := prune(file, allowed, build)
	if err != nil {
		return nil, report, err
	}
	l := &loader{
		files:   files,
		pruner:  pruner,
		program: &Program{SSA: ssa.NewProgram(files, ssa.InstantiateGenerics|ssa.BareInits), File: file, Info: newInfo(len(source)), Build: build},
		checked: map[string]*types.Package{"unsafe": types.Unsafe},
		unbuilt: make(chan checkedPackage, maxWaiting),
	}
	built := make(chan error, 1)
	go func() { built <- l.program.build(l.unbuilt) }()
	l.check(allowed, report)
	if err := errors.Join(l.err, <-built); err != nil || len(report.list) > 0 {
		return nil, report, err
	}
	return l.program, report, nil
}

// check hands over each package that passes, main last.
func (l *loader) check(allowed map[*ast.ImportSpec]bool, report *Report) {
	defer close(l.unbuilt)
	_, _ = l.Import("runtime") // the error is kept in l.err
	if main := l.checkMain(allowed, report); l.err == nil && len(report.list) == 0 {
		countArrayRanges(l.program.File, l.program.Info)
		l.unbuilt <- checkedPackage{main, []*ast.File{l.program.File}, l.program.Info}
	}
}

func parse(files *token.FileSet, report *Report) *ast.File {
	if !checkText(report) {
		return nil
	}
	file, err := parser.ParseFile(files, report.filename, report.source, parser.ParseComments|parser.SkipObjectResolution)
	var list scanner.ErrorList
	errors.As(err, &list)
	for _, e := range list {
		report.Add(token.Pos(userBase+e.Pos.Offset), e.Msg, "")
	}
	if err != nil || !checkBounds(file, report) {
		return nil
	}
	return file
}

type loader struct {
	files   *token.FileSet
	pruner  *pruner
	program *Program
	checked map[string]*types.Package
	unbuilt chan checkedPackage
	err     error
}

// newInfo has room for about that many bytes of source, as growing its maps is costly.
func newInfo(size int) *types.Info {
	return &types.Info{
		Types:        make(map[ast.Expr]types.TypeAndValue, size/5),
		Defs:         make(map[*ast.Ident]types.Object, size/40),
		Uses:         make(map[*ast.Ident]types.Object, size/10),
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
}

// Sizes are those of a 64-bit toolchain, which a program can observe through append.
var Sizes = types.SizesFor("gc", "amd64")

func config(importer types.Importer, onError func(types.Error)) *types.Config {
	return &types.Config{
		GoVersion: "go1.26", Sizes: Sizes, Importer: importer,
		Error: func(err error) {
			var e types.Error
			errors.As(err, &e)
			onError(e)
		},
	}
}

// Import checks a library package.
func (l *loader) Import(path string) (*types.Package, error) {
	path = strings.TrimPrefix(path, stdPrefix)
	if pkg := l.checked[path]; pkg != nil {
		return pkg, nil
	}
	lib, err := l.program.Build.openLibrary(path)
	if err != nil {
		l.err = err
		return nil, err
	}
	files, size := l.pruner.files(lib), 0
	for _, file := range files {
		l.files.AddExistingFiles(libraryFiles().File(file.FileStart))
		for _, decl := range file.Decls {
			size += int(decl.End() - decl.Pos())
		}
	}
	info := newInfo(size)
	pkg, _ := config(l, func(e types.Error) {
		// An import may be kept for a name that turns out to be a variable's.
		if l.err == nil && !strings.Contains(e.Msg, "and not used") {
			l.err = fmt.Errorf("in the library: %w", e)
		}
	}).Check(path, l.files, files, info)
	l.checked[path] = pkg
	if l.err == nil {
		l.unbuilt <- checkedPackage{pkg, files, info}
	}
	return pkg, nil
}

type importerFunc func(string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

var errRefused = errors.New("refused")

func (l *loader) checkMain(allowed map[*ast.ImportSpec]bool, report *Report) *types.Package {
	file, info := l.program.File, l.program.Info
	importer := importerFunc(func(path string) (*types.Package, error) {
		for spec := range allowed {
			if writtenPath(spec) == path {
				return l.Import(path)
			}
		}
		return nil, errRefused
	})
	var failures []types.Error
	main, _ := config(importer, func(e types.Error) { failures = append(failures, e) }).Check("main", l.files, []*ast.File{file}, info)
	reportTypeErrors(failures, file, info, report)
	checkSubset(main, file, info, report)
	checkInstances(file, info, report)
	return main
}

func writtenPath(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
	return path
}

// Directive returns the words of the comment //name on decl, name first, or nil.
func Directive(decl *ast.FuncDecl, name string) []string {
	if decl.Doc != nil {
		for _, comment := range decl.Doc.List {
			if strings.HasPrefix(comment.Text, "//"+name) {
				return strings.Fields(comment.Text)
			}
		}
	}
	return nil
}
