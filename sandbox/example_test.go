package sandbox_test

import (
	"context"
	"fmt"
	"log"

	"github.com/orrery/orrery/sandbox"
)

// counter is a guest that adds the tool's number to a global, and returns the sum.
const counter = "\x00asm\x01\x00\x00\x00" +
	"\x01\x08\x01\x60\x03\x7f\x7f\x7f\x01\x7f" + // (type (func (param i32 i32 i32) (result i32)))
	"\x03\x02\x01\x00" + // (func (type 0))
	"\x06\x06\x01\x7f\x01\x41\x00\x0b" + // (global (mut i32) (i32.const 0))
	"\x07\x0f\x01\x0borrery_call\x00\x00" + // (export "orrery_call" (func 0))
	"\x0a\x0d\x01\x0b\x00\x23\x00\x20\x01\x6a\x24\x00\x23\x00\x0b" // global 0 += local 1

// A state is a value, so two calls on one state are a fork.
func Example() {
	ctx := context.Background()
	module, err := sandbox.Load([]byte(counter), sandbox.Wazero, sandbox.Limits{})
	if err != nil {
		log.Fatal(err)
	}
	add := func(s sandbox.State, n uint32) sandbox.State {
		r, err := module.Call(ctx, s, sandbox.Request{Tool: n})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("sum", r.Status, "fuel", r.Fuel)
		return r.State
	}
	start, err := module.Init(ctx)
	if err != nil {
		log.Fatal(err)
	}
	ten := add(start.State, 10)
	add(ten, 1)
	add(ten, 2)
	// Output:
	// sum 10 fuel 5
	// sum 11 fuel 5
	// sum 12 fuel 5
}
