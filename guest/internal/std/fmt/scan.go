package fmt

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A scanner reads operands from a text. Its first error is the one that it reports.
type scanner struct {
	rest        string
	acrossLines bool // a newline is a space like any other
	err         error
}

func (s *scanner) failWith(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *scanner) fail(text string) { s.failWith(errors.New(text)) }

// take passes one byte if it is in the set.
func (s *scanner) take(set string) bool {
	found := s.rest != "" && strings.IndexByte(set, s.rest[0]) >= 0
	if found {
		s.rest = s.rest[1:]
	}
	return found
}

func (s *scanner) takeAll(set string) { s.rest = strings.TrimLeft(s.rest, set) }

// since returns what has been passed of an earlier rest.
func (s *scanner) since(start string) string { return start[:len(start)-len(s.rest)] }

func (s *scanner) next(atEnd error) rune {
	s.expectMore(atEnd)
	r, size := utf8.DecodeRuneInString(s.rest)
	s.rest = s.rest[size:]
	return r
}

func (s *scanner) expectMore(atEnd error) {
	if s.rest == "" {
		s.failWith(atEnd)
	}
}

// blanks passes the space within a line, and reports whether there was any.
func (s *scanner) blanks() bool {
	before := len(s.rest)
	s.rest = strings.TrimLeftFunc(s.rest, func(r rune) bool { return r != '\n' && unicode.IsSpace(r) })
	return len(s.rest) < before
}

func (s *scanner) space() {
	for s.blanks(); s.take("\n"); s.blanks() {
		if !s.acrossLines {
			s.fail("unexpected newline")
		}
	}
}

func (s *scanner) endLine(otherwise string) {
	if s.blanks(); s.rest != "" && !s.take("\n") {
		s.fail(otherwise)
	}
}

func (s *scanner) operands(a []any) (n int) {
	for _, arg := range a {
		if s.operand(arg, 'v'); s.err != nil {
			break
		}
		n++
	}
	return n
}

func Sscan(str string, a ...any) (n int, err error) {
	s := scanner{rest: str, acrossLines: true}
	n = s.operands(a)
	return n, s.err
}

func Sscanln(str string, a ...any) (n int, err error) {
	s := scanner{rest: str}
	n = s.operands(a)
	s.endLine("expected newline")
	return n, s.err
}

func Sscanf(str string, format string, a ...any) (n int, err error) {
	s, f := &scanner{rest: str}, &scanner{rest: format}
	for f.rest != "" && s.err == nil {
		start := f.rest
		if !s.matchText(f) {
			// Like Go, try a leading %% again as a verb, which passes space first.
			if f.rest = start; start[0] != '%' {
				s.fail("input does not match format")
			}
		} else if f.rest == "%" {
			s.fail("missing verb: % at end of format string")
		}
		if f.take("%") && s.err == nil {
			n += s.directive(f, a[n:])
		}
	}
	if n < len(a) {
		s.fail("too many operands")
	}
	return n, s.err
}

// matchText passes the format up to its next verb, and reports whether the text agreed.
func (s *scanner) matchText(format *scanner) bool {
	for s.matchSpace(format); format.rest != ""; s.matchSpace(format) {
		if strings.HasPrefix(format.rest, "%%") {
			format.take("%")
		} else if format.rest[0] == '%' {
			break
		}
		if before := s.rest; s.next(io.ErrUnexpectedEOF) != format.next(nil) {
			s.rest = before
			return false
		}
	}
	return true
}

// matchSpace passes the space that the format has next, and its match in the text.
func (s *scanner) matchSpace(format *scanner) {
	lines, spaced := false, format.blanks()
	for format.take("\n") {
		s.endLine("newline in format does not match input")
		lines, spaced = true, format.blanks()
	}
	switch {
	case !spaced || s.blanks() || lines || s.rest == "":
	case s.rest[0] == '\n':
		s.fail("newline in input does not match format")
	default:
		s.fail("expected space in input to match format")
	}
}

// directive follows what comes after a percent sign, and returns how many operands it filled.
func (s *scanner) directive(format *scanner, a []any) int {
	width, limited, spelt := number(format.rest)
	format.rest = spelt
	verb := format.next(nil)
	if verb != 'c' {
		s.space()
	}
	if verb == '%' {
		if s.next(io.EOF) != '%' {
			s.fail("missing literal %")
		}
		return 0
	}
	if len(a) == 0 {
		s.fail("too few operands for format '%" + spelt + "'")
		return 0
	}
	whole := s.rest
	for at := range whole {
		if width--; limited && width < 0 {
			s.rest = whole[:at]
			break
		}
	}
	field := s.rest
	s.operand(a[0], verb)
	if s.rest = whole[len(s.since(field)):]; s.err != nil {
		return 0
	}
	return 1
}

func (s *scanner) operand(arg any, verb rune) {
	pointer := reflect.ValueOf(arg)
	if pointer.Type().Kind() != reflect.Pointer {
		s.fail("type not a pointer: " + pointer.Type().String())
		return
	}
	// The target keeps its value if the text is bad.
	v := reflect.New(pointer.Type().Elem()).Elem()
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(s.boolean(verb))
	case isSigned(kind) || isUnsigned(kind):
		s.integer(v, verb)
	case isFloat(kind):
		v.SetFloat(s.float(verb, 8*int(v.Type().Size())))
	case kind == reflect.String:
		v.SetString(s.text(verb))
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		text := s.text(verb)
		v.Set(reflect.MakeSlice(v.Type(), len(text), len(text)))
		for i := range len(text) {
			v.Index(i).SetUint(uint64(text[i]))
		}
	default:
		s.fail("can't scan type: " + pointer.Type().String())
	}
	if s.err == nil {
		pointer.Elem().Set(v)
	}
}
