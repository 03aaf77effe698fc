package json

import (
	"errors"
	"reflect"
	"strings"

	"github.com/orrery/orrery/guest/internal/std/internal/host"
)

// A decoder stores a text whose syntax has been checked. As in Go, it goes on
// after a value of the wrong type, and stops at an error of a type's own method.
type decoder struct {
	scanner
	data       []byte
	stopped    bool
	useNumber  bool
	strictKeys bool
}

func Unmarshal(data []byte, v any) error {
	if storeFlat(host.String(data), reflect.ValueOf(v)) {
		return nil
	}
	if err := check(host.String(data)); err != nil {
		return err
	}
	return new(decoder).decode(data, v)
}

func (d *decoder) decode(data []byte, v any) error {
	target := reflect.ValueOf(v)
	switch {
	case v == nil:
		return &InvalidUnmarshalError{"nil"}
	case target.Kind() != reflect.Pointer:
		return &InvalidUnmarshalError{"non-pointer " + target.Type().String()}
	case target.IsNil():
		return &InvalidUnmarshalError{"nil " + target.Type().String()}
	}
	d.data, d.text = data, host.String(data)
	d.store(target.Elem(), planOf(target.Type().Elem()), false)
	return d.err
}

func (d *decoder) note(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *decoder) stop(err error) {
	if err != nil {
		d.err, d.stopped = err, true
	}
}

func (d *decoder) mismatch(found string, t reflect.Type) {
	d.note(&UnmarshalTypeError{Value: found, Type: t, Offset: int64(d.at)})
}

// wrongKind reports the value that begins with c, and passes it if it is a composite.
func (d *decoder) wrongKind(c byte, p *plan) {
	found := "number"
	switch c {
	case '"':
		found = "string"
	case 't', 'f':
		found = "bool"
	case '[':
		found = "array"
	case '{':
		found = "object"
	}
	if c|0x20 != '{' {
		d.mismatch(found, p.typ)
		return
	}
	d.at++
	d.mismatch(found, p.typ)
	d.at--
	d.value()
}

// raw passes the next value and returns its text.
func (d *decoder) raw() string {
	c := d.token()
	start := d.at
	switch {
	case c == '"':
		d.quoted()
	case c|0x20 == '{':
		d.value()
	default:
		for d.at++; d.at < len(d.text); d.at++ {
			if c := d.text[d.at]; c <= ' ' || c == ',' || c|0x20 == '}' {
				break
			}
		}
	}
	return d.text[start:d.at]
}

// more passes the bracket or comma before an item, or else the closing bracket.
func (d *decoder) more() bool {
	if d.stopped {
		return false
	}
	c := d.token()
	if d.at++; c == ',' || c|0x20 == '}' {
		return c == ','
	}
	if d.token()|0x20 != '}' {
		return true
	}
	d.at++
	return false
}

// name reads a key and its colon. The result may be a view of the input.
func (d *decoder) name() string {
	d.token()
	start := d.at + 1
	if end := plainEnd(d.text, start); d.text[end] == '"' && d.text[end+1] == ':' {
		d.at = end + 2
		return d.text[start:end]
	}
	name := unquote(d.raw())
	d.token()
	d.at++
	return name
}

// follow goes through pointers, making those that are nil, to where a value is stored.
func follow(v reflect.Value, p *plan, null bool) (reflect.Value, *plan) {
	for {
		if p.kind == reflect.Interface {
			held := v.Elem()
			if held.Kind() != reflect.Pointer || held.IsNil() || null && held.Elem().Kind() != reflect.Pointer ||
				held.Elem().Kind() == reflect.Interface && held.Pointer() == v.Addr().Pointer() {
				return v, p
			}
			v, p = held.Elem(), planOf(held.Type().Elem())
		} else if p.kind == reflect.Pointer && !null && (!v.IsNil() || allocate(v)) {
			v, p = v.Elem(), p.elem
		} else {
			return v, p
		}
	}
}

// store reads the next value into v.
func (d *decoder) store(v reflect.Value, p *plan, quoted bool) {
	c := d.token()
	start := d.at
	if quoted && c != 'n' {
		d.storeQuoted(v, p)
		return
	}
	v, p = follow(v, p, c == 'n')
	if u := p.receiver(v, readsJSON); u != nil {
		d.value()
		d.stop(u.(Unmarshaler).UnmarshalJSON(d.data[start:d.at:d.at]))
		return
	}
	switch {
	case c|0x20 != '{':
		d.literal(d.raw(), v, p)
	case p.addrTraits&readsText != 0:
		d.wrongKind(c, p)
	case p.isAny():
		d.storeAny(v, d.generic())
	case c == '[' && (p.kind == reflect.Slice || p.kind == reflect.Array):
		d.list(v, p)
	case c == '{' && p.kind == reflect.Struct:
		d.object(v, p)
	case c == '{' && p.kind == reflect.Map:
		d.entries(v, p)
	default:
		d.wrongKind(c, p)
	}
}

