package fmt

import (
	"reflect"
	"strings"
	"unicode/utf8"
)

// A spec is what stands between a percent sign and its verb.
type spec struct {
	width, precision                int
	hasWidth, hasPrecision          bool
	minus, plus, sharp, space, zero bool
	names                           bool // %+v
	syntax                          bool // %#v
	bare                            bool // there is only a verb, as in most directives
}

// maxWidth bounds widths, precisions and operand numbers.
const maxWidth = 1_000_000

// number reads the digits that s starts with. One that is too long takes all of s.
func number(s string) (n int, ok bool, rest string) {
	for ; s != "" && s[0]-'0' < 10; s = s[1:] {
		if n > maxWidth {
			return 0, false, ""
		}
		n, ok = n*10+int(s[0]-'0'), true
	}
	return n, ok, s
}

// A cursor is a place in a format and in its operands.
type cursor struct {
	format    string
	args      []any
	next      int
	indexed   bool // the last thing read was [n]
	badIndex  bool
	reordered bool
}

func (c *cursor) take(b byte) bool {
	if c.format == "" || c.format[0] != b {
		return false
	}
	c.format = c.format[1:]
	return true
}

// index reads [n], if it comes next.
func (c *cursor) index() {
	if c.indexed = false; !c.take('[') {
		return
	}
	c.reordered = true
	for end := 0; len(c.format) > 1 && end < len(c.format); end++ {
		if c.format[end] == ']' {
			n, ok, rest := number(c.format[:end])
			c.format, c.indexed = c.format[end+1:], ok && rest == ""
			if c.indexed && 1 <= n && n <= len(c.args) {
				c.next = n - 1
				return
			}
			break
		}
	}
	c.badIndex = true
}

// star takes a width or precision from the operands.
func (c *cursor) star() (n int, ok bool) {
	c.indexed = false
	if c.next >= len(c.args) {
		return 0, false
	}
	v := reflect.ValueOf(c.args[c.next])
	c.next++
	switch kind := v.Kind(); {
	case isSigned(kind) && -maxWidth <= v.Int() && v.Int() <= maxWidth:
		return int(v.Int()), true
	case isUnsigned(kind) && v.Uint() <= maxWidth:
		return int(v.Uint()), true
	}
	return 0, false
}

func (p *printer) flags() {
	for c := &p.cursor; c.format != ""; c.format = c.format[1:] {
		switch c.format[0] {
		case '-':
			p.minus = true
		case '+':
			p.plus = true
		case '#':
			p.sharp = true
		case ' ':
			p.space = true
		case '0':
			p.zero = true
		default:
			return
		}
	}
}

// sizes reads the width, the precision and the operand numbers among them.
func (p *printer) sizes() {
	c := &p.cursor
	c.index()
	if c.take('*') {
		if p.width, p.hasWidth = c.star(); !p.hasWidth {
			p.put("%!(BADWIDTH)")
		} else if p.width < 0 {
			p.width, p.minus, p.zero = -p.width, true, false
		}
	} else {
		p.width, p.hasWidth, c.format = number(c.format)
		c.badIndex = c.badIndex || c.indexed && p.hasWidth
	}
	if len(c.format) > 1 && c.take('.') {
		c.badIndex = c.badIndex || c.indexed
		c.index()
		if !c.take('*') {
			p.precision, _, c.format = number(c.format)
			p.hasPrecision = true
		} else if n, ok := c.star(); ok && n >= 0 {
			p.precision, p.hasPrecision = n, true
		} else {
			p.put("%!(BADPREC)")
		}
	}
	if !c.indexed {
		c.index()
	}
}

// directive prints what follows a percent sign.
func (p *printer) directive() {
	c := &p.cursor
	p.spec, c.badIndex = spec{}, false
	if p.bare = c.format != "" && c.format[0] >= 'a'; !p.bare {
		p.flags()
		p.sizes()
	}
	verb, size := utf8.DecodeRuneInString(c.format)
	c.format = c.format[size:]
	switch {
	case size == 0:
		p.put("%!(NOVERB)")
	case verb == '%':
		p.put("%")
	case c.badIndex:
		p.complain(verb, "BADINDEX)")
	case c.next >= len(c.args):
		p.complain(verb, "MISSING)")
	default:
		if verb == 'w' {
			p.wrapped = append(p.wrapped, c.next)
		}
		if verb == 'v' || verb == 'w' {
			p.names, p.syntax, p.plus, p.sharp = p.plus, p.sharp, false, false
		}
		p.operand(c.args[c.next], verb)
		c.next++
	}
}

func (p *printer) complain(verb rune, text string) {
	p.put("%!")
	p.put(string(verb))
	p.put("(")
	p.put(text)
}

func (p *printer) printf(format string, args []any) *printer {
	c := &p.cursor
	c.args = args
	for format != "" {
		end := strings.IndexByte(format, '%')
		if end < 0 {
			p.put(format)
			break
		}
		p.put(format[:end])
		c.format = format[end+1:]
		p.directive()
		format = c.format
	}
	if !c.reordered && c.next < len(args) {
		p.spec = spec{}
		lead := "%!(EXTRA "
		for _, arg := range args[c.next:] {
			p.put(lead)
			p.typed(reflect.ValueOf(arg))
			lead = ", "
		}
		p.put(")")
	}
	return p
}
