package compiler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/testenv"
)

// doubling declares 60 things, each made of two of the one before.
func doubling(first, next, use string) string {
	source := "package main\n" + first + "\n"
	for i := 1; i <= 60; i++ {
		source += fmt.Sprintf(next, i, i-1) + "\n"
	}
	return source + "func main() { " + use + " }\n"
}

var costly = map[string]string{
	"constants": doubling(`const c0 = "0123456789abcdef"`, "const c%d = c%d + c%[2]d", "println(c60)"),
	"functions": doubling("func f0[T any]() {}", "func f%d[T any]() { f%d[[]T](); f%[2]d[*T]() }", "f60[int]()"),
	"types":     doubling("type t0 struct{ a int }", "type t%d struct{ a, b t%d }", "var x t60; println(x == x)"),
	"aliases":   doubling("type t0 = func()", "type t%d = func(t%d, t%[2]d)", "var x any = t60(nil); println(x)"),
	"nesting":   "package main\nvar x = " + strings.Repeat("(", 90000) + "1" + strings.Repeat(")", 90000) + "\nfunc main() {}",
	"array":     "package main\nvar x = [...]int{1 << 40: 1}\nfunc main() { println(x[len(x)-1]) }",
}

func TestCostlySourcesAreRefused(t *testing.T) {
	for name, source := range costly {
		if !testenv.Long() && name != "nesting" && name != "array" {
			continue // each of the others takes seconds to reach a limit
		}
		t.Run(name, func(t *testing.T) {
			t.Logf("%.200v", refusal(t, source, Builtin))
			expectOutput(t, hello, Builtin, "a\nb\n")
		})
	}
}

func TestCancelStopsACompilation(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		defer cancel()
		if _, err := Compile(ctx, "test.go", []byte(costly["functions"]), kind); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
	expectOutput(t, hello, Builtin, "a\nb\n")
}

func TestWorkersAreKeptAndReplaced(t *testing.T) {
	latest := func() *worker {
		expectOutput(t, hello, Builtin, "a\nb\n")
		idleLock.Lock()
		defer idleLock.Unlock()
		return idle[len(idle)-1]
	}
	first := latest()
	if latest() != first {
		t.Error("the worker was not used again")
	}
	first.kill()
	if latest() == first {
		t.Error("a dead worker was kept")
	}
}

func TestConcurrentCompilationsAgree(t *testing.T) {
	modules := make([][]byte, 4*runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for i := range modules {
		group.Go(func() { modules[i], _ = Compile(t.Context(), fmt.Sprint(i, ".go"), []byte(hello), Builtin) })
	}
	group.Wait()
	for i, module := range modules {
		if module == nil || !bytes.Equal(module, modules[0]) {
			t.Errorf("module %d differs", i)
		}
	}
}

func TestPanicIsABug(t *testing.T) {
	r := watch(file{}, func(file) reply { panic("oops") }, time.Hour, 1<<40)
	if !strings.HasPrefix(r.Bug, "oops\n") || r.Diagnostics != nil || !r.Last {
		t.Errorf("got %+v", r)
	}
}

func TestWatchStopsAtEachLimit(t *testing.T) {
	spin := func(file) reply {
		for t.Context().Err() == nil {
		}
		return reply{}
	}
	for resource, r := range map[string]reply{
		"time":   watch(file{}, spin, 20*time.Millisecond, 1<<40),
		"memory": watch(file{}, spin, time.Hour, 1<<10),
	} {
		if !r.Last || !strings.Contains(r.Diagnostics.Error(), "too much "+resource) {
			t.Errorf("%s: got %+v", resource, r)
		}
	}
}

func TestWaitingCostsNoTime(t *testing.T) {
	if !canLimitTools {
		t.Skip("this system's limit goes by the clock")
	}
	starved := func(file) reply {
		time.Sleep(400 * time.Millisecond)
		return reply{Wasm: []byte("module")}
	}
	if r := watch(file{}, starved, 300*time.Millisecond, 1<<40); r.Wasm == nil {
		t.Errorf("got %+v", r)
	}
}

func TestToolchainRunsUnderLimits(t *testing.T) {
	if !testenv.Long() || runtime.GOOS != "linux" {
		t.Skip("it takes many seconds to reach the limits, which only Linux enforces in full")
	}
	for name, resource := range map[string]string{"constants": "memory", "types": "time"} {
		if got := refusal(t, costly[name], Go).Error(); !strings.Contains(got, "too much "+resource) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
