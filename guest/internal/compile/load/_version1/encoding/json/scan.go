package json

import (
	"math/bits"
	"strconv"
	"strings"

	"github.com/orrery/orrery/guest/internal/std/internal/host"
)

// maxNesting is Go's limit.
const maxNesting = 10000

// A scanner checks the syntax of a text, so that nothing is stored from a bad
// one and the code that reads a good one needs no checks.
type scanner struct {
	text string
	at   int
	err  error
}

// plainEnd returns where the run of bytes ends, from at on, that are written the
// same inside a string and out: ASCII but for controls, " & < > and backslash.
func plainEnd(s string, at int) int {
	const ones = host.Ones
	for ; at < len(s); at += 8 {
		w := host.Word(s, at)
		quoteOrAmpersand, angle, backslash := w|4*ones^'&'*ones, w|2*ones^'>'*ones, w^'\\'*ones
		if found := (w | (w - ' '*ones) | (quoteOrAmpersand - ones) | (angle - ones) | (backslash - ones)) & host.Tops; found != 0 {
			at += bits.TrailingZeros64(found) >> 3
			break
		}
	}
	return min(at, len(s))
}

// peek returns the next byte, or a space at the end.
func (s *scanner) peek() byte {
	if s.at < len(s.text) {
		return s.text[s.at]
	}
	return ' '
}

// token skips white space and returns the next byte.
func (s *scanner) token() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return ' '
}

func (s *scanner) take(c byte) bool {
	if s.at >= len(s.text) || s.text[s.at] != c {
		return false
	}
	s.at++
	return true
}

// refuse reports the next byte, and returns false.
func (s *scanner) refuse(where string) bool {
	s.err = &SyntaxError{"invalid character " + quoteByte(s.peek()) + " " + where, int64(min(s.at+1, len(s.text)))}
	return false
}

// missing is refuse for a place where white space could have gone on.
func (s *scanner) missing(where string) bool {
	if s.at < len(s.text) {
		return s.refuse(where)
	}
	s.err = &SyntaxError{"unexpected end of JSON input", int64(s.at)}
	return false
}

// quoteByte is strconv.QuoteRune for Latin-1, which takes no table.
func quoteByte(c byte) string {
	if c > 0xa0 && c != 0xad { // but for the soft hyphen, these print
		return "'" + string(rune(c)) + "'"
	}
	return strconv.QuoteRuneToASCII(rune(c))
}

// quote is for errors about a Number, the option "string" or an unknown key.
//
//orrery:needs strictjson
func quote(text string) string { return strconv.Quote(text) }

// value passes one value. It keeps its own stack, since a guest's is short.
func (s *scanner) value() bool {
	if layered && s.skip() {
		return true
	}
	closers := closerSpace[:0]
	for {
		if c := s.token(); c == '{' || c == '[' {
			if len(closers) == maxNesting {
				return s.refuse("exceeded max depth")
			}
			s.at++
			closers = append(closers, c+2) // } and ] follow { and [ by two
			if s.token() != c+2 {
				if c == '{' && !s.key() {
					return false
				}
				continue
			}
		} else if !s.scalar(c) {
			return false
		}
		for len(closers) > 0 && s.token() == closers[len(closers)-1] {
			s.at++
			closers = closers[:len(closers)-1]
		}
		if len(closers) == 0 {
			return true
		}
		inObject := closers[len(closers)-1] == '}'
		switch {
		case s.take(','):
			if inObject && !s.key() {
				return false
			}
		case inObject:
			return s.missing("after object key:value pair")
		default:
			return s.missing("after array element")
		}
	}
}

var closerSpace [16]byte

func (s *scanner) key() bool {
	if s.token() != '"' {
		return s.missing("looking for beginning of object key string")
	}
	if !s.quoted() {
		return false
	}
	s.token()
	return s.take(':') || s.missing("after object key")
}

func (s *scanner) scalar(c byte) bool {
	word := "null"
	switch {
	case c == '"':
		return s.quoted()
	case c == '-' || c-'0' < 10:
		return s.number()
	case c == 't':
		word = "true"
	case c == 'f':
		word = "false"
	case c != 'n':
		return s.missing("looking for beginning of value")
	}
	for i := range len(word) {
		if !s.take(word[i]) {
			return s.refuse("in literal " + word + " (expecting '" + word[i:i+1] + "')")
		}
	}
	return true
}

// escapes are the letters that may follow a backslash, and escaped what they stand for.
const escapes, escaped = `"\bfnrt/`, "\"\\\b\f\n\r\t/"

const hexDigits = "0123456789abcdef"

func hexValue(c byte) rune {
	if c >= 'A' {
		c |= 0x20
	}
	return rune(strings.IndexByte(hexDigits, c))
}

func (s *scanner) quoted() bool {
	for {
		if s.at = plainEnd(s.text, s.at+1); s.take('"') {
			return true
		}
		if s.at == len(s.text) || s.peek() < ' ' {
			return s.missing("in string literal")
		}
		if !s.take('\\') {
			continue
		}
		if s.peek() == 'u' {
			for range 4 {
				if s.at++; hexValue(s.peek()) < 0 {
					return s.refuse(`in \u hexadecimal character escape`)
				}
			}
		} else if strings.IndexByte(escapes, s.peek()) < 0 {
			return s.refuse("in string escape code")
		}
	}
}

func (s *scanner) digits(where string) bool {
	start := s.at
	for s.at < len(s.text) && s.text[s.at]-'0' < 10 {
		s.at++
	}
	return s.at > start || s.refuse(where)
}

func (s *scanner) number() bool {
	s.take('-')
	if !s.take('0') && !s.digits("in numeric literal") ||
		s.take('.') && !s.digits("after decimal point in numeric literal") {
		return false
	}
	if s.peek()|0x20 != 'e' {
		return true
	}
	if s.at++; !s.take('+') {
		s.take('-')
	}
	return s.digits("in exponent of numeric literal")
}

// checker serves every check: none of them calls out, so none can overlap.
var checker scanner

// check returns the first fault in a text that should be one value.
func check(text string) error {
	s := &checker
	s.text = text
	if s.value() {
		if s.token(); s.at < len(text) {
			s.refuse("after top-level value")
		}
	}
	err := s.err
	*s = scanner{}
	return err
}

func validNumber(text string) bool {
	return text != "" && text[0] <= '9' && text[0] >= '-' && text[len(text)-1] >= '0' && check(text) == nil
}

func Valid(data []byte) bool { return check(host.String(data)) == nil }

// stringEnd returns where the string that opens at start has ended, which is
// past the end of text if it never does.
func stringEnd(text string, start int) (end int, hasEscape bool) {
	for end = start + 1; end < len(text) && text[end] != '"'; end++ {
		if text[end] == '\\' {
			end++
			hasEscape = true
		}
	}
	return end + 1, hasEscape
}