func (p *plan) isAny() bool { return p.kind == reflect.Interface && p.typ.NumMethod() == 0 }

func (d *decoder) storeAny(v reflect.Value, x any) {
	if x != nil {
		v.Set(reflect.ValueOf(x))
	}
}

// storeQuoted reads a field with the option "string".
func (d *decoder) storeQuoted(v reflect.Value, p *plan) {
	if c := d.token(); c != '"' {
		if text := d.raw(); c <= '9' {
			d.genericLiteral(text) // Go first reports a number that is out of range
		}
		d.note(misquoted("unquoted value", p))
		return
	}
	text := unquote(d.raw())
	if text == "" {
		d.note(misquoted(`""`, p))
		return
	}
	c := text[0]
	v, p = follow(v, p, c == 'n')
	switch u := p.receiver(v, readsJSON); {
	case u != nil:
		d.stop(u.(Unmarshaler).UnmarshalJSON([]byte(text)))
	case text == "null",
		c == '"' && text[len(text)-1] == '"' && check(text) == nil,
		p.kind == reflect.Bool && (text == "true" || text == "false"),
		(c == '-' || c-'0' < 10) && (p.signed() || p.unsigned() || p.float() || p.traits&isNumber != 0):
		d.literal(text, v, p)
	case c == 'n' || c == 't' || c == 'f':
		d.note(misquoted(quote(text), p))
	default:
		d.stop(misquoted(quote(text), p))
	}
}

func misquoted(found string, p *plan) error {
	return errors.New("json: invalid use of ,string struct tag, trying to unmarshal " + found + " into " + p.typ.String())
}

func (d *decoder) literal(text string, v reflect.Value, p *plan) {
	c := text[0]
	numeric := c != '"' && c <= '9'
	switch {
	case c == 'n':
		if reflect.Interface <= p.kind && p.kind <= reflect.Slice {
			v.SetZero()
		}
	case p.addrTraits&readsText != 0 && v.CanInterface():
		if c == '"' {
			d.stop(v.Addr().Interface().(textUnmarshaler).UnmarshalText([]byte(unquote(text))))
		} else {
			d.wrongKind(c, p)
		}
	case p.traits&isNumber != 0 && c <= '9':
		number := text
		if c == '"' {
			number = unquote(text)
		}
		if c == '"' && !validNumber(number) {
			d.stop(errors.New("json: invalid number literal, trying to unmarshal " + quote(text) + " into Number"))
		} else {
			v.SetString(strings.Clone(number))
		}
	case c == '"' && p.kind == reflect.String:
		v.SetString(strings.Clone(unquote(text)))
	case numeric && (p.signed() || p.unsigned() || p.float()):
		d.setNumber(text, v, p)
	case c > '9' && p.kind == reflect.Bool:
		v.SetBool(c == 't')
	case c == '"' && p.kind == reflect.Slice && p.elem.kind == reflect.Uint8:
		d.base64(unquote(text), v)
	case p.kind == reflect.Interface:
		if x := d.genericLiteral(text); p.isAny() {
			d.storeAny(v, x)
		} else {
			d.wrongKind(c, p)
		}
	default:
		d.wrongKind(c, p)
	}
}

func (d *decoder) setNumber(text string, v reflect.Value, p *plan) bool {
	if !p.float() {
		if n, ok := integer(text, p); ok && p.signed() {
			v.SetInt(int64(n))
			return true
		} else if ok {
			v.SetUint(n)
			return true
		}
	} else if f, status := host.ParseFloat(text, p.bits()); status == host.OK {
		v.SetFloat(f)
		return true
	}
	d.mismatch("number "+text, p.typ)
	return false
}

// integer reads a decimal number that fits p's type. It is a fraction of strconv's code and fuel.
func integer(text string, p *plan) (n uint64, ok bool) {
	limit, negative := ^uint64(0)>>(-p.bits()&63), false
	if p.signed() {
		limit >>= 1
		if text != "" && (text[0] == '-' || text[0] == '+') {
			if negative, text = text[0] == '-', text[1:]; negative {
				limit++
			}
		}
	}
	for i := range len(text) {
		digit := uint64(text[i] - '0')
		if digit > 9 || n > (limit-digit)/10 {
			return 0, false
		}
		n = n*10 + digit
	}
	if negative {
		n = -n
	}
	return n, text != ""
}

