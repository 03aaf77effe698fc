package lower

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/ssa"
)

// Every guest uses JSON, whose rare paths would bring kilobytes of Unicode tables
// into its state. A function marked "//orrery:needs FEATURE" lies on such a path,
// and returns zeros in a program that lacks the feature.
const (
	needsDirective = "orrery:needs"

	wideNames  = "widenames"  // a field's name or json tag is not ASCII
	strictJSON = "strictjson" // JSON may refuse a text for not being a number or a known key

	// These only choose fast paths, which cost code.
	anyMaps = "anymaps" // it has a type of map that holds interfaces
	floats  = "floats"  // it names float64
)

// isLeftOut reports whether f needs a feature that the program lacks.
func (p *program) isLeftOut(f *ssa.Function) bool {
	words := directive(f, needsDirective)
	return words != nil && !p.features[words[1]]
}

// findFeatures errs towards finding.
func findFeatures(file *ast.File, info *types.Info) map[string]bool {
	found := map[string]bool{}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.Ident:
			if slices.Contains([]string{"Number", "UseNumber", "DisallowUnknownFields"}, node.Name) {
				found[strictJSON] = true
			}
			found[floats] = found[floats] || node.Name == "float64"
		case *ast.MapType:
			found[anyMaps] = found[anyMaps] || types.IsInterface(info.TypeOf(node.Value))
		case *ast.StructType:
			u := info.TypeOf(node).Underlying().(*types.Struct)
			for i := range u.NumFields() {
				tag := reflect.StructTag(u.Tag(i)).Get("json")
				if strings.ContainsFunc(u.Field(i).Name()+tag, func(r rune) bool { return r > unicode.MaxASCII }) {
					found[wideNames] = true
				}
				if strings.Contains(tag, ",string") {
					found[strictJSON] = true
				}
			}
		}
	}
	return found
}
