package json

import (
	"reflect"
	"strconv"
	"strings"
	"unicode"
)

// A plan is what was worked out about a type on its first use. Plans stay in an
// episode's state, so they are small: names point into the type's own tags.
type plan struct {
	typ    reflect.Type
	fields []field
	elem   *plan
	next   *plan
	kind   reflect.Kind
	// traits hold for a value of the type, addrTraits for one with an address.
	traits, addrTraits trait
}

type trait uint8

const (
	writesJSON trait = 1 << iota
	writesText
	readsJSON
	readsText
	knowsZero
	isNumber
)

type field struct {
	name    string
	plan    *plan
	outer   *field // the embedded struct that holds it
	index   uint16
	depth   uint8
	options option
}

type option uint8

const (
	omitEmpty option = 1 << iota
	omitZero
	inString
	tagged
	plainName // it needs no escapes
	direct    // it is a string or a 64-bit integer in the struct itself, with a plain name and no methods
)

// plans is a few lists, by kind, because a guest has few types and a map would
// cost more code and state. Finding one writes nothing, so episodes go on sharing them.
var plans [8]*plan

func planOf(t reflect.Type) *plan {
	for p := plans[t.Kind()%8]; p != nil; p = p.next {
		if p.typ == t {
			return p
		}
	}
	p := &plan{typ: t, kind: t.Kind(), next: plans[t.Kind()%8]}
	plans[p.kind%8] = p
	// A pointer or an interface has the methods of what it leads to.
	if p.kind == reflect.Struct || t.Name() != "" && p.kind != reflect.Pointer && p.kind != reflect.Interface {
		sample := reflect.New(t)
		p.traits, p.addrTraits = traitsOf(sample.Elem().Interface()), traitsOf(sample.Interface())
	}
	switch p.kind {
	case reflect.Struct:
		p.fields = visible(gather(nil, t, nil))
	case reflect.Array, reflect.Map, reflect.Pointer, reflect.Slice:
		p.elem = planOf(t.Elem())
	}
	return p
}

func traitsOf(x any) (t trait) {
	if _, ok := x.(Marshaler); ok {
		t |= writesJSON
	}
	if _, ok := x.(textMarshaler); ok {
		t |= writesText
	}
	if _, ok := x.(Unmarshaler); ok {
		t |= readsJSON
	}
	if _, ok := x.(textUnmarshaler); ok {
		t |= readsText
	}
	if _, ok := x.(zeroer); ok {
		t |= knowsZero
	}
	if _, ok := x.(Number); ok {
		t |= isNumber
	}
	return t
}

// receiver returns v or its address, whichever has the trait's method, or nil.
func (p *plan) receiver(v reflect.Value, t trait) any {
	switch {
	case p.addrTraits&t == 0 || !v.CanInterface():
	case v.CanAddr():
		return v.Addr().Interface()
	case p.traits&t != 0:
		return v.Interface()
	}
	return nil
}

// A Kind is unsigned, so one comparison tests a range, and the compiler inlines it.
func (p *plan) signed() bool   { return p.kind-reflect.Int <= reflect.Int64-reflect.Int }
func (p *plan) unsigned() bool { return p.kind-reflect.Uint <= reflect.Uintptr-reflect.Uint }
func (p *plan) float() bool    { return p.kind-reflect.Float32 <= 1 }
func (p *plan) bits() int      { return 8 * int(p.typ.Size()) }

// keys reports whether the type can be a map's key, given the trait that would convert it.
func (p *plan) keys(converts trait) bool {
	return p.kind == reflect.String || p.signed() || p.unsigned() || converts != 0
}

