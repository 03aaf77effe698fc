//go:build !wasip1

package guest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/sandbox"
)

func repeat(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

// world is a state of testdata/mutate.go.
func world(n int) string {
	return fmt.Sprintf(`{"Records":[%s],"Values":{%s},"Log":[%s],"Names":[%s]}`,
		repeat(n, `{"Name":"r%d","Tags":["t"],"Notes":{"first":"n"}}`), repeat(n, `"w%d":{"A":"a"}`), repeat(n, `{"A":"%d"}`), repeat(n, `"n%d"`))
}

// No collection happens within a call, so one long call is the oracle for many short ones.
func TestCollectionKeepsWhatTheBasePointsTo(t *testing.T) {
	first := build(t, read(t, "testdata/mutate.go"), compiler.Builtin)
	// In a small base the lists and maps run out of room. In a large one, few writes hide an earlier one.
	for _, n := range []int{8, 400} {
		begun := first.ask(opLoad, world(n)).ask(opBegin, `{"Values":{"w1":{"B":"patched"},"new":{"A":"patched"},"w2":null}}`)
		many := begun
		for calls := 1; calls <= 3000; calls++ {
			if many = many.call("steps", `{"N":1}`); calls%500 != 0 {
				continue
			}
			if many.state() != string(begun.call("steps", fmt.Sprintf(`{"N":%d}`, calls)).Output) {
				t.Fatalf("with %d records, the state after %d calls is not that after one call which does the same", n, calls)
			}
		}
		if grown := many.State.Size() - begun.State.Size(); grown > 300<<10 {
			t.Errorf("with %d records, 4 MB of garbage left %d bytes", n, grown)
		}
	}
}

// Calls of many writes overflow the notes, and leave their garbage to a later collection.
func TestCollectionKeepsWhatOlderMemoryPointsTo(t *testing.T) {
	source := read(t, "testdata/mutate.go")
	plain := testenv.Must(compiler.Compile(t.Context(), "main.go", []byte(source), compiler.Builtin))(t)
	for name, begun := range map[string]instance{
		"plain":   instantiate(t, plain, sandbox.Wazero, wideLimits).ask(opStart, world(20)),
		"layered": build(t, source, compiler.Builtin).ask(opLoad, world(20)).ask(opBegin, "{}"),
	} {
		many, writes := begun, 0
		for calls := 1; calls <= 1200; calls++ {
			n := 1
			if calls%60 == 0 {
				n = calls / 8
			}
			many, writes = many.call("steps", fmt.Sprintf(`{"N":%d}`, n)), writes+n
			if calls%200 == 199 && many.state() != string(begun.call("steps", fmt.Sprintf(`{"N":%d}`, writes)).Output) {
				t.Fatalf("%s: the state after %d calls is not that after one call which does the same", name, calls)
			}
		}
	}
}
