// Package slices works on slices of any type.
package slices

import "cmp"

func Index[S ~[]E, E comparable](s S, v E) int {
	for i, e := range s {
		if e == v {
			return i
		}
	}
	return -1
}

func IndexFunc[S ~[]E, E any](s S, f func(E) bool) int {
	for i, e := range s {
		if f(e) {
			return i
		}
	}
	return -1
}

func Contains[S ~[]E, E comparable](s S, v E) bool { return Index(s, v) != -1 }

func ContainsFunc[S ~[]E, E any](s S, f func(E) bool) bool { return IndexFunc(s, f) != -1 }

func same[E comparable](a, b E) bool { return a == b }

func Equal[S ~[]E, E comparable](s1, s2 S) bool { return EqualFunc(s1, s2, same[E]) }

func EqualFunc[S1 ~[]E1, S2 ~[]E2, E1, E2 any](s1 S1, s2 S2, eq func(E1, E2) bool) bool {
	equal := len(s1) == len(s2)
	for i := 0; equal && i < len(s1); i++ {
		equal = eq(s1[i], s2[i])
	}
	return equal
}

func Compare[S ~[]E, E cmp.Ordered](s1, s2 S) int { return CompareFunc(s1, s2, cmp.Compare[E]) }

func CompareFunc[S1 ~[]E1, S2 ~[]E2, E1, E2 any](s1 S1, s2 S2, compare func(E1, E2) int) int {
	for i := range min(len(s1), len(s2)) {
		if sign := compare(s1[i], s2[i]); sign != 0 {
			return sign
		}
	}
	return cmp.Compare(len(s1), len(s2))
}

func Clone[S ~[]E, E any](s S) S {
	if s == nil {
		return nil
	}
	return append(S{}, s...)
}

func Clip[S ~[]E, E any](s S) S { return s[:len(s):len(s)] }

func mustCount(n int) {
	if n < 0 {
		panic("cannot be negative")
	}
}

func Grow[S ~[]E, E any](s S, n int) S {
	mustCount(n)
	if lacking := len(s) + n - cap(s); lacking > 0 {
		return append(s[:cap(s)], make(S, lacking)...)[:len(s)]
	}
	return s
}

func Insert[S ~[]E, E any](s S, i int, v ...E) S {
	_ = s[i:]
	return Replace(s, i, i, v...)
}

func Replace[S ~[]E, E any](s S, i, j int, v ...E) S {
	_ = s[i:j]
	tail := s[j:]
	size := i + len(v) + len(tail)
	if size > cap(s) {
		grown := append(s[:i], make(S, size-i)...)
		copy(grown[i+copy(grown[i:], v):], tail)
		return grown
	}
	if len(v) > 0 {
		v = Clone(v) // it may lie in the part of s that is about to move
	}
	out := s[:size]
	copy(out[i+len(v):], tail)
	copy(out[i:], v)
	if size < len(s) {
		clear(s[size:])
	}
	return out
}

func Delete[S ~[]E, E any](s S, i, j int) S {
	_ = s[i:j:len(s)]
	return shorten(s, i+copy(s[i:], s[j:]))
}

// shorten zeroes what it drops, so that the collector can free it.
func shorten[S ~[]E, E any](s S, size int) S {
	clear(s[size:])
	return s[:size]
}

func DeleteFunc[S ~[]E, E any](s S, del func(E) bool) S {
	kept := 0
	for _, e := range s {
		if !del(e) {
			s[kept] = e
			kept++
		}
	}
	return shorten(s, kept)
}

func Compact[S ~[]E, E comparable](s S) S { return CompactFunc(s, same[E]) }

func CompactFunc[S ~[]E, E any](s S, eq func(E, E) bool) S {
	kept := min(1, len(s))
	for i := 1; i < len(s); i++ {
		if !eq(s[i], s[i-1]) {
			s[kept] = s[i]
			kept++
		}
	}
	return shorten(s, kept)
}

func Reverse[S ~[]E, E any](s S) {
	for i := range len(s) / 2 {
		mirror := len(s) - 1 - i
		s[i], s[mirror] = s[mirror], s[i]
	}
}

func Concat[S ~[]E, E any](slices ...S) S {
	size := 0
	for _, s := range slices {
		size += len(s)
	}
	all := Grow(S(nil), size)
	for _, s := range slices {
		all = append(all, s...)
	}
	return all
}

func Repeat[S ~[]E, E any](x S, count int) S {
	mustCount(count)
	if len(x) > 0 && count > (1<<63-1)/len(x) {
		panic("the result of (len(x) * count) overflows")
	}
	out := make(S, len(x)*count)
	for rest := out; len(rest) > 0; {
		rest = rest[copy(rest, x):]
	}
	return out
}