// gather appends the fields of struct t, and those of the structs that it embeds.
func gather(all []field, t reflect.Type, outer *field) []field {
	for o := outer; o != nil; o = o.outer {
		if o.outer != nil && indirect(o.outer.plan.typ) == t {
			return all // it embeds itself
		}
	}
	for i := range t.NumField() {
		declared := t.Field(i)
		inner, tag := indirect(declared.Type), jsonTag(string(declared.Tag))
		embeds := declared.Anonymous && inner.Kind() == reflect.Struct
		if tag == "-" || declared.PkgPath != "" && !embeds {
			continue
		}
		f := field{name: declared.Name, plan: planOf(declared.Type), outer: outer, index: uint16(i)}
		if outer != nil {
			f.depth = outer.depth + 1
		}
		f.readTag(tag, inner.Kind())
		if kind := f.plan.kind; outer == nil && f.options&(plainName|inString) == plainName && f.plan.traits|f.plan.addrTraits == 0 &&
			(kind == reflect.String || kind == reflect.Int || kind == reflect.Int64) {
			f.options |= direct
		}
		if embeds && f.options&tagged == 0 {
			holder := f
			all = gather(all, inner, &holder)
		} else {
			all = append(all, f)
		}
	}
	return all
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		return t.Elem()
	}
	return t
}

func (f *field) readTag(tag string, kind reflect.Kind) {
	name, rest, _ := strings.Cut(tag, ",")
	valid := name != ""
	for _, r := range name {
		if r < 0x7f {
			valid = valid && r >= ' ' && r != '"' && r != '\'' && r != '\\' && r != '`'
		} else {
			valid = valid && isAlphanumeric(r)
		}
	}
	if valid {
		f.name, f.options = name, tagged
	}
	if plainEnd(f.name, 0) == len(f.name) {
		f.options |= plainName
	}
	for rest != "" {
		switch name, rest, _ = strings.Cut(rest, ","); {
		case name == "omitempty":
			f.options |= omitEmpty
		case name == "omitzero":
			f.options |= omitZero
		case name == "string" && (kind <= reflect.Float64 || kind == reflect.String):
			f.options |= inString
		}
	}
}

//orrery:needs widenames
func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// jsonTag finds the value of the key json among a tag's key:"value" pairs.
func jsonTag(tag string) string {
	for {
		for tag != "" && tag[0] == ' ' {
			tag = tag[1:]
		}
		colon := 0
		for colon < len(tag) && tag[colon] > ' ' && tag[colon] != ':' && tag[colon] != '"' {
			colon++
		}
		if colon == 0 || !strings.HasPrefix(tag[colon:], `:"`) {
			return ""
		}
		end, escaped := stringEnd(tag, colon+1)
		switch {
		case end > len(tag):
			return ""
		case tag[:colon] != "json":
			tag = tag[end:]
		case escaped:
			value, _ := strconv.Unquote(tag[colon+1 : end])
			return value
		default:
			return tag[colon+2 : end-1]
		}
	}
}

// visible keeps, of the fields of one name, the shallowest and then the tagged
// one. If that leaves a tie, it keeps none.
func visible(all []field) []field {
	kept := make([]field, 0, len(all))
	for i := range all {
		f, wins := &all[i], true
		for j := range all {
			if g := &all[j]; i != j && g.name == f.name && g.rank() <= f.rank() {
				wins = false
			}
		}
		if wins {
			kept = append(kept, *f)
		}
	}
	return kept
}

func (f *field) rank() int { return int(f.depth)<<8 - int(f.options&tagged) }

// in returns the field of struct v. A nil pointer to an embedded struct is
// filled if fill is set and it can be; otherwise ok is false and it is returned.
func (f *field) in(v reflect.Value, fill bool) (_ reflect.Value, ok bool) {
	if f.outer != nil {
		if v, ok = f.outer.in(v, fill); !ok {
			return v, false
		}
		if v.Kind() == reflect.Pointer {
			if v.IsNil() && (!fill || !allocate(v)) {
				return v, false
			}
			v = v.Elem()
		}
	}
	return v.Field(int(f.index)), true
}

func allocate(pointer reflect.Value) bool {
	if pointer.CanSet() {
		pointer.Set(reflect.New(pointer.Type().Elem()))
	}
	return pointer.CanSet()
}
