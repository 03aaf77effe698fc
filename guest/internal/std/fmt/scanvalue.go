package fmt

import (
	"io"
	"math"
	"reflect"
	"strconv"
	"strings"
	"unicode"
)

const (
	decimalSet = "0123456789"
	hexSet     = decimalSet + "abcdefABCDEF"
)

// start goes to the first byte of a value, which only some verbs may read.
func (s *scanner) start(verb rune, verbs, what string) {
	s.space()
	s.expectMore(io.EOF)
	s.allow(verb, verbs, what)
}

func (s *scanner) allow(verb rune, verbs, what string) {
	if !strings.ContainsRune(verbs, verb) {
		s.fail("bad verb '%" + string(verb) + "' for " + what)
	}
}

// spells passes as much of a lower-case word as is there, in either case.
func (s *scanner) spells(word string) bool {
	for _, letter := range word {
		if !s.take(string(letter) + string(letter-'a'+'A')) {
			return false
		}
	}
	return true
}

func (s *scanner) boolean(verb rune) bool {
	s.start(verb, "tv", "boolean")
	first := s.next(io.EOF)
	if first|0x20 == 't' && s.spells("r") && !s.spells("ue") || first|0x20 == 'f' && s.spells("a") && !s.spells("lse") {
		s.fail("syntax error scanning boolean")
	}
	return first == '1' || first|0x20 == 't'
}

func (s *scanner) integer(v reflect.Value, verb rune) {
	unused := 64 - 8*v.Type().Size()
	signed := isSigned(v.Kind())
	var n int64
	var overflow string
	if verb == 'c' {
		n = int64(s.next(io.EOF))
		overflow = "overflow on character value " + string(rune(n))
	} else {
		token, base := s.integerToken(verb, signed)
		var err error
		if overflow = "integer overflow on token " + token; signed {
			n, err = strconv.ParseInt(token, base, 64)
		} else {
			var u uint64
			u, err = strconv.ParseUint(token, base, 64)
			n, overflow = int64(u), "unsigned "+overflow
		}
		s.failWith(err)
	}
	kept := n << unused >> unused
	if !signed && verb != 'c' {
		kept = int64(uint64(n) << unused >> unused)
	}
	if kept != n {
		s.fail(overflow)
	}
	if signed {
		v.SetInt(n)
	} else {
		v.SetUint(uint64(n))
	}
}

// integerToken passes an integer. The base is 0 if the token itself tells it.
func (s *scanner) integerToken(verb rune, signed bool) (token string, base int) {
	s.start(verb, "bdoUxXv", "integer")
	if verb == 'U' && (!s.take("U") || !s.take("+")) {
		s.fail("bad unicode format ")
	}
	start := s.rest
	if signed && verb != 'U' {
		s.take("+-")
	}
	style, prefixed := verb, verb == 'v' && s.take("0")
	if prefixed {
		if style = 'o'; s.rest != "" && strings.IndexByte("box", s.rest[0]|0x20) >= 0 {
			style = s.next(nil) | 0x20
		}
	}
	base, digits := 10, decimalSet
	switch style {
	case 'b':
		base, digits = 2, decimalSet[:2]
	case 'o':
		base, digits = 8, decimalSet[:8]
	case 'x', 'X', 'U':
		base, digits = 16, hexSet
	}
	if verb == 'v' {
		base, digits = 0, digits+"_"
	}
	if !prefixed {
		if s.expectMore(io.EOF); !s.take(digits) {
			s.fail("expected integer")
		}
	}
	s.takeAll(digits)
	return s.since(start), base
}

func (s *scanner) float(verb rune, bits int) float64 {
	s.allow(verb, "beEfFgGv", "float"+strconv.Itoa(bits))
	s.start(verb, string(verb), "")
	start, digits, marks := s.rest, decimalSet+"_", "eEpP"
	if !s.spells("nan") {
		if s.take("+-"); !s.spells("inf") {
			if s.take("0") && s.take("xX") {
				digits, marks = hexSet+"_", "pP"
			}
			if s.takeAll(digits); s.take(".") {
				s.takeAll(digits)
			}
			if s.take(marks) {
				s.take("+-")
				s.takeAll(decimalSet + "_")
			}
		}
	}
	token := s.since(start)
	// The verb %b prints a decimal number with a binary exponent, which strconv does not read.
	if mantissa, exponent, binary := strings.Cut(token, "p"); binary && marks != "pP" {
		f, err := strconv.ParseFloat(mantissa, bits)
		s.failOn(token, err)
		power, err := strconv.Atoi(exponent)
		s.failOn(token, err)
		return math.Ldexp(f, power)
	}
	f, err := strconv.ParseFloat(token, bits)
	s.failWith(err)
	return f
}

// failOn reports an error in part of a number as one in the whole.
func (s *scanner) failOn(token string, err error) {
	if bad, ok := err.(*strconv.NumError); ok { //nolint:errorlint // strconv returns it bare
		bad.Num = token
	}
	s.failWith(err)
}

func (s *scanner) text(verb rune) string {
	s.allow(verb, "svqxX", "string")
	s.start(verb, string(verb), "")
	switch start := s.rest; verb {
	case 'q':
		return s.quoted()
	case 'x', 'X':
		return s.hexPairs()
	default:
		s.rest = strings.TrimLeftFunc(start, func(r rune) bool { return !unicode.IsSpace(r) })
		return string([]rune(s.since(start)))
	}
}

func (s *scanner) quoted() string {
	start := s.rest
	mark := s.next(io.EOF)
	if mark != '"' && mark != '`' {
		s.fail("expected quoted string")
	}
	for s.err == nil && !s.take(string(mark)) {
		if s.next(io.ErrUnexpectedEOF) == '\\' && mark == '"' {
			s.next(io.ErrUnexpectedEOF)
		}
	}
	token := string([]rune(s.since(start)))
	if mark == '`' && s.err == nil {
		return token[1 : len(token)-1]
	}
	text, err := strconv.Unquote(token)
	s.failWith(err)
	return text
}

func (s *scanner) hexPairs() string {
	var data []byte
	for start := s.rest; s.take(hexSet); start = s.rest {
		if s.expectMore(io.ErrUnexpectedEOF); !s.take(hexSet) {
			s.fail("illegal hex digit")
		}
		b, _ := strconv.ParseUint(s.since(start), 16, 8)
		data = append(data, byte(b))
	}
	if data == nil {
		s.fail("no hex data for %x string")
	}
	return string(data)
}
