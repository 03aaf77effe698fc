package strings

import (
	"iter"
	"unicode"
	"unicode/utf8"
)

func Cut(s, sep string) (before, after string, found bool) {
	at := Index(s, sep)
	if at < 0 {
		return s, "", false
	}
	return s[:at], s[at+len(sep):], true
}

func CutPrefix(s, prefix string) (after string, found bool) {
	return TrimPrefix(s, prefix), HasPrefix(s, prefix)
}

func CutSuffix(s, suffix string) (before string, found bool) {
	return TrimSuffix(s, suffix), HasSuffix(s, suffix)
}

func TrimPrefix(s, prefix string) string {
	if HasPrefix(s, prefix) {
		s = s[len(prefix):]
	}
	return s
}

func TrimSuffix(s, suffix string) string {
	if HasSuffix(s, suffix) {
		s = s[:len(s)-len(suffix)]
	}
	return s
}

func TrimLeftFunc(s string, f func(rune) bool) string  { return s[skip(s, f, true):] }
func TrimRightFunc(s string, f func(rune) bool) string { return s[:skipBack(s, f, true)] }
func TrimFunc(s string, f func(rune) bool) string      { return TrimRightFunc(TrimLeftFunc(s, f), f) }
func TrimLeft(s, cutset string) string                 { return TrimLeftFunc(s, among(cutset)) }
func TrimRight(s, cutset string) string                { return TrimRightFunc(s, among(cutset)) }
func Trim(s, cutset string) string                     { return TrimFunc(s, among(cutset)) }

func TrimSpace(s string) string {
	if s != "" && s[0]-'!' <= '~'-'!' && s[len(s)-1]-'!' <= '~'-'!' {
		return s
	}
	return TrimFunc(s, unicode.IsSpace)
}

// piece takes the first piece off s, with keep bytes of its separator. An empty
// separator lies between any two runes.
func piece(s, sep string, keep int) (first, rest string, more bool) {
	if sep == "" {
		_, size := utf8.DecodeRuneInString(s)
		return s[:size], s[size:], size < len(s)
	}
	if first, rest, more = Cut(s, sep); more {
		first = s[:len(first)+keep]
	}
	return first, rest, more
}

func split(s, sep string, keep, limit int) []string {
	if limit == 0 {
		return nil
	}
	count := Count(s, sep) + 1
	if sep == "" {
		count -= 2
	}
	if limit > 0 {
		count = min(count, limit)
	}
	pieces := make([]string, count)
	for i := range pieces {
		if pieces[i] = s; i < count-1 {
			pieces[i], s, _ = piece(s, sep, keep)
		}
	}
	return pieces
}

func Split(s, sep string) []string              { return split(s, sep, 0, -1) }
func SplitN(s, sep string, n int) []string      { return split(s, sep, 0, n) }
func SplitAfter(s, sep string) []string         { return split(s, sep, len(sep), -1) }
func SplitAfterN(s, sep string, n int) []string { return split(s, sep, len(sep), n) }

// splitSeq uses up s, as Go's single-use iterators do.
func splitSeq(s, sep string, keep int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for s != "" || sep != "" {
			first, rest, more := piece(s, sep, keep)
			if !yield(first) || !more {
				return
			}
			s = rest
		}
	}
}

func SplitSeq(s, sep string) iter.Seq[string]      { return splitSeq(s, sep, 0) }
func SplitAfterSeq(s, sep string) iter.Seq[string] { return splitSeq(s, sep, len(sep)) }

func Lines(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := ""; s != ""; {
			if line, s, _ = piece(s, "\n", 1); !yield(line) {
				return
			}
		}
	}
}

func FieldsFuncSeq(s string, f func(rune) bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i, r := range s {
			if !f(r) {
				continue
			}
			if start < i && !yield(s[start:i]) {
				return
			}
			_, size := utf8.DecodeRuneInString(s[i:])
			start = i + size
		}
		if start < len(s) {
			yield(s[start:])
		}
	}
}

func FieldsFunc(s string, f func(rune) bool) []string {
	fields := []string{}
	FieldsFuncSeq(s, f)(func(field string) bool {
		fields = append(fields, field)
		return true
	})
	return fields
}

func Fields(s string) []string            { return FieldsFunc(s, unicode.IsSpace) }
func FieldsSeq(s string) iter.Seq[string] { return FieldsFuncSeq(s, unicode.IsSpace) }
