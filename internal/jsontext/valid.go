package jsontext

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// Valid reports whether data is one JSON value in UTF-8. It recurses, so bound
// the nesting of untrusted data first.
func Valid(data []byte) bool {
	end := skipValue(data, skipSpace(data, 0))
	return end != invalid && skipSpace(data, end) == len(data)
}

// Each function that skips something takes its start, and returns its end or else invalid.
const invalid = -1

// peek returns a byte of data, or past the end one that has no place in JSON.
func peek(data []byte, i int) byte {
	if uint(i) < uint(len(data)) {
		return data[i]
	}
	return 0
}

func skipSpace(data []byte, i int) int {
	for uint(i) < uint(len(data)) && data[i] <= ' ' && (data[i] == ' ' || data[i] == '\n' || data[i] == '\t' || data[i] == '\r') {
		i++
	}
	return i
}

func skipValue(data []byte, i int) int {
	switch peek(data, i) {
	case '"':
		return skipString(data, i)
	case '{':
		return skipItems(data, i, '}')
	case '[':
		return skipItems(data, i, ']')
	case 't':
		return skipWord(data, i, "true")
	case 'f':
		return skipWord(data, i, "false")
	case 'n':
		return skipWord(data, i, "null")
	}
	return skipNumber(data, i)
}

func skipItems(data []byte, i int, closer byte) int {
	if i = skipSpace(data, i+1); peek(data, i) == closer {
		return i + 1
	}
	for {
		if closer == '}' {
			if peek(data, i) != '"' {
				return invalid
			}
			if i = skipSpace(data, skipString(data, i)); peek(data, i) != ':' {
				return invalid
			}
			i = skipSpace(data, i+1)
		}
		switch i = skipSpace(data, skipValue(data, i)); peek(data, i) {
		case ',':
			i = skipSpace(data, i+1)
		case closer:
			return i + 1
		default:
			return invalid
		}
	}
}

func skipWord(data []byte, i int, word string) int {
	if end := i + len(word); end <= len(data) && string(data[i:end]) == word {
		return end
	}
	return invalid
}

func isDigit(c byte) bool { return c-'0' < 10 }

// skipDigits needs at least one.
func skipDigits(data []byte, i int) int {
	if !isDigit(peek(data, i)) {
		return invalid
	}
	for isDigit(peek(data, i)) {
		i++
	}
	return i
}

func skipNumber(data []byte, i int) int {
	if peek(data, i) == '-' {
		i++
	}
	if peek(data, i) == '0' {
		i++
	} else {
		i = skipDigits(data, i)
	}
	if peek(data, i) == '.' {
		i = skipDigits(data, i+1)
	}
	if peek(data, i)|0x20 == 'e' {
		if i++; peek(data, i) == '+' || peek(data, i) == '-' {
			i++
		}
		i = skipDigits(data, i)
	}
	return i
}

// skipPlain passes the ASCII that stands for itself in a string, eight bytes at a time.
func skipPlain(data []byte, i int) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(data); i += 8 {
		// A borrow can spoil only the bytes after the first that is found.
		w := binary.LittleEndian.Uint64(data[i:])
		if found := (w | (w - ' '*ones) | ((w ^ '"'*ones) - ones) | ((w ^ '\\'*ones) - ones)) & tops; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(data) && data[i] >= ' ' && data[i] < utf8.RuneSelf && data[i] != '"' && data[i] != '\\' {
		i++
	}
	return i
}

func skipString(data []byte, i int) int {
	for i++; i != invalid; {
		switch i = skipPlain(data, i); {
		case peek(data, i) == '"':
			return i + 1
		case peek(data, i) == '\\':
			i = skipEscape(data, i)
		default:
			_, size := utf8.DecodeRune(data[i:])
			if size <= 1 {
				return invalid
			}
			i += size
		}
	}
	return invalid
}

func skipEscape(data []byte, i int) int {
	switch peek(data, i+1) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return i + 2
	case 'u':
		for k := range 4 {
			if c := peek(data, i+2+k); !isDigit(c) && (c|0x20)-'a' >= 6 {
				return invalid
			}
		}
		return i + 6
	}
	return invalid
}
