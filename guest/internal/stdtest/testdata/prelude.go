package main

import (
	"fmt"
	"iter"
)

type (
	Inner struct {
		u uint8
		w int64
	}
	Outer struct {
		a int8
		Inner
		f   float32
		s   string
		arr [3]int16
		b   uint32
	}
	Tally int16
	Shape interface{ Area(int) int }

	integer interface {
		~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
	}
)

func (i Inner) Area(n int) int { i.w++; return int(i.w)*n + int(i.u) }
func (i *Inner) Bump(n int64)  { i.w += n; i.u++ }
func (t Tally) Area(n int) int { return int(t) - n }

// id hides a constant, so that arithmetic on it may overflow.
func id[T any](x T) T { return x }

func at[T any](s []T, i uint8) *T    { return &s[int(i)%len(s)] }
func tail[T any](s []T, i uint8) []T { return s[int(i)%len(s):] }

// add never shares its result, since when append does so is up to the compiler.
func add[T any](s []T, x T) []T {
	s = append(s[len(s)/8:len(s):len(s)], x)
	return s[:len(s):len(s)]
}

func sum[T integer](values ...T) (total T) {
	for _, v := range values {
		total += v
	}
	return total
}

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func as[T any](x any) T {
	t, _ := x.(T)
	return t
}

func whole(f float64) int64 {
	if f > -1e18 && f < 1e18 {
		return int64(f)
	}
	return 0
}

func clip(s string) string { return s[:min(len(s), 24)] }

func upTo(n uint8) iter.Seq[int] {
	return func(yield func(int) bool) {
		defer func() { budget-- }()
		for i := range int(n % 4) {
			if !yield(i) {
				return
			}
		}
	}
}

// budget bounds the calls and the turns of loops.
var budget int

func spent() bool {
	budget--
	return budget < 0
}

func note(place int, values ...any) { fmt.Println(place, values) }

func rescue(place int) {
	if failure := recover(); failure != nil {
		note(place, failure)
	}
}
