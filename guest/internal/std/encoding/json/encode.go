package json

import (
	"errors"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/orrery/orrery/guest/internal/std/internal/host"
	"github.com/orrery/orrery/guest/internal/std/internal/order"
)

type encoder struct {
	buf     []byte
	err     error
	rawHTML bool
	depth   int
	path    []reflect.Value // the references being followed, below cycleDepth
}

// cycleDepth is how deep a value must be before the search for cycles begins.
const cycleDepth = 24

func Marshal(v any) ([]byte, error) { return marshal(v, false) }

// marshal keeps no buffer between calls: garbage that nothing points to never reaches an episode's state.
func marshal(v any, rawHTML bool) ([]byte, error) {
	room := 128
	if s, ok := v.(string); ok {
		room = len(s) + len(s)>>4 + 8
	}
	e := &encoder{buf: make([]byte, 0, room), rawHTML: rawHTML}
	if e.anything(v); e.err != nil {
		return nil, e.err
	}
	return e.buf, nil
}

// put has a branch so that it is not inlined, which would cost kilobytes.
func (e *encoder) put(s string) {
	if s != "" {
		e.buf = append(e.buf, s...)
	}
}

func (e *encoder) mark(c byte) { e.buf = append(e.buf, c) }

func (e *encoder) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// anything needs no plan for the types that an interface most often holds.
func (e *encoder) anything(x any) {
	if e.err != nil {
		return
	}
	switch x := x.(type) {
	case string:
		e.text(x)
	case int:
		e.integer(int64(x))
	case float64:
		e.float(x, 64)
	case map[string]any:
		if !e.members(x) {
			e.dynamic(reflect.ValueOf(x))
		}
	default:
		e.dynamic(reflect.ValueOf(x))
	}
}

//go:noinline
func (e *encoder) integer(i int64) { e.buf = host.AppendFresh(e.buf, host.Decimal(i)) }

func (e *encoder) dynamic(v reflect.Value) {
	if v.IsValid() {
		e.value(v, planOf(v.Type()), false)
	} else {
		e.put("null")
	}
}

func (e *encoder) value(v reflect.Value, p *plan, quoted bool) {
	if e.err != nil || p.addrTraits&(writesJSON|writesText) != 0 && e.custom(v, p) {
		return
	}
	if p.signed() && !quoted {
		e.integer(v.Int())
		return
	}
	switch p.kind {
	case reflect.String:
		if p.traits&isNumber != 0 {
			e.scalar(v, p, quoted)
			return
		}
		start := len(e.buf)
		if e.text(v.String()); quoted {
			once := string(e.buf[start:])
			e.buf = e.buf[:start]
			e.text(once)
		}
	case reflect.Struct:
		e.object(v, p)
	case reflect.Array:
		e.list(v, p)
	case reflect.Interface:
		if v.CanInterface() {
			e.anything(v.Interface())
		} else {
			e.dynamic(v.Elem())
		}
	case reflect.Map, reflect.Pointer, reflect.Slice:
		e.reference(v, p, quoted)
	default:
		e.scalar(v, p, quoted)
	}
}

// custom lets a value write itself, and reports whether it did.
func (e *encoder) custom(v reflect.Value, p *plan) bool {
	var data []byte
	var err error
	method, receiver := "MarshalJSON", p.receiver(v, writesJSON)
	if receiver != nil {
		if data, err = receiver.(Marshaler).MarshalJSON(); err == nil {
			err = e.compact(host.String(data))
		}
	} else if method, receiver = "MarshalText", p.receiver(v, writesText); receiver != nil {
		data, err = receiver.(textMarshaler).MarshalText()
		e.text(host.String(data))
	}
	if err != nil {
		e.fail(&MarshalerError{p.typ, err, method})
	}
	return receiver != nil
}

