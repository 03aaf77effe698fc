package compiler

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/orrery/orrery/guest/internal/compile"
	"github.com/orrery/orrery/internal/collector"
)

// What one compilation may use. Time is processor time, so that a busy machine
// does not turn a good source into a refusal. Memory is sampled, and one copy
// can double it between samples, so its limit is half of the promised 1 GiB.
const (
	maxTime   = 4 * time.Second
	maxMemory = 512 << 20
	maxStack  = 128 << 20
	sampling  = 10 * time.Millisecond
)

// firstHeap is about what a usual source allocates.
const firstHeap = 32 << 20

// greeting ends whatever other packages print while they are initialised.
const greeting = "orrery compiler worker\n"

// A reply is a worker's answer for one file.
type reply struct {
	Wasm        []byte
	Diagnostics Diagnostics
	Bug         string
	Last        bool // the worker exits after this reply
}

// serve answers requests on standard input until it is closed.
func serve() {
	runtime.GOMAXPROCS(2)                   // the compiler has work for no more
	debug.SetGCPercent(1000)                // the first result of a usual source comes before any collection
	debug.SetMemoryLimit(maxMemory * 3 / 4) // garbage must not count against a source
	debug.SetMaxStack(maxStack)
	collector.Prepare(firstHeap)
	fmt.Print(greeting)
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var f file
		if requests.Decode(&f) != nil {
			return
		}
		r := watch(f, translate, maxTime, maxMemory)
		if replies.Encode(r) != nil || r.Last {
			return
		}
		debug.SetGCPercent(400)
	}
}

// watch runs a compilation and abandons it at a limit.
func watch(f file, run func(file) reply, timeLimit time.Duration, memoryLimit uint64) reply {
	deadline := processorTime() + timeLimit
	done := make(chan reply, 1)
	go func() {
		defer func() {
			if failure := recover(); failure != nil {
				done <- reply{Bug: fmt.Sprintf("%v\n%s", failure, debug.Stack()), Last: true}
			}
		}()
		done <- run(f)
	}()
	for tick := time.Tick(sampling); ; {
		select {
		case r := <-done:
			// What this source left behind must not count against the next.
			r.Last = r.Last || memoryInUse() > memoryLimit/2
			return r
		case <-tick:
		}
		if memoryInUse() > memoryLimit {
			return reply{Diagnostics: f.tooCostly("memory"), Last: true}
		}
		if processorTime() > deadline {
			return reply{Diagnostics: f.tooCostly("time"), Last: true}
		}
	}
}

func memoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}

func translate(f file) reply {
	wasm, diagnostics, err := compile.With(compile.Build{Version: cmp.Or(f.Version, compile.Latest), Layered: f.Layered}, f.Name, f.Source)
	if err != nil {
		return reply{Bug: err.Error()}
	}
	r := reply{Wasm: wasm}
	for _, d := range diagnostics {
		r.Diagnostics = append(r.Diagnostics, Diagnostic(d))
	}
	return r
}
