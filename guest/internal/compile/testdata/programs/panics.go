// Run-time panics read as Go's do, and unwind through every kind of call.
package main

import (
	"fmt"
	"runtime"
)

type shape interface {
	area() int
	name() string
}

type square struct{ side int }

func (s square) area() int { return 100 / s.side }

type rescuer struct{}

func (rescuer) rescue() { fmt.Println("method recovered", recover()) }

func try(f func()) {
	defer func() {
		r := recover()
		_, ok := r.(runtime.Error)
		fmt.Println(ok, r)
	}()
	f()
}

func two(yield func(int) bool) { _ = yield(0) && yield(1) }

func stubborn(yield func(int) bool) {
	yield(0)
	yield(1)
}

func deferInLoop() (n int) {
	for i := range two {
		defer func() { n = n*10 + i }()
	}
	return 7
}

func partial() (s square, big [5]int) {
	defer func() { recover() }()
	s.side, big[4] = 3, 4
	big = [5]int{1, square{}.area()}
	return square{9}, [5]int{}
}

var nilSquare any = (*square)(nil)

func main() {
	s, text, i, n, huge := make([]int, 3, 5), "abc", 7, -1, uint64(1<<63)
	var x any = square{}
	var none shape
	var array *[4]int
	for _, f := range []func(){
		func() { _ = s[i] }, func() { _ = s[n] }, func() { _ = s[huge] }, func() { _ = text[i] },
		func() { _ = s[:i] }, func() { _ = s[i:] }, func() { _ = s[n:] }, func() { _ = s[:n] }, func() { _ = s[huge:] },
		func() { _ = text[:i] }, func() { _ = text[2 : n+2] },
		func() { _ = s[:1:i] }, func() { _ = s[:i:4] }, func() { _ = s[i:2:3] }, func() { _ = s[n:2:3] }, func() { _ = s[:2:n] },
		func() { _ = [4]int(s) }, func() { _ = array[1] }, func() { _ = 1 << n },
		func() { _ = make([]int, i, 3) }, func() { _ = make([]int, n) }, func() { _ = make([]int, n, 3) },
		func() { _ = x.(int) }, func() { _ = x.(shape) }, func() { _ = none.(fmt.Stringer) }, func() { _ = any(none).(square) },
		func() { none.area() }, func() { _ = none.area }, func() { x.(interface{ area() int }).area() },
		func() { nilSquare.(interface{ area() int }).area() },
		func() { _ = any(s) == any(s) }, func() { map[any]int{}[s]++ }, func() { panic(nil) },
		func() {
			for range stubborn {
				break
			}
		},
		func() {
			for range *array {
			}
		},
		func() {
			defer interface{ rescue() }(&rescuer{}).rescue()
			panic("through a wrapper")
		},
		func() {
			defer func() { func() { recover() }() }()
			panic("too deep to recover")
		},
	} {
		try(f)
	}
	fmt.Println(deferInLoop())
	fmt.Println(partial())
}
