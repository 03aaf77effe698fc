package stdtest

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/guest/internal/std"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// drawers gives the expression that draws an argument, by its name and type or else by its type.
var drawers = map[string]string{
	"string": "drawString()", "[]string": "drawStrings()", "[]byte": "drawBytes()", "[][]byte": "drawPieces()",
	"byte": "drawByte()", "rune": "drawRune()", "bool": "drawBool()", "int": "drawInt()",
	"float64": "drawFloat64()", "float32": "float32(drawFloat64())", "int64": "int64(drawUint64())",
	"uint64": "drawUint64()", "uint32": "uint32(drawUint64())", "uint16": "uint16(drawUint64())",
	"uint8": "uint8(drawUint64())", "uint": "uint(drawUint64())",
	"func(rune) bool": "drawTest()", "func(r rune) bool": "drawTest()",
	"func(rune) rune": "drawMapping()", "func(r rune) rune": "drawMapping()",
	"base int": "drawBase()", "bitSize int": "drawBitSize()", "exp int": "drawExponent()", "k int": "drawExponent()",
	"carry uint": "uint(drawBit())", "carry uint32": "uint32(drawBit())", "carry uint64": "drawBit()",
	"borrow uint": "uint(drawBit())", "borrow uint32": "uint32(drawBit())", "borrow uint64": "drawBit()",
}

// probedByHand are the functions of those packages that testdata calls itself.
var probedByHand = regexp.MustCompile(`^(New|Is$|In$)`)

// calls returns a probe for every exported function and constant of a package,
// so that one which is added is tested from then on.
func calls(t *testing.T, importPath string) (probes string) {
	for _, name := range must(fs.Glob(std.FS, importPath+"/*.go")) {
		if path.Base(name) == "native.go" {
			continue
		}
		file := must(parser.ParseFile(token.NewFileSet(), name, must(std.FS.ReadFile(name)), parser.SkipObjectResolution))
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				if decl.Recv == nil && decl.Name.IsExported() && !probedByHand.MatchString(decl.Name.Name) {
					probes += call(t, file.Name.Name+"."+decl.Name.Name, decl.Type.Params)
				}
			case *ast.GenDecl:
				probes += constants(file.Name.Name, decl)
			}
		}
	}
	return probes
}

func constants(pkg string, decl *ast.GenDecl) (probes string) {
	if decl.Tok != token.CONST {
		return ""
	}
	for _, spec := range decl.Specs {
		for _, name := range spec.(*ast.ValueSpec).Names {
			if value := pkg + "." + name.Name; name.IsExported() {
				if strings.Contains(value, "MaxUint") {
					value = "uint64(" + value + ")"
				}
				probes += fmt.Sprintf("fmt.Println(%q, %s)\n", value, value)
			}
		}
	}
	return probes
}

func call(t *testing.T, function string, parameters *ast.FieldList) string {
	var draws, names string
	for _, group := range parameters.List {
		for _, name := range group.Names {
			typ := types.ExprString(group.Type)
			drawer := drawers[name.Name+" "+typ]
			if drawer == "" {
				drawer = drawers[typ]
			}
			if drawer == "" {
				t.Fatalf("nothing draws the %s of %s", typ, function)
			}
			draws += fmt.Sprintf("_%s := %s; ", name, drawer)
			names += "_" + name.Name + ", "
		}
	}
	return fmt.Sprintf("probes = append(probes, func() { %stry(%q, func() []any { return all(%s(%s)) }, %s) })\n",
		draws, function, function, names, names)
}

var importLine = regexp.MustCompile(`(?m)^(\t|import )"([a-z0-9/]+)"$`)

// program joins files of testdata, and the probes of packages, into one source.
func program(t *testing.T, seed, rounds int, files, packages []string) string {
	imports := slices.Clone(packages)
	body := fmt.Sprintf("const seed, rounds = %d, %d\n", seed, rounds)
	for _, name := range append(files, "draw") {
		head, rest, _ := strings.Cut(string(must(os.ReadFile("testdata/"+name+".go"))), "\n)\n")
		for _, match := range importLine.FindAllStringSubmatch(head, -1) {
			imports = append(imports, match[2])
		}
		body += rest
	}
	for _, importPath := range packages {
		body += "func init() {\n" + calls(t, importPath) + "}\n"
	}
	slices.Sort(imports)
	return "package main\n\nimport (\n\t\"" + strings.Join(slices.Compact(imports), "\"\n\t\"") + "\"\n)\n" + body
}
