// Package bytes works on byte slices, mostly by viewing them as strings.
package bytes

import (
	"strings"
	"unicode"

	"github.com/orrery/orrery/guest/internal/std/internal/host"
)

func view(b []byte) string { return host.String(b) }

func Equal(a, b []byte) bool                          { return view(a) == view(b) }
func EqualFold(s, t []byte) bool                      { return strings.EqualFold(view(s), view(t)) }
func Compare(a, b []byte) int                         { return strings.Compare(view(a), view(b)) }
func Count(s, sep []byte) int                         { return strings.Count(view(s), view(sep)) }
func HasPrefix(s, prefix []byte) bool                 { return strings.HasPrefix(view(s), view(prefix)) }
func HasSuffix(s, suffix []byte) bool                 { return strings.HasSuffix(view(s), view(suffix)) }
func Contains(b, subslice []byte) bool                { return Index(b, subslice) >= 0 }
func ContainsAny(b []byte, chars string) bool         { return IndexAny(b, chars) >= 0 }
func ContainsRune(b []byte, r rune) bool              { return IndexRune(b, r) >= 0 }
func ContainsFunc(b []byte, f func(rune) bool) bool   { return IndexFunc(b, f) >= 0 }
func Index(s, sep []byte) int                         { return strings.Index(view(s), view(sep)) }
func IndexAny(s []byte, chars string) int             { return strings.IndexAny(view(s), chars) }
func IndexByte(b []byte, c byte) int                  { return strings.IndexByte(view(b), c) }
func IndexRune(s []byte, r rune) int                  { return strings.IndexRune(view(s), r) }
func IndexFunc(s []byte, f func(r rune) bool) int     { return strings.IndexFunc(view(s), f) }
func LastIndex(s, sep []byte) int                     { return strings.LastIndex(view(s), view(sep)) }
func LastIndexAny(s []byte, chars string) int         { return strings.LastIndexAny(view(s), chars) }
func LastIndexByte(s []byte, c byte) int              { return strings.LastIndexByte(view(s), c) }
func LastIndexFunc(s []byte, f func(r rune) bool) int { return strings.LastIndexFunc(view(s), f) }
func Runes(s []byte) []rune                           { return []rune(view(s)) }

func Clone(b []byte) []byte {
	if b == nil {
		return nil
	}
	return []byte(view(b))
}

func Map(mapping func(r rune) rune, s []byte) []byte { return []byte(strings.Map(mapping, view(s))) }

func ToUpper(s []byte) []byte { return Map(unicode.ToUpper, s) }
func ToLower(s []byte) []byte { return Map(unicode.ToLower, s) }
func ToTitle(s []byte) []byte { return Map(unicode.ToTitle, s) }

func ToValidUTF8(s, replacement []byte) []byte {
	return []byte(strings.ToValidUTF8(view(s), view(replacement)))
}

func Repeat(b []byte, count int) []byte {
	if count < 0 {
		panic("bytes: negative Repeat count")
	}
	return []byte(strings.Repeat(view(b), count))
}

func ReplaceAll(s, old, new []byte) []byte { return Replace(s, old, new, -1) }

func Replace(s, old, new []byte, n int) []byte {
	if len(s) == 0 && (len(old) > 0 || n == 0) {
		return nil
	}
	return []byte(strings.Replace(view(s), view(old), view(new), n))
}

func Join(s [][]byte, sep []byte) []byte {
	if len(s) == 1 {
		return append([]byte(nil), s[0]...)
	}
	out := []byte{}
	for i, part := range s {
		if i > 0 {
			out = append(out, sep...)
		}
		out = append(out, part...)
	}
	return out
}

func Cut(s, sep []byte) (before, after []byte, found bool) {
	if at := Index(s, sep); at != -1 {
		return s[:at], s[at+len(sep):], true
	}
	return s, nil, false
}

func TrimPrefix(s, prefix []byte) []byte {
	return s[len(s)-len(strings.TrimPrefix(view(s), view(prefix))):]
}

func TrimSuffix(s, suffix []byte) []byte { return s[:len(strings.TrimSuffix(view(s), view(suffix)))] }

func CutPrefix(s, prefix []byte) (after []byte, found bool) {
	return TrimPrefix(s, prefix), HasPrefix(s, prefix)
}

func CutSuffix(s, suffix []byte) (before []byte, found bool) {
	return TrimSuffix(s, suffix), HasSuffix(s, suffix)
}

// tail returns the end of s that kept views. As in Go, it is nil when empty.
func tail(s []byte, kept string) []byte {
	if kept == "" {
		return nil
	}
	return s[len(s)-len(kept):]
}

func TrimLeftFunc(s []byte, f func(r rune) bool) []byte {
	return tail(s, strings.TrimLeftFunc(view(s), f))
}

func TrimRightFunc(s []byte, f func(r rune) bool) []byte {
	return s[:len(strings.TrimRightFunc(view(s), f))]
}

func TrimFunc(s []byte, f func(r rune) bool) []byte { return TrimRightFunc(TrimLeftFunc(s, f), f) }
func TrimSpace(s []byte) []byte                     { return TrimFunc(s, unicode.IsSpace) }
func TrimRight(s []byte, cutset string) []byte      { return s[:len(strings.TrimRight(view(s), cutset))] }
func Trim(s []byte, cutset string) []byte           { return TrimRight(TrimLeft(s, cutset), cutset) }

func TrimLeft(s []byte, cutset string) []byte {
	if cutset == "" && len(s) > 0 {
		return s
	}
	return tail(s, strings.TrimLeft(view(s), cutset))
}

// slicesOf finds the pieces in s, where gap bytes lie between one and the next.
// None but the last has room to grow into its neighbour.
func slicesOf(s []byte, pieces []string, gap int) [][]byte {
	if pieces == nil {
		return nil
	}
	out := make([][]byte, len(pieces))
	for i, piece := range pieces {
		if out[i] = s; i < len(pieces)-1 {
			out[i], s = s[:len(piece):len(piece)], s[len(piece)+gap:]
		}
	}
	return out
}

func Split(s, sep []byte) [][]byte      { return SplitN(s, sep, -1) }
func SplitAfter(s, sep []byte) [][]byte { return SplitAfterN(s, sep, -1) }

func SplitN(s, sep []byte, n int) [][]byte {
	return slicesOf(s, strings.SplitN(view(s), view(sep), n), len(sep))
}

func SplitAfterN(s, sep []byte, n int) [][]byte {
	return slicesOf(s, strings.SplitAfterN(view(s), view(sep), n), 0)
}

func Fields(s []byte) [][]byte { return FieldsFunc(s, unicode.IsSpace) }

func FieldsFunc(s []byte, f func(rune) bool) [][]byte {
	fields := [][]byte{}
	for s = TrimLeftFunc(s, f); len(s) > 0; s = TrimLeftFunc(s, f) {
		end := IndexFunc(s, f)
		if end < 0 {
			end = len(s)
		}
		fields, s = append(fields, s[:end:end]), s[end:]
	}
	return fields
}
