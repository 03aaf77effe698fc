package fmt

import (
	"cmp"
	"reflect"
	"strconv"

	"github.com/orrery/orrery/guest/internal/std/internal/host"
	"github.com/orrery/orrery/guest/internal/std/internal/order"
)

func isSigned(k reflect.Kind) bool   { return k-reflect.Int <= reflect.Int64-reflect.Int }
func isUnsigned(k reflect.Kind) bool { return k-reflect.Uint <= reflect.Uintptr-reflect.Uint }
func isFloat(k reflect.Kind) bool    { return k-reflect.Float32 <= 1 }

func isTextVerb(verb rune) bool { return verb == 's' || verb == 'q' || verb == 'x' || verb == 'X' }

// operand prints one argument of the call.
func (p *printer) operand(arg any, verb rune) {
	// The commonest types need neither reflection nor a search for methods.
	done := false
	switch x := arg.(type) {
	case string:
		done = p.text(x, verb)
	case int:
		if done = verb == 'd' && p.bare; done {
			p.buf = strconv.AppendInt(p.buf, int64(x), 10)
		} else {
			done = p.integer(uint64(x), true, verb)
		}
	case float64:
		done = p.float(x, 64, verb)
	case []byte:
		if done = verb != 'T' && verb != 'p'; done {
			name := "[]byte"
			if verb == 'w' {
				name = "[]uint8"
			}
			p.elements(reflect.ValueOf(arg), name, verb)
		}
	case nil:
		if done = verb == 'v' || verb == 'T'; done {
			p.padded("<nil>")
		}
	}
	if done {
		return
	}
	v := reflect.ValueOf(arg)
	switch {
	case arg == nil || verb == 'p' && !p.address(v, verb):
		p.wrongVerb(v, verb)
	case verb == 'T':
		p.text(v.Type().String(), 's')
	case verb != 'p':
		p.value(v, verb, true)
	}
}

// typed prints type=value.
func (p *printer) typed(v reflect.Value) {
	if !v.IsValid() {
		p.put("<nil>")
		return
	}
	p.put(v.Type().String())
	p.put("=")
	if v.CanInterface() {
		p.operand(v.Interface(), 'v')
	} else {
		p.value(v, 'v', true)
	}
}

func (p *printer) wrongVerb(v reflect.Value, verb rune) {
	p.complain(verb, "")
	p.plain = true
	p.typed(v)
	p.plain = false
	p.put(")")
}

// method lets a value print itself, and reports whether it did.
func (p *printer) method(v reflect.Value, verb rune) bool {
	arg := v.Interface()
	if verb == 'w' {
		if _, ok := arg.(error); !ok || !p.wraps {
			p.wrongVerb(v, verb)
			return true
		}
		verb = 'v'
	}
	name := ""
	if _, ok := arg.(Formatter); ok {
		name = "Format"
	} else if p.syntax {
		if _, ok := arg.(GoStringer); ok {
			name = "GoString"
		}
	} else if verb == 'v' || isTextVerb(verb) {
		switch arg.(type) {
		case error:
			name = "Error"
		case Stringer:
			name = "String"
		}
	}
	if name != "" {
		p.call(arg, name, verb)
	}
	return name != ""
}

func (p *printer) call(arg any, name string, verb rune) {
	defer func() {
		if failure := recover(); failure != nil {
			p.rescue(arg, name, verb, failure)
		}
	}()
	switch name[0] {
	case 'F':
		arg.(Formatter).Format(p, verb)
	case 'G':
		p.text(arg.(GoStringer).GoString(), 's')
	case 'E':
		p.text(arg.(error).Error(), verb)
	default:
		p.text(arg.(Stringer).String(), verb)
	}
}

// rescue prints the panic of a method in place of its result.
func (p *printer) rescue(arg any, name string, verb rune, failure any) {
	if v := reflect.ValueOf(arg); v.Kind() == reflect.Pointer && v.IsNil() {
		p.put("<nil>")
		return
	}
	if p.rescuing {
		panic(failure)
	}
	saved := p.spec
	p.spec, p.rescuing = spec{}, true
	p.complain(verb, "PANIC="+name+" method: ")
	p.operand(failure, 'v')
	p.put(")")
	p.spec, p.rescuing = saved, false
	p.width, p.precision = 0, 0 // Go loses them too
}

// value prints an operand, if top is set, or a part of one.
func (p *printer) value(v reflect.Value, verb rune, top bool) {
	if v.Kind() == reflect.Interface {
		switch {
		case !v.IsNil():
			p.value(v.Elem(), verb, false)
		case p.syntax:
			p.put(v.Type().String() + "(nil)")
		default:
			p.put("<nil>")
		}
		return
	}
	if !p.plain && v.CanInterface() && p.method(v, verb) {
		return
	}
	suits := true
	switch kind := v.Kind(); {
	case kind == reflect.String:
		suits = p.text(v.String(), verb)
	case isSigned(kind):
		suits = p.integer(uint64(v.Int()), true, verb)
	case isUnsigned(kind):
		suits = p.integer(v.Uint(), false, verb)
	case isFloat(kind):
		suits = p.float(v.Float(), 8*int(v.Type().Size()), verb)
	case kind == reflect.Bool:
		if suits = verb == 'v' || verb == 't'; suits {
			p.padded(strconv.FormatBool(v.Bool()))
		}
	case kind == reflect.Struct:
		p.fields(v, verb)
	case kind == reflect.Map:
		p.entries(v, verb)
	case kind == reflect.Slice || kind == reflect.Array:
		p.elements(v, v.Type().String(), verb)
	case kind == reflect.Pointer && top && isComposite(v.Elem().Kind()):
		p.put("&")
		p.value(v.Elem(), verb, false)
	default:
		suits = p.address(v, verb)
	}
	if !suits {
		p.wrongVerb(v, verb)
	}
}