func (e *encoder) scalar(v reflect.Value, p *plan, quoted bool) {
	if quoted {
		e.mark('"')
	}
	switch {
	case p.signed():
		e.integer(v.Int())
	case p.unsigned():
		e.buf = strconv.AppendUint(e.buf, v.Uint(), 10)
	case p.float():
		e.float(v.Float(), p.bits())
	case p.kind == reflect.Bool:
		e.put(strconv.FormatBool(v.Bool()))
	case p.kind != reflect.String:
		e.fail(&UnsupportedTypeError{p.typ})
	case v.String() == "":
		e.mark('0')
	case validNumber(v.String()):
		e.put(v.String())
	default:
		e.fail(errors.New("json: invalid number literal " + quote(v.String())))
	}
	if quoted {
		e.mark('"')
	}
}

func (e *encoder) float(f float64, bits int) {
	small, large := 1e-6, 1e21
	if bits == 32 {
		small, large = float64(float32(1e-6)), float64(float32(1e21))
	}
	if bits == 64 && e.amount(f) {
		return
	}
	verb := byte('f')
	if f != 0 && -small < f && f < small || f <= -large || f >= large {
		verb = 'e'
	}
	text := host.FormatFloat(f, verb, -1, bits)
	last := len(text) - 1
	if text[last] > '9' { // NaN or Inf
		e.fail(&UnsupportedValueError{string(text)})
	} else if verb == 'e' && text[last-2] == '-' && text[last-1] == '0' {
		text[last-1], text = text[last], text[:last] // e-07 is written e-7
	}
	e.put(host.String(text))
}

// amount is float for one that needs no exponent. It reports whether it has written f.
//
//orrery:needs floats
func (e *encoder) amount(f float64) bool {
	size := max(f, -f)
	usual := f == 0 || 1e-6 <= size && size < 1e21
	if usual {
		e.buf = host.AppendFresh(e.buf, host.Fixed(f, -1))
	}
	return usual
}

// unsafeInHTML reports whether a rune could end a script that holds the JSON.
func unsafeInHTML(r rune) bool { return r|2 == '>' || r == '&' || r|1 == '\u2029' }

func (e *encoder) escape(r rune) {
	e.mark('\\')
	if i := strings.IndexByte(escaped, byte(r)); i >= 0 && r < utf8.RuneSelf {
		e.mark(escapes[i])
		return
	}
	e.mark('u')
	for shift := 12; shift >= 0; shift -= 4 {
		e.mark(hexDigits[r>>shift&15])
	}
}

