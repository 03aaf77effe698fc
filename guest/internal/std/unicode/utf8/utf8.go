// Package utf8 converts between runes and UTF-8. It leans on the language's own
// conversions, so that a guest holds one decoder.
package utf8

import "github.com/orrery/orrery/guest/internal/std/internal/host"

const (
	RuneError = '\uFFFD'
	RuneSelf  = 0x80
	MaxRune   = '\U0010FFFF'
	UTFMax    = 4
)

func RuneStart(b byte) bool { return b>>6 != 2 }

func ValidRune(r rune) bool { return RuneLen(r) > 0 }

func RuneLen(r rune) int {
	switch {
	case r < 0 || r > MaxRune || r>>11 == 0xD800>>11:
		return -1
	case r < RuneSelf:
		return 1
	case r < 1<<11:
		return 2
	case r < 1<<16:
		return 3
	}
	return 4
}

func DecodeRuneInString(s string) (r rune, size int) {
	if s != "" && s[0] < RuneSelf {
		return rune(s[0]), 1
	}
	r = RuneError
	for i, next := range s {
		if i > 0 {
			return r, i
		}
		r = next
	}
	return r, len(s)
}

func DecodeLastRuneInString(s string) (r rune, size int) {
	start := max(len(s)-1, 0)
	for start > 0 && len(s)-start < UTFMax && !RuneStart(s[start]) {
		start--
	}
	if r, size = DecodeRuneInString(s[start:]); start+size < len(s) {
		return RuneError, 1
	}
	return r, size
}

func FullRuneInString(s string) bool {
	if _, size := DecodeRuneInString(s); size != 1 {
		return size > 1
	}
	// It is cut short only if some continuation would make it valid.
	_, low := DecodeRuneInString(s[:min(len(s), UTFMax)] + "\x80\x80\x80")
	_, high := DecodeRuneInString(s[:min(len(s), UTFMax)] + "\xbf\xbf\xbf")
	return low == 1 && high == 1
}

func RuneCountInString(s string) (n int) {
	for range s {
		n++
	}
	return n
}

func ValidString(s string) bool {
	for i, r := range s {
		if r == RuneError {
			if _, size := DecodeRuneInString(s[i:]); size == 1 {
				return false
			}
		}
	}
	return true
}

func AppendRune(p []byte, r rune) []byte {
	if uint32(r) < RuneSelf {
		return append(p, byte(r))
	}
	return append(p, string(r)...)
}

func EncodeRune(p []byte, r rune) int {
	text := string(r)
	_ = p[len(text)-1]
	return copy(p, text)
}

func DecodeRune(p []byte) (r rune, size int)     { return DecodeRuneInString(host.String(p)) }
func DecodeLastRune(p []byte) (r rune, size int) { return DecodeLastRuneInString(host.String(p)) }
func FullRune(p []byte) bool                     { return FullRuneInString(host.String(p)) }
func RuneCount(p []byte) int                     { return RuneCountInString(host.String(p)) }
func Valid(p []byte) bool                        { return ValidString(host.String(p)) }
