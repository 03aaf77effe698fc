package strconv

import (
	"unicode"
	"unicode/utf8"
)

// controls are the letters of the escapes for the characters from \a to \r.
const controls = "abtnvfr"

func IsPrint(r rune) bool   { return unicode.IsPrint(r) }
func IsGraphic(r rune) bool { return unicode.IsGraphic(r) }

func printableASCII(r rune) bool { return ' ' <= r && r <= '~' }

func appendHex(dst []byte, letter byte, r rune, width int) []byte {
	dst = append(dst, '\\', letter)
	for width--; width >= 0; width-- {
		dst = append(dst, alphabet[r>>(4*width)&15])
	}
	return dst
}

// quote escapes every rune that plain refuses.
func quote(dst []byte, s string, mark byte, plain func(rune) bool) []byte {
	dst = append(dst, mark)
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == rune(mark) || r == '\\':
			dst = append(dst, '\\', byte(r))
		case '\a' <= r && r <= '\r':
			dst = append(dst, '\\', controls[r-'\a'])
		case size == 1 && !printableASCII(r):
			dst = appendHex(dst, 'x', rune(s[0]), 2)
		case plain(r):
			dst = append(dst, s[:size]...)
		case r < 1<<16:
			dst = appendHex(dst, 'u', r, 4)
		default:
			dst = appendHex(dst, 'U', r, 8)
		}
		s = s[size:]
	}
	return append(dst, mark)
}

func AppendQuote(dst []byte, s string) []byte          { return quote(dst, s, '"', IsPrint) }
func AppendQuoteToASCII(dst []byte, s string) []byte   { return quote(dst, s, '"', printableASCII) }
func AppendQuoteToGraphic(dst []byte, s string) []byte { return quote(dst, s, '"', IsGraphic) }
func AppendQuoteRune(dst []byte, r rune) []byte        { return quote(dst, string(r), '\'', IsPrint) }

func AppendQuoteRuneToASCII(dst []byte, r rune) []byte {
	return quote(dst, string(r), '\'', printableASCII)
}

func Quote(s string) string          { return string(AppendQuote(make([]byte, 0, len(s)+2), s)) }
func QuoteToASCII(s string) string   { return string(AppendQuoteToASCII(nil, s)) }
func QuoteToGraphic(s string) string { return string(AppendQuoteToGraphic(nil, s)) }
func QuoteRune(r rune) string        { return string(AppendQuoteRune(nil, r)) }
func QuoteRuneToASCII(r rune) string { return string(AppendQuoteRuneToASCII(nil, r)) }

func CanBackquote(s string) bool {
	for _, r := range s {
		if r < ' ' && r != '\t' || r == '`' || r == 0x7f || r == '\uFEFF' {
			return false
		}
	}
	return utf8.ValidString(s)
}

func UnquoteChar(s string, quote byte) (value rune, multibyte bool, tail string, err error) {
	isMark := quote == '"' || quote == '\''
	if s == "" || isMark && s[0] == quote || s == `\` {
		return 0, false, "", ErrSyntax
	}
	if s[0] != '\\' {
		r, size := utf8.DecodeRuneInString(s)
		return r, r >= utf8.RuneSelf, s[size:], nil
	}
	letter := s[1]
	if letter == '\\' || isMark && letter == quote {
		return rune(letter), false, s[2:], nil
	}
	for i := range len(controls) {
		if controls[i] == letter {
			return '\a' + rune(i), false, s[2:], nil
		}
	}
	start, end, base, limit := 2, 4, uint64(16), uint64(255)
	switch letter {
	case 'x':
	case 'u':
		end, limit = 6, utf8.MaxRune
	case 'U':
		end, limit = 10, utf8.MaxRune
	default:
		start, base = 1, 8
	}
	if end <= len(s) {
		if n, err := magnitude(s[start:end], base, limit, false); err == nil && utf8.ValidRune(rune(n)) {
			return rune(n), end > 4, s[end:], nil
		}
	}
	return 0, false, "", ErrSyntax
}

func Unquote(s string) (string, error) {
	if len(s) < 2 || s[0] != s[len(s)-1] || s[0] != '"' && s[0] != '\'' && s[0] != '`' {
		return "", ErrSyntax
	}
	mark, rest := s[0], s[1:len(s)-1]
	var text []byte
	for rest != "" {
		if mark == '`' && rest[0] != '`' {
			if rest[0] != '\r' {
				text = append(text, rest[0])
			}
			rest = rest[1:]
			continue
		}
		r, multibyte, tail, err := UnquoteChar(rest, mark)
		if err != nil || mark == '`' || rest[0] == '\n' || mark == '\'' && tail != "" {
			return "", ErrSyntax
		}
		if rest = tail; multibyte {
			text = utf8.AppendRune(text, r)
		} else {
			text = append(text, byte(r))
		}
	}
	return string(text), nil
}
