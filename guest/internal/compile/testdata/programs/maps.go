// Maps that change while they are ranged over, and keys of every kind.
package main

import (
	"fmt"
	"math"
)

type key struct {
	b    byte
	_    int
	f    float64
	name string
	v    any
}

type list[T any] struct{ items []T }

func main() {
	m := map[int]int{}
	for i := range 100 {
		m[i] = 0
	}
	visits := 0
	for k := range m {
		if k >= 100 {
			continue
		}
		// Its partner must not be visited, though the array is rebuilt many times.
		delete(m, k^1)
		for j := range 40 {
			m[1000+k*40+j] = j
		}
		visits++
	}
	fmt.Println(visits, len(m))
	for range m {
		clear(m)
		visits++
	}
	fmt.Println(visits, len(m))

	floats := map[float64]int{0: 1}
	floats[math.Copysign(0, -1)]++
	floats[math.NaN()]++
	floats[math.NaN()]++
	delete(floats, math.NaN())
	fmt.Println(len(floats), floats[0], floats[math.NaN()])

	keys := map[key]int{}
	for i := range 60 {
		keys[key{b: byte(i % 2), f: float64(i % 3), name: fmt.Sprint("a long name ", i%5), v: [1]any{&visits}}]++
	}
	empty := map[struct{}]struct{}{{}: {}}
	fmt.Println(len(keys), keys[key{name: "a long name 0", v: [1]any{&visits}}], len(empty))

	for _, v := range []any{
		keys, list[key]{}, &list[[]error]{}, func(int, ...string) (byte, rune) { return 0, 0 }, []interface{ fmt.Stringer }{},
		struct {
			key
			A any `json:"a"`
		}{},
	} {
		fmt.Printf("%T\n", v)
	}
}