// generic reads the next value as maps, slices and basic types.
func (d *decoder) generic() any {
	switch d.token() {
	case '[':
		list := []any{}
		for d.more() {
			list = append(list, d.generic())
		}
		return list
	case '{':
		object := map[string]any{}
		for d.more() {
			name := strings.Clone(d.name())
			object[name] = d.generic()
		}
		return object
	}
	return d.genericLiteral(d.raw())
}

func (d *decoder) genericLiteral(text string) any {
	switch c := text[0]; {
	case c == '"':
		return strings.Clone(unquote(text))
	case c == 'n':
		return nil
	case c > '9':
		return c == 't'
	case d.useNumber:
		return Number(strings.Clone(text))
	}
	f, status := host.ParseFloat(text, 64)
	if status != host.OK {
		d.mismatch("number "+text, reflect.TypeOf(f))
		return nil
	}
	return f
}

func (d *decoder) list(v reflect.Value, p *plan) {
	n := 0
	for ; d.more(); n++ {
		if p.kind == reflect.Slice && n == v.Len() {
			if layered && host.NeedsRoom(n, v.Cap()) {
				makeRoom(v)
			}
			if n == v.Cap() {
				grown := reflect.MakeSlice(p.typ, n, max(2, 2*n))
				for i := range n {
					grown.Index(i).Set(v.Index(i))
				}
				v.Set(grown)
			}
			v.SetLen(n + 1)
		}
		if n < v.Len() {
			d.store(v.Index(n), p.elem, false)
		} else {
			d.value()
		}
	}
	switch {
	case d.stopped:
	case p.kind == reflect.Array:
		for ; n < v.Len(); n++ {
			v.Index(n).SetZero()
		}
	case n == 0:
		v.Set(reflect.MakeSlice(p.typ, 0, 0))
	default:
		v.SetLen(n)
	}
}

// find prefers an exact name to one that differs in case.
func (p *plan) find(name string) *field {
	for i := range p.fields {
		if p.fields[i].name == name {
			return &p.fields[i]
		}
	}
	for i := range p.fields {
		if foldsToASCII(name, p.fields[i].name) || foldsToAny(name, p.fields[i].name) {
			return &p.fields[i]
		}
	}
	return nil
}

// foldsToASCII is strings.EqualFold where name is ASCII, which takes no tables.
func foldsToASCII(key, name string) bool {
	for _, r := range key {
		switch r {
		case '\u212a': // the kelvin sign
			r = 'k'
		case '\u017f': // the long s
			r = 's'
		}
		if name == "" || r >= 0x80 || lower(byte(r)) != lower(name[0]) {
			return false
		}
		name = name[1:]
	}
	return name == ""
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c | 0x20
	}
	return c
}

//orrery:needs widenames
func foldsToAny(key, name string) bool { return strings.EqualFold(key, name) }

func (d *decoder) object(v reflect.Value, p *plan) {
	for d.more() {
		name := d.name()
		f := p.find(name)
		if f == nil {
			if d.value(); d.strictKeys {
				d.note(errors.New("json: unknown field " + quote(name)))
			}
			continue
		}
		item, ok := f.in(v, true)
		if !ok {
			d.value()
			d.note(errors.New("json: cannot set embedded pointer to unexported struct: " + item.Type().Elem().String()))
			continue
		}
		clean := d.err == nil
		if d.store(item, f.plan, f.options&inString != 0); d.err != nil && (clean || d.stopped) {
			locate(d.err, f, p)
		}
	}
}

// locate adds a field to an error's path on the way out, so that success pays nothing for it.
func locate(err error, f *field, p *plan) {
	e, ok := err.(*UnmarshalTypeError) //nolint:errorlint // Go does not look inside either
	if !ok {
		return
	}
	if e.Field == "" {
		e.Struct, e.Field, f = p.typ.Name(), f.name, f.outer
	}
	for ; f != nil; f = f.outer {
		e.Field = f.name + "." + e.Field
	}
}

func (d *decoder) entries(v reflect.Value, p *plan) {
	keys := planOf(p.typ.Key())
	if !keys.keys(keys.addrTraits & readsText) {
		d.wrongKind('{', p)
		return
	}
	if v.IsNil() {
		v.Set(reflect.MakeMap(p.typ))
	}
	key, item := reflect.New(keys.typ).Elem(), reflect.New(p.elem.typ).Elem()
	for d.more() {
		name := d.name()
		key.SetZero()
		item.SetZero()
		switch d.store(item, p.elem, false); {
		case d.stopped:
		case keys.addrTraits&readsText != 0:
			d.stop(key.Addr().Interface().(textUnmarshaler).UnmarshalText([]byte(name)))
		case keys.kind == reflect.String:
			key.SetString(strings.Clone(name))
		case !d.setNumber(name, key, keys):
			continue
		}
		if !d.stopped {
			v.SetMapIndex(key, item)
		}
	}
}
