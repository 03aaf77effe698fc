package guest

import (
	"reflect"
	"slices"
	"strings"
)

// A field is a member of a struct as package json sees it.
type field struct {
	name   string
	path   []int // of indices, through embedded structs
	tagged bool
}

// fieldsOf lists a struct's fields. Of those with one name it keeps the
// shallowest and then the tagged one, or none if that leaves a tie.
func fieldsOf(t reflect.Type) []field {
	all := gatherFields(nil, []reflect.Type{t}, nil)
	visible := make([]field, 0, len(all))
	for i, f := range all {
		hidden := false
		for j := range all {
			hidden = hidden || i != j && all[j].name == f.name && all[j].rank() <= f.rank()
		}
		if !hidden {
			visible = append(visible, f)
		}
	}
	return visible
}

func (f *field) rank() int {
	if f.tagged {
		return 2 * len(f.path)
	}
	return 2*len(f.path) + 1
}

// gatherFields appends the fields of the last of a chain of embedded structs, which lies at path.
func gatherFields(all []field, chain []reflect.Type, path []int) []field {
	t := chain[len(chain)-1]
	for i := range t.NumField() {
		declared := t.Field(i)
		inner, tag := declared.Type, declared.Tag.Get("json")
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		embeds := declared.Anonymous && inner.Kind() == reflect.Struct
		if tag == "-" || !declared.IsExported() && !embeds {
			continue
		}
		name, _, _ := strings.Cut(tag, ",")
		f := field{name, append(slices.Clip(path), i), name != "" && !strings.ContainsAny(name, "\"'\\`")}
		if !f.tagged {
			f.name = declared.Name
		}
		if f.tagged || !embeds {
			all = append(all, f)
		} else if !slices.Contains(chain, inner) {
			all = gatherFields(all, append(chain, inner), f.path)
		}
	}
	return all
}

// findField prefers an exact name to one that differs in case.
func findField(fields []field, name string) *field {
	for i := range fields {
		if fields[i].name == name {
			return &fields[i]
		}
	}
	for i := range fields {
		if strings.EqualFold(fields[i].name, name) {
			return &fields[i]
		}
	}
	return nil
}

// in returns the field of struct v. At a nil pointer to an embedded struct it
// returns the zero Value unless fill is set, and the pointer if that cannot be filled.
func (f *field) in(v reflect.Value, fill bool) reflect.Value {
	for _, i := range f.path {
		if v.Kind() == reflect.Pointer {
			switch {
			case !v.IsNil():
			case !fill:
				return reflect.Value{}
			case !v.CanSet():
				return v
			default:
				v.Set(reflect.New(v.Type().Elem()))
			}
			v = v.Elem()
		}
		v = v.Field(i)
	}
	return v
}