func (e *encoder) text(s string) {
	i := plainEnd(s, 0)
	if i == len(s) {
		quoted := e.extend(len(s) + 2)
		copy(quoted[1:], s)
		quoted[0], quoted[len(s)+1] = '"', '"'
		return
	}
	e.mark('"')
	for ; i < len(s); i = plainEnd(s, i) {
		if s[i] == '\n' {
			line := e.extend(i + 2)
			copy(line, s[:i])
			line[i], line[i+1], s, i = '\\', 'n', s[i+1:], 0
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if i += size; r < ' ' || r == '"' || r == '\\' || r == utf8.RuneError && size == 1 ||
			unsafeInHTML(r) && (!e.rawHTML || size > 1) {
			e.put(s[:i-size])
			e.escape(r)
			s, i = s[i:], 0
		}
	}
	e.put(s)
	e.mark('"')
}

// compact writes a JSON text without its white space.
func (e *encoder) compact(text string) error {
	if err := check(text); err != nil {
		return err
	}
	written, inString := 0, false
	for i := 0; i < len(text); i++ {
		if inString {
			i = plainEnd(text, i)
		}
		switch c := text[i]; {
		case c == '"':
			inString = !inString
		case c <= ' ':
			e.put(text[written:i])
			written = i + 1
		case !inString:
		case c == '\\':
			i++
		case !e.rawHTML:
			if r, size := utf8.DecodeRuneInString(text[i:]); unsafeInHTML(r) {
				e.put(text[written:i])
				e.escape(r)
				written = i + size
			}
		}
	}
	e.put(text[written:])
	return nil
}

func (e *encoder) reference(v reflect.Value, p *plan, quoted bool) {
	if p.kind == reflect.Map && p.typ.Key().Kind() != reflect.String {
		if key := planOf(p.typ.Key()); !key.keys(key.traits&writesText) && (key.kind != reflect.Pointer || key.elem.addrTraits&writesText == 0) {
			e.fail(&UnsupportedTypeError{p.typ})
			return
		}
	}
	if v.IsNil() {
		e.put("null")
		return
	}
	path := e.path
	if e.depth++; e.depth > cycleDepth {
		for _, w := range path {
			if w.Pointer() == v.Pointer() && w.Type() == p.typ && (p.kind != reflect.Slice || w.Len() == v.Len()) {
				e.fail(&UnsupportedValueError{"encountered a cycle via " + p.typ.String()})
			}
		}
		e.path = append(path, v)
	}
	switch {
	case p.kind == reflect.Pointer:
		e.value(v.Elem(), p.elem, quoted)
	case p.kind == reflect.Map:
		e.entries(v, p)
	case p.elem.kind == reflect.Uint8 && p.elem.addrTraits&(writesJSON|writesText) == 0:
		e.base64(v)
	default:
		e.list(v, p)
	}
	e.depth--
	e.path = e.path[:len(path)]
}

// end closes an array or object, in which every item is followed by a comma.
func (e *encoder) end(closer byte) {
	if last := len(e.buf) - 1; e.buf[last] == ',' {
		e.buf = e.buf[:last]
	}
	e.mark(closer)
}

func (e *encoder) list(v reflect.Value, p *plan) {
	e.mark('[')
	for i := range v.Len() {
		if layered && len(e.buf) > partSize {
			e.drain()
		}
		e.value(v.Index(i), p.elem, false)
		e.mark(',')
	}
	e.end(']')
}

func (e *encoder) object(v reflect.Value, p *plan) {
	separator := byte('{')
	for i := range p.fields {
		f := &p.fields[i]
		if f.options&direct != 0 {
			if e.direct(separator, f, v.Field(int(f.index))) {
				separator = ','
			}
			continue
		}
		item, ok := f.in(v, false)
		if !ok || f.options&omitEmpty != 0 && isEmpty(item, f.plan) || f.options&omitZero != 0 && saysZero(item, f.plan) {
			continue
		}
		if f.options&plainName != 0 {
			e.key(separator, f.name)
		} else {
			e.mark(separator)
			e.text(f.name)
			e.mark(':')
		}
		e.value(item, f.plan, f.options&inString != 0)
		separator = ','
	}
	if separator == '{' {
		e.mark('{')
	}
	e.mark('}')
}

// direct writes such a field with its name, and reports whether it has.
//
//orrery:inline
func (e *encoder) direct(separator byte, f *field, item reflect.Value) bool {
	omits := f.options&(omitEmpty|omitZero) != 0
	if f.plan.kind == reflect.String {
		if omits && item.String() == "" {
			return false
		}
		e.key(separator, f.name)
		e.text(item.String())
		return true
	}
	n := item.Int()
	if omits && n == 0 {
		return false
	}
	e.key(separator, f.name)
	e.integer(n)
	return true
}

// extend returns n more bytes of the buffer, to be filled.
//
//orrery:inline
func (e *encoder) extend(n int) []byte {
	at := len(e.buf)
	if at+n > cap(e.buf) {
		e.enlarge(at + n)
	}
	e.buf = e.buf[:at+n]
	return e.buf[at:]
}

//go:noinline
func (e *encoder) enlarge(need int) {
	e.buf = append(make([]byte, 0, need+max(len(e.buf)/2, 128)), e.buf...)
}

// key writes a plain name and the marks around it in one step.
func (e *encoder) key(separator byte, name string) {
	key := e.extend(len(name) + 4)
	copy(key[2:], name)
	key[0], key[1], key[len(name)+2], key[len(name)+3] = separator, '"', '"', ':'
}

func (e *encoder) entries(v reflect.Value, p *plan) {
	names, values := make([]string, v.Len()), make([]reflect.Value, v.Len())
	n := 0
	for entry := v.MapRange(); n < len(names) && entry.Next(); n++ {
		values[n] = entry.Value()
		names[n] = e.keyName(entry.Key())
	}
	e.mark('{')
	for _, i := range order.OfTexts(names[:n]) {
		e.name(names[i])
		e.value(values[i], p.elem, false)
		e.mark(',')
	}
	e.end('}')
}

// members is entries for the commonest map, short of the depth at which cycles are sought.
// It reports whether it has written m.
//
//orrery:needs anymaps
func (e *encoder) members(m map[string]any) bool {
	if m == nil || e.depth >= cycleDepth {
		return false
	}
	names, values := make([]string, len(m)), make([]any, len(m))
	n := 0
	for name, value := range m {
		names[n], values[n] = name, value
		n++
	}
	e.depth++
	e.mark('{')
	for _, i := range order.OfTexts(names) {
		e.name(names[i])
		e.anything(values[i])
		e.mark(',')
	}
	e.end('}')
	e.depth--
	return true
}

// name begins an entry of a map.
func (e *encoder) name(name string) {
	if layered && len(e.buf) > partSize {
		e.drain()
	}
	e.text(name)
	e.mark(':')
}

func (e *encoder) keyName(key reflect.Value) string {
	if key.Kind() == reflect.String {
		return key.String()
	}
	m, ok := key.Interface().(textMarshaler)
	switch {
	case !ok && key.Kind() <= reflect.Int64:
		return strconv.FormatInt(key.Int(), 10)
	case !ok:
		return strconv.FormatUint(key.Uint(), 10)
	case key.Kind() == reflect.Pointer && key.IsNil():
		return ""
	}
	text, err := m.MarshalText()
	if err != nil {
		e.fail(&MarshalerError{key.Type(), err, "MarshalText"})
	}
	return string(text)
}

const base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

func (e *encoder) base64(v reflect.Value) {
	e.mark('"')
	var held, bits uint64
	for i := range v.Len() {
		held = held<<8 | v.Index(i).Uint()
		for bits += 8; bits >= 6; bits -= 6 {
			e.mark(base64Digits[held>>(bits-6)&63])
		}
	}
	if bits > 0 {
		e.mark(base64Digits[held<<(6-bits)&63])
		e.put("=="[bits/4:])
	}
	e.mark('"')
}

func isEmpty(v reflect.Value, p *plan) bool {
	switch p.kind {
	case reflect.Array, reflect.Map, reflect.Slice:
		return v.Len() == 0
	case reflect.Struct, reflect.Func:
		return false
	}
	return isZero(v)
}

// saysZero asks the IsZero method, if there is one.
func saysZero(v reflect.Value, p *plan) bool {
	switch {
	case p.kind == reflect.Pointer && !v.IsNil() && p.elem.addrTraits&knowsZero != 0:
		return saysZero(v.Elem(), p.elem)
	case p.addrTraits&knowsZero == 0 || !v.CanInterface():
		return isZero(v)
	}
	boxed := reflect.New(p.typ)
	boxed.Elem().Set(v)
	return boxed.Interface().(zeroer).IsZero()
}

func isZero(v reflect.Value) bool {
	zero := true
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		return !v.Bool()
	case kind <= reflect.Int64:
		return v.Int() == 0
	case kind <= reflect.Uintptr:
		return v.Uint() == 0
	case kind <= reflect.Float64:
		return v.Float() == 0
	case kind == reflect.String:
		return v.String() == ""
	case kind == reflect.Array:
		for i := 0; zero && i < v.Len(); i++ {
			zero = isZero(v.Index(i))
		}
	case kind == reflect.Struct:
		for i := 0; zero && i < v.Type().NumField(); i++ {
			zero = isZero(v.Field(i))
		}
	default:
		return v.IsNil()
	}
	return zero
}
