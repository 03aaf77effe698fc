package json

import (
	"math/bits"

	"github.com/orrery/orrery/guest/internal/std/internal/host"
)

// skip is value for a fraction of the fuel, at the price of more code. It gives
// up, having changed nothing, on a fault and on a few rare forms.
func (s *scanner) skip() bool {
	start, err := s.at, s.err
	if end := s.valueEnd(); end > 0 {
		s.at = end
		return true
	}
	s.at, s.err = start, err
	return false
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

// valueEnd returns where the next value ends, or 0.
func (s *scanner) valueEnd() int {
	const ones = host.Ones
	text, at, isKey := s.text, s.at, false
	open := uint64(1) // below the top bit, a 1 for each open object and a 0 for each array
	for at < len(text) {
		switch c := text[at]; {
		case c == '"':
			end := at + 1
			for ; end < len(text); end += 8 {
				w := host.Word(text, end)
				if found := ((w ^ '"'*ones - ones) | (w ^ '\\'*ones - ones) | (w - ' '*ones)) &^ w & host.Tops; found != 0 {
					end += bits.TrailingZeros64(found) >> 3
					break
				}
			}
			if end < len(text) && text[end] == '"' {
				at = end + 1
			} else if s.at = at; s.quoted() {
				at = s.at
			} else {
				return 0
			}
			if isKey {
				if at == len(text) || text[at] != ':' {
					return 0
				}
				at, isKey = at+1, false
				continue
			}
		case c <= ' ' && isSpace(c):
			at++
			continue
		case isKey || open>>63 != 0:
			return 0
		case c|0x20 == '{':
			if at++; at < len(text) && text[at] == c+2 {
				at++
				break
			}
			open, isKey = open<<1|uint64(c>>5&1), c == '{'
			continue
		default:
			if s.at = at; !s.scalar(c) {
				return 0
			}
			at = s.at
		}
		for ; ; at++ {
			if open == 1 {
				return at
			}
			if at == len(text) {
				return 0
			}
			if c := text[at]; c == ',' {
				at, isKey = at+1, open&1 != 0
				break
			} else if c == ']'|byte(open&1)<<5 {
				open >>= 1
			} else if !isSpace(c) {
				return 0
			}
		}
	}
	return 0
}
