// Package strings works on UTF-8 strings.
package strings

import (
	"math/bits"
	"unicode"
	"unicode/utf8"

	"github.com/orrery/orrery/guest/internal/std/internal/host"
)

func HasPrefix(s, prefix string) bool { return len(prefix) <= len(s) && prefix == s[:len(prefix)] }

func HasSuffix(s, suffix string) bool {
	start := len(s) - len(suffix)
	return start >= 0 && suffix == s[start:]
}

func Index(s, substr string) int {
	if substr == "" {
		return 0
	}
	for i := 0; i+len(substr) <= len(s); i++ {
		if s[i] == substr[0] && HasPrefix(s[i:], substr) {
			return i
		}
	}
	return -1
}

func LastIndex(s, substr string) int {
	i := len(s) - len(substr)
	for i >= 0 && !HasPrefix(s[i:], substr) {
		i--
	}
	return max(i, -1)
}

func IndexByte(s string, c byte) int {
	for i := 0; i < len(s); i += 8 {
		w := host.Word(s, i) ^ uint64(c)*host.Ones
		if zeros := (w - host.Ones) &^ w & host.Tops; zeros != 0 {
			if i += bits.TrailingZeros64(zeros) >> 3; i < len(s) {
				return i
			}
		}
	}
	return -1
}

func LastIndexByte(s string, c byte) int {
	i := len(s) - 1
	for i >= 0 && s[i] != c {
		i--
	}
	return i
}

func IndexRune(s string, r rune) int {
	for i, c := range s {
		if c == r {
			return i
		}
	}
	return -1
}

// skip returns the length of the longest prefix of s on whose runes f gives want.
func skip(s string, f func(rune) bool, want bool) int {
	for i, r := range s {
		if f(r) != want {
			return i
		}
	}
	return len(s)
}

// skipBack returns where the longest suffix begins on whose runes f gives want.
func skipBack(s string, f func(rune) bool, want bool) int {
	for s != "" {
		r, size := utf8.DecodeLastRuneInString(s)
		if f(r) != want {
			break
		}
		s = s[:len(s)-size]
	}
	return len(s)
}

func IndexFunc(s string, f func(rune) bool) int {
	if i := skip(s, f, false); i < len(s) {
		return i
	}
	return -1
}

func LastIndexFunc(s string, f func(rune) bool) int {
	end := skipBack(s, f, false)
	_, size := utf8.DecodeLastRuneInString(s[:end])
	return end - max(size, 1)
}

func among(chars string) func(rune) bool {
	return func(r rune) bool { return ContainsRune(chars, r) }
}

func IndexAny(s, chars string) int                  { return IndexFunc(s, among(chars)) }
func LastIndexAny(s, chars string) int              { return LastIndexFunc(s, among(chars)) }
func Contains(s, substr string) bool                { return Index(s, substr) != -1 }
func ContainsAny(s, chars string) bool              { return IndexAny(s, chars) != -1 }
func ContainsRune(s string, r rune) bool            { return IndexRune(s, r) != -1 }
func ContainsFunc(s string, f func(rune) bool) bool { return IndexFunc(s, f) != -1 }

func Count(s, substr string) int {
	if substr == "" {
		return 1 + utf8.RuneCountInString(s)
	}
	for n := 0; ; n++ {
		var found bool
		if _, s, found = Cut(s, substr); !found {
			return n
		}
	}
}

func Compare(a, b string) int {
	switch {
	case a == b:
		return 0
	case a < b:
		return -1
	}
	return 1
}

// EqualFold goes rune by rune only if the first difference may be one of case.
func EqualFold(s, t string) bool {
	n := uint32(min(len(s), len(t)))
	for i := uint32(0); i < n; i += 8 {
		a, b := host.WordAt(s, i), host.WordAt(t, i)
		if a == b {
			continue
		}
		shift := uint64(bits.TrailingZeros64(a^b)) & 56
		if i+uint32(shift/8) >= n {
			break
		}
		if a, b = a>>(shift&63), b>>(shift&63); (a|b)&0x80 == 0 && (a^b)&0x5f != 0 {
			return false
		}
		return equalFold(s, t)
	}
	return len(s) == len(t) || equalFold(s, t)
}

//go:noinline
func equalFold(s, t string) bool {
	for _, a := range s {
		b, size := utf8.DecodeRuneInString(t)
		if size == 0 || a != b && !folds(a, b) {
			return false
		}
		t = t[size:]
	}
	return t == ""
}

// folds reports whether two different runes differ only in case.
func folds(a, b rune) bool {
	if a|b < utf8.RuneSelf {
		return a^b == 0x20 && 'a' <= a|b && a|b <= 'z'
	}
	r := unicode.SimpleFold(a)
	for r != a && r != b {
		r = unicode.SimpleFold(r)
	}
	return r == b
}
