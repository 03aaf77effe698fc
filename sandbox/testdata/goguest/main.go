//go:build wasip1

// Goguest is a guest, or a program, that leans on the Go runtime: the
// collector, goroutines, maps, the clock and random numbers.
package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"time"
	"unsafe"
)

//go:wasmimport orrery_v1 read
func read(ptr unsafe.Pointer)

//go:wasmimport orrery_v1 write
func write(ptr unsafe.Pointer, n uint32)

var (
	notes   = map[string]int{}
	ballast [][]byte
)

func recurse(n int) int { return recurse(n+1) + 1 }

//go:wasmexport orrery_call
func call(op, _, n uint32) uint32 {
	input := make([]byte, n+1)
	read(unsafe.Pointer(&input[0]))
	notes[string(input[:n])]++
	switch op {
	case 1:
		ballast = append(ballast[max(0, len(ballast)-3):], make([]byte, 1<<20))
	case 2:
		done := make(chan bool)
		go func() { time.Sleep(time.Hour); close(done) }()
		<-done
	case 3:
		panic("asked to")
	case 4:
		recurse(0)
	case 5:
		for {
			ballast = append(ballast, make([]byte, 1<<20))
		}
	case 6:
		for {
		}
	}
	out := fmt.Append(nil, time.Now().UTC(), rand.Uint64())
	for note, count := range notes {
		out = fmt.Append(out, " ", note, count)
	}
	write(unsafe.Pointer(&out[0]), uint32(len(out)))
	return 0
}

func main() {
	time.Sleep(24 * time.Hour)
	_, err := os.ReadFile("go.mod")
	input, _ := os.Stdin.Read(make([]byte, 1))
	fmt.Println(time.Now().UTC().Format(time.DateOnly), os.Args, len(os.Environ()), err != nil, input)
	fmt.Fprintln(os.Stderr, rand.Uint64())
	os.Exit(2)
}
