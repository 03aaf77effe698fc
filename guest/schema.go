package guest

import (
	"encoding/json"
	"reflect"
	"strings"
)

// schemaDepth stops a recursive type, which a plain schema cannot describe.
const schemaDepth = 8

// describe lists the tools as JSON. It writes text directly, which keeps the
// fields in their declared order and the module small.
func describe() []byte {
	b := []byte(`{"tools":[`)
	for _, t := range tools {
		if t.arguments.Kind() != reflect.Struct {
			panic("tool " + t.name + ": its argument must be a struct; use struct{} for none")
		}
		b = quote(append(comma(b), `{"name":`...), t.name)
		b = quote(append(b, `,"kind":`...), string(t.kind))
		b = quote(append(b, `,"description":`...), t.description)
		b = append(schema(append(b, `,"parameters":`...), t.arguments, "", t.name, 0), '}')
	}
	return append(b, "]}"...)
}

// schema appends the JSON Schema of a type. Path names the place in messages.
func schema(b []byte, t reflect.Type, tag reflect.StructTag, path string, depth int) []byte {
	if depth > schemaDepth {
		panic("argument " + path + " is nested too deeply, or is of a recursive type")
	}
	if t.Kind() == reflect.Pointer {
		return schema(b, t.Elem(), tag, path, depth+1)
	}
	b = append(b, `{"type":`...)
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		b = append(b, `"boolean"`...)
	case kind >= reflect.Int && kind <= reflect.Uint64:
		b = append(b, `"integer"`...)
	case kind == reflect.Float32 || kind == reflect.Float64:
		b = append(b, `"number"`...)
	case kind == reflect.String:
		b = append(b, `"string"`...)
	case kind == reflect.Slice || kind == reflect.Array:
		b = schema(append(b, `"array","items":`...), t.Elem(), "", path, depth+1)
	case kind == reflect.Map && t.Key().Kind() == reflect.String:
		b = schema(append(b, `"object","additionalProperties":`...), t.Elem(), "", path, depth+1)
	case kind == reflect.Struct:
		var required []byte
		b, required = properties(append(b, `"object","properties":{`...), []byte(`},"required":[`), t, path, depth)
		b = append(append(b, required...), `],"additionalProperties":false`...)
	default:
		panic("argument " + path + " has no JSON Schema; use a string, int, float64, bool, slice or struct")
	}
	if doc := tag.Get("doc"); doc != "" {
		b = quote(append(b, `,"description":`...), doc)
	}
	if least := tag.Get("min"); least != "" {
		b = append(append(b, `,"minimum":`...), least...)
	}
	if most := tag.Get("max"); most != "" {
		b = append(append(b, `,"maximum":`...), most...)
	}
	if options := tag.Get("enum"); options != "" {
		if t.Kind() != reflect.String {
			panic("argument " + path + ": the enum tag is for strings; use min and max for numbers")
		}
		b = append(b, `,"enum":[`...)
		for more := true; more; {
			var option string
			option, options, more = strings.Cut(options, ",")
			b = quote(comma(b), strings.TrimPrefix(option, " "))
		}
		b = append(b, ']')
	}
	return append(b, '}')
}

// properties appends a struct's fields as encoding/json names them.
func properties(b, required []byte, t reflect.Type, path string, depth int) ([]byte, []byte) {
	for i := range t.NumField() {
		f := t.Field(i)
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.Anonymous && name == "" && f.Type.Kind() == reflect.Struct {
			b, required = properties(b, required, f.Type, path, depth)
			continue
		}
		if name == "-" || !f.IsExported() {
			continue
		}
		if name == "" {
			name = f.Name
		}
		b = schema(append(quote(comma(b), name), ':'), f.Type, f.Tag, path+"."+name, depth+1)
		if f.Type.Kind() != reflect.Pointer && !strings.Contains(options, "omit") {
			required = quote(comma(required), name)
		}
	}
	return b, required
}

// comma separates an element from the one before it, if there is one.
func comma(b []byte) []byte {
	if last := b[len(b)-1]; last == '[' || last == '{' {
		return b
	}
	return append(b, ',')
}

func quote(b []byte, s string) []byte {
	text, _ := json.Marshal(s) // a string always marshals
	return append(b, text...)
}
