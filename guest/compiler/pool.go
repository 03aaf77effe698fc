package compiler

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// idleTime is how long a worker is kept for the next compilation.
const idleTime = 30 * time.Second

var (
	slots = make(chan struct{}, runtime.GOMAXPROCS(0)) // one for each compilation under way

	idleLock sync.Mutex
	idle     []*worker
)

// A worker is a running copy of the executable. It exits when its input closes,
// and so never outlives this process by more than one compilation.
type worker struct {
	process *exec.Cmd
	input   io.Writer
	output  *bufio.Reader
	stderr  bytes.Buffer
	greeted bool
	expiry  *time.Timer // runs while it is idle
}

func compileInWorker(ctx context.Context, f file) ([]byte, error) {
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for {
		w, err := takeWorker()
		if err != nil {
			return nil, fmt.Errorf("starting the compiler's worker process: %w", err)
		}
		reused := w.greeted
		r, err := w.ask(ctx, f)
		if err != nil || r.Last {
			w.stop()
		} else {
			w.park()
		}
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil && w.stderr.Len() == 0 && reused:
			continue // something ended it while it was idle
		case err != nil:
			return nil, w.postMortem(f)
		case r.Bug != "":
			return nil, bug(f, r.Bug)
		case len(r.Diagnostics) > 0:
			return nil, r.Diagnostics
		}
		return r.Wasm, nil
	}
}

func bug(f file, detail string) error {
	return fmt.Errorf("a bug in Orrery's compiler stopped it on %q; please report it with that file, and meanwhile use the compiler \"go\": %s", f.Name, detail)
}

func takeWorker() (*worker, error) {
	idleLock.Lock()
	defer idleLock.Unlock()
	for len(idle) > 0 {
		w := idle[len(idle)-1]
		if idle = idle[:len(idle)-1]; w.expiry.Stop() {
			return w, nil
		}
	}
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	w := &worker{process: exec.Command(executable)}
	w.process.Env = append(os.Environ(), roleVariable+"="+roleWorker)
	w.process.Stderr = &w.stderr
	if w.input, err = w.process.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := w.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	w.output = bufio.NewReader(output)
	return w, w.process.Start()
}

func (w *worker) park() {
	idleLock.Lock()
	defer idleLock.Unlock()
	idle = append(idle, w)
	w.expiry = time.AfterFunc(idleTime, func() {
		w.stop()
		idleLock.Lock()
		defer idleLock.Unlock()
		idle = slices.DeleteFunc(idle, func(other *worker) bool { return other == w })
	})
}

func (w *worker) kill() { _ = w.process.Process.Kill() } // it may have exited already

func (w *worker) stop() {
	w.kill()
	_ = w.process.Wait() // postMortem reads the outcome
}

func (w *worker) ask(ctx context.Context, f file) (r reply, err error) {
	unwatch := context.AfterFunc(ctx, w.kill)
	defer func() { r.Last = !unwatch() || r.Last }()
	for !w.greeted {
		line, err := w.output.ReadString('\n')
		if err != nil {
			return r, err
		}
		w.greeted = strings.HasSuffix(line, greeting)
	}
	if err := json.NewEncoder(w.input).Encode(f); err != nil {
		return r, err
	}
	line, err := w.output.ReadBytes('\n')
	if err != nil {
		return r, err
	}
	err = json.Unmarshal(line, &r)
	return r, err
}

// postMortem says why a stopped worker gave no reply.
func (w *worker) postMortem(f file) error {
	last := w.stderr.String()
	switch {
	case exhausted(last):
		return f.tooCostly("memory")
	case w.greeted && last != "":
		return bug(f, shorten(last))
	}
	return fmt.Errorf("the compiler's worker process ended (%v) %s", w.process.ProcessState, shorten(last))
}

// exhausted reports whether text is the last words of a Go program that ran out of memory or stack.
func exhausted(text string) bool {
	for line := range strings.Lines(text) {
		if cause, fatal := strings.CutPrefix(line, "fatal error: "); fatal {
			return strings.Contains(cause, "memory") || strings.Contains(cause, "stack overflow")
		}
	}
	return false
}