func isComposite(k reflect.Kind) bool {
	return k == reflect.Struct || k == reflect.Map || k == reflect.Slice || k == reflect.Array
}

func (p *printer) address(v reflect.Value, verb rune) bool {
	if k := v.Kind(); k != reflect.Pointer && k != reflect.Func && k != reflect.Map && k != reflect.Slice {
		return false
	}
	at := uint64(v.Pointer())
	switch {
	case verb == 'v' && p.syntax:
		p.put("(" + v.Type().String() + ")(")
		if at == 0 {
			p.put("nil")
		} else {
			p.hex(at, true)
		}
		p.put(")")
	case verb == 'v' && at == 0:
		p.padded("<nil>")
	case verb == 'v' || verb == 'p':
		p.hex(at, !p.sharp)
	case verb == 'b' || verb == 'o' || verb == 'd' || verb == 'x' || verb == 'X':
		p.integer(at, false, verb)
	default:
		return false
	}
	return true
}

// either writes the second text under %#v, and otherwise the first.
func (p *printer) either(usual, syntax string) {
	if p.syntax {
		usual = syntax
	}
	p.put(usual)
}

func (p *printer) separate(i int) {
	if i > 0 {
		p.either(" ", ", ")
	}
}

// open begins a composite, and reports whether its parts and its end must follow.
func (p *printer) open(v reflect.Value, name, bracket string) bool {
	if p.syntax {
		p.put(name)
		if k := v.Kind(); (k == reflect.Map || k == reflect.Slice) && v.IsNil() {
			p.put("(nil)")
			return false
		}
	}
	p.either(bracket, "{")
	return true
}

func (p *printer) fields(v reflect.Value, verb rune) {
	t := v.Type()
	p.open(v, t.String(), "{")
	for i := range t.NumField() {
		p.separate(i)
		if p.names || p.syntax {
			p.put(t.Field(i).Name)
			p.put(":")
		}
		p.value(v.Field(i), verb, false)
	}
	p.put("}")
}

func (p *printer) elements(v reflect.Value, name string, verb rune) {
	if isTextVerb(verb) && v.Type().Elem().Kind() == reflect.Uint8 {
		data := make([]byte, v.Len())
		for i := range data {
			data[i] = byte(v.Index(i).Uint())
		}
		p.text(host.String(data), verb)
		return
	}
	if p.open(v, name, "[") {
		for i := range v.Len() {
			p.separate(i)
			p.value(v.Index(i), verb, false)
		}
		p.either("]", "}")
	}
}

func (p *printer) entries(v reflect.Value, verb rune) {
	if !p.open(v, v.Type().String(), "map[") {
		return
	}
	keys, values := order.Entries(v)
	for i, at := range order.Of(len(keys), func(i, j int) bool { return compare(keys[i], keys[j]) < 0 }) {
		p.separate(i)
		p.value(keys[at], verb, false)
		p.put(":")
		p.value(values[at], verb, false)
	}
	p.either("]", "}")
}

// compare orders two keys of a map. Go orders the types in an interface by
// their addresses; here they go by name.
func compare(a, b reflect.Value) (sign int) {
	switch kind := a.Kind(); {
	case kind == reflect.String:
		return cmp.Compare(a.String(), b.String())
	case isFloat(kind):
		return cmp.Compare(a.Float(), b.Float())
	case kind == reflect.Struct:
		for i := 0; sign == 0 && i < a.Type().NumField(); i++ {
			sign = compare(a.Field(i), b.Field(i))
		}
	case kind == reflect.Array:
		for i := 0; sign == 0 && i < a.Len(); i++ {
			sign = compare(a.Index(i), b.Index(i))
		}
	case kind == reflect.Interface && !a.IsNil() && !b.IsNil():
		if a, b = a.Elem(), b.Elem(); a.Type() == b.Type() {
			return compare(a, b)
		}
		return cmp.Compare(a.Type().String(), b.Type().String())
	default:
		return cmp.Compare(rank(a), rank(b))
	}
	return sign
}

func rank(v reflect.Value) uint64 {
	switch kind := v.Kind(); {
	case isSigned(kind):
		return uint64(v.Int()) + 1<<63
	case isUnsigned(kind):
		return v.Uint()
	case kind == reflect.Pointer:
		return uint64(v.Pointer())
	case kind == reflect.Bool && v.Bool(), kind == reflect.Interface && !v.IsNil():
		return 1
	}
	return 0
}
