package fmt

import (
	"strconv"
	"unicode/utf8"

	"github.com/orrery/orrery/guest/internal/std/internal/host"
)

// Each scalar is written in place and padded afterwards, which needs no second
// buffer. The functions that take a verb report whether it suits the type.

// put has a branch so that it is not inlined, which would cost kilobytes.
func (p *printer) put(s string) {
	if s != "" {
		p.buf = append(p.buf, s...)
	}
}

// insert puts n copies of c before position at.
func (p *printer) insert(at, n int, c byte) {
	if n <= 0 {
		return
	}
	end := len(p.buf)
	for range n {
		p.buf = append(p.buf, c)
	}
	copy(p.buf[at+n:], p.buf[at:end])
	for i := range n {
		p.buf[at+i] = c
	}
}

// pad brings what was written since start up to the width.
func (p *printer) pad(start int, zeros bool) {
	if p.width == 0 {
		return
	}
	lacking, fill := p.width-utf8.RuneCount(p.buf[start:]), byte(' ')
	if p.minus {
		start = len(p.buf)
	} else if zeros {
		fill = '0'
	}
	p.insert(start, lacking, fill)
}

func (p *printer) padded(s string) {
	start := len(p.buf)
	p.put(s)
	p.pad(start, p.zero)
}

func (p *printer) sign(negative bool) {
	switch {
	case negative:
		p.put("-")
	case p.plus:
		p.put("+")
	case p.space:
		p.put(" ")
	}
}

// digits writes at least so many digits of u.
func (p *printer) digits(u uint64, base, least int) {
	start := len(p.buf)
	p.buf = strconv.AppendUint(p.buf, u, base)
	p.insert(start, least-(len(p.buf)-start), '0')
}

func (p *printer) upper(start int) {
	for ; start < len(p.buf); start++ {
		if p.buf[start] >= 'a' {
			p.buf[start] -= 'a' - 'A'
		}
	}
}

func (p *printer) integer(u uint64, signed bool, verb rune) bool {
	base, prefix := 10, ""
	switch verb {
	case 'v':
		if p.syntax && !signed {
			p.hex(u, true)
			return true
		}
	case 'd':
	case 'b':
		base, prefix = 2, "0b"
	case 'o', 'O':
		base = 8
	case 'x', 'X':
		base, prefix = 16, "0x"
	default:
		return p.character(u, verb)
	}
	start := len(p.buf)
	if u != 0 || !p.hasPrecision || p.precision != 0 {
		negative := signed && int64(u) < 0
		if negative {
			u = -u
		}
		p.sign(negative)
		least := p.precision
		if p.zero && !p.minus && !p.hasPrecision {
			least = p.width - (len(p.buf) - start)
		}
		if verb == 'O' {
			p.put("0o")
		} else if p.sharp {
			p.put(prefix)
		}
		first := len(p.buf)
		p.digits(u, base, least)
		if base == 8 && p.sharp && p.buf[first] != '0' {
			p.insert(first, 1, '0')
		}
		if verb == 'X' {
			p.upper(start)
		}
	}
	p.pad(start, false)
	return true
}

func (p *printer) hex(u uint64, prefixed bool) {
	sharp := p.sharp
	p.sharp = prefixed
	p.integer(u, false, 'x')
	p.sharp = sharp
}

func (p *printer) character(u uint64, verb rune) bool {
	start, r := len(p.buf), rune(min(u, utf8.MaxRune+1))
	switch {
	case verb == 'c':
		p.buf = utf8.AppendRune(p.buf, r)
	case verb == 'q' && p.plus:
		p.buf = strconv.AppendQuoteRuneToASCII(p.buf, r)
	case verb == 'q':
		p.buf = strconv.AppendQuoteRune(p.buf, r)
	case verb == 'U':
		p.put("U+")
		p.digits(u, 16, max(4, p.precision))
		p.upper(start)
		if p.sharp && strconv.IsPrint(r) {
			p.put(" '" + string(r) + "'")
		}
	default:
		return false
	}
	p.pad(start, p.zero && verb != 'U')
	return true
}

func (p *printer) float(f float64, bits int, verb rune) bool {
	precision := -1
	switch verb {
	case 'v':
		verb = 'g'
	case 'F':
		verb, precision = 'f', 6
	case 'e', 'E', 'f':
		precision = 6
	case 'b', 'g', 'G', 'x', 'X':
	default:
		return false
	}
	if p.hasPrecision {
		precision = p.precision
	}
	start, text := len(p.buf), host.String(host.FormatFloat(f, byte(verb), precision, bits))
	switch {
	case text[0] == '+' && !p.space: // +Inf always shows a sign
		p.put("+")
	default:
		p.sign(text[0] == '-')
	}
	if text[0] < '0' {
		text = text[1:]
	}
	first, finite := len(p.buf), text[0] <= '9'
	p.put(text)
	if finite && p.sharp && verb != 'b' {
		p.keepPoint(first, verb, precision)
	}
	if finite && p.zero && !p.minus {
		p.insert(first, p.width-(len(p.buf)-start), '0')
	}
	p.pad(start, false)
	return true
}

// keepPoint applies the # flag to the number that begins at first: it always
// has a point, and %g keeps its trailing zeros.
func (p *printer) keepPoint(first int, verb rune, precision int) {
	exponent := byte('e')
	if verb|0x20 == 'x' {
		exponent = 'p'
	}
	end, significant, point := first, 0, false
	for ; end < len(p.buf) && p.buf[end]|0x20 != exponent; end++ {
		if p.buf[end] == '.' {
			point = true
		} else if significant > 0 || p.buf[end] != '0' {
			significant++
		}
	}
	if !point {
		significant = max(significant, 1)
		p.insert(end, 1, '.')
		end++
	}
	if verb|0x20 == 'g' || verb == 'x' {
		if precision < 0 {
			precision = 6
		}
		p.insert(end, precision-significant, '0')
	}
}

// truncate keeps as many runes as the precision allows.
func (p *printer) truncate(s string) string {
	if p.hasPrecision {
		left := p.precision
		for i := range s {
			if left--; left < 0 {
				return s[:i]
			}
		}
	}
	return s
}

func (p *printer) text(s string, verb rune) bool {
	start := len(p.buf)
	switch {
	case verb == 's' || verb == 'v' && !p.syntax:
		p.put(p.truncate(s))
	case verb == 'q' || verb == 'v':
		p.quoted(p.truncate(s))
	case verb == 'x' || verb == 'X':
		if p.hasPrecision {
			s = s[:min(len(s), p.precision)]
		}
		for i := range len(s) {
			if p.space && i > 0 {
				p.put(" ")
			}
			if p.sharp && (p.space || i == 0) {
				p.put("0x")
			}
			p.digits(uint64(s[i]), 16, 2)
		}
		if verb == 'X' {
			p.upper(start)
		}
	default:
		return false
	}
	p.pad(start, p.zero)
	return true
}

func (p *printer) quoted(s string) {
	switch {
	case p.sharp && strconv.CanBackquote(s):
		p.put("`" + s + "`")
	case p.plus:
		p.buf = strconv.AppendQuoteToASCII(p.buf, s)
	default:
		p.buf = strconv.AppendQuote(p.buf, s)
	}
}
