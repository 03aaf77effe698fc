package lower

import (
	"fmt"
	"go/types"
	"math"
	"strconv"
	"strings"
)

// typeText spells a type as Go's reflect does, which differs from go/types in small ways.
func typeText(t types.Type) string {
	var w typeWriter
	w.write(t)
	return w.String()
}

type typeWriter struct {
	strings.Builder
	inArguments bool // packages go by their paths
}

var longName = refusal{"a name, a tag or the text of a type is longer than 64 KiB", "shorten it, or declare names for its parts"}

func (w *typeWriter) print(parts ...any) {
	for _, part := range parts {
		if t, ok := part.(types.Type); ok {
			w.write(t)
		} else {
			fmt.Fprint(w, part)
		}
	}
}

func (w *typeWriter) write(t types.Type) {
	if w.Len() > math.MaxUint16 {
		panic(longName)
	}
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		w.print(types.Typ[t.Kind()].Name())
	case *types.Named:
		w.named(t)
	case *types.Pointer:
		w.print("*", t.Elem())
	case *types.Slice:
		w.print("[]", t.Elem())
	case *types.Array:
		w.print("[", t.Len(), "]", t.Elem())
	case *types.Map:
		w.print("map[", t.Key(), "]", t.Elem())
	case *types.Signature:
		w.print("func")
		w.signature(t)
	case *types.Struct:
		w.braces("struct", t.NumFields(), func(i int) {
			if f := t.Field(i); !f.Embedded() {
				if w.inArguments && !f.Exported() {
					w.qualifier(f.Pkg())
				}
				w.print(f.Name(), " ")
			}
			w.write(t.Field(i).Type())
			if t.Tag(i) != "" {
				w.print(" ", strconv.Quote(t.Tag(i)))
			}
		})
	case *types.Interface:
		w.braces("interface", t.NumMethods(), func(i int) {
			if !t.Method(i).Exported() {
				w.qualifier(t.Method(i).Pkg())
			}
			w.print(t.Method(i).Name())
			w.signature(t.Method(i).Signature())
		})
	}
}

func (w *typeWriter) qualifier(pkg *types.Package) {
	switch {
	case pkg == nil:
	case w.inArguments:
		w.print(pkg.Path(), ".")
	default:
		w.print(pkg.Name(), ".")
	}
}

func (w *typeWriter) named(t *types.Named) {
	w.qualifier(t.Obj().Pkg())
	w.print(t.Obj().Name())
	if arguments := t.TypeArgs(); arguments.Len() > 0 {
		outer, separator := w.inArguments, "["
		w.inArguments = true
		for argument := range arguments.Types() {
			w.print(separator, argument)
			separator = ","
		}
		w.inArguments = outer
		w.print("]")
	}
}

func (w *typeWriter) braces(keyword string, n int, item func(int)) {
	w.print(keyword, " {")
	for i := range n {
		w.print(" ")
		item(i)
		if i < n-1 {
			w.print(";")
		} else {
			w.print(" ")
		}
	}
	w.print("}")
}

func (w *typeWriter) signature(t *types.Signature) {
	w.tuple(t.Params(), t.Variadic())
	switch results := t.Results(); results.Len() {
	case 0:
	case 1:
		w.print(" ", results.At(0).Type())
	default:
		w.print(" ")
		w.tuple(results, false)
	}
}

func (w *typeWriter) tuple(t *types.Tuple, variadic bool) {
	w.print("(")
	for i := range t.Len() {
		if i > 0 {
			w.print(", ")
		}
		if variadic && i == t.Len()-1 {
			w.print("...", t.At(i).Type().(*types.Slice).Elem())
		} else {
			w.write(t.At(i).Type())
		}
	}
	w.print(")")
}
