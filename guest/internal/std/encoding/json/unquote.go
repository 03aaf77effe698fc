package json

import (
	"errors"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/orrery/orrery/guest/internal/std/internal/host"
)

// unquote returns what a checked string literal stands for: a view of it, if it is plain.
func unquote(literal string) string {
	s := literal[1 : len(literal)-1]
	if plainEnd(s, 0) == len(s) {
		return s
	}
	out := make([]byte, 0, len(s))
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == '\\' && s[1] != 'u' {
			r, size = rune(escaped[strings.IndexByte(escapes, s[1])]), 2
		} else if r == '\\' {
			// A surrogate without its partner is written as U+FFFD.
			r, size = codeUnit(s), 6
			if low := codeUnit(s[6:]); r>>10 == 0xD800>>10 && low>>10 == 0xDC00>>10 {
				r, size = 0x10000+r&0x3ff<<10+low&0x3ff, 12
			}
		}
		out, s = utf8.AppendRune(out, r), s[size:]
	}
	return host.String(out)
}

// codeUnit reads the \uXXXX that s starts with, if it does.
func codeUnit(s string) (r rune) {
	for i := 2; i < 6 && strings.HasPrefix(s, `\u`); i++ {
		r = r<<4 | hexValue(s[i])
	}
	return r
}

func (d *decoder) base64(text string, v reflect.Value) {
	out := reflect.MakeSlice(v.Type(), len(text)*3/4, len(text)*3/4)
	var held, bits, size, padding int
	valid := true
	for i := range len(text) {
		if digit := strings.IndexByte(base64Digits, text[i]); digit >= 0 && padding == 0 {
			if held, bits = held<<6|digit, bits+6; bits >= 8 {
				bits -= 8
				out.Index(size).SetUint(uint64(held >> bits))
				size++
			}
		} else if text[i] == '=' {
			padding++
		} else if text[i] != '\n' && text[i] != '\r' {
			valid = false
		}
	}
	if !valid || bits != 2*padding || padding > 2 {
		d.note(errors.New("illegal base64 data"))
		return
	}
	v.Set(out)
	v.SetLen(size)
}
