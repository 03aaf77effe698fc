// Package sync holds locks for a guest's one thread. Waiting for a lock could
// never end, so it stops the program as a deadlock does in Go.
package sync

import "os"

// fatal cannot be recovered from.
func fatal(cause string) {
	_, _ = os.Stderr.WriteString("fatal error: " + cause + "\n")
	os.Exit(2)
}

func mustHave(locked bool) {
	if !locked {
		fatal("all goroutines are asleep - deadlock!")
	}
}

type Locker interface {
	Lock()
	Unlock()
}

type Mutex struct{ held bool }

func (m *Mutex) Lock() { mustHave(m.TryLock()) }

func (m *Mutex) TryLock() bool {
	free := !m.held
	m.held = true
	return free
}

func (m *Mutex) Unlock() {
	if !m.held {
		fatal("sync: unlock of unlocked mutex")
	}
	m.held = false
}

type RWMutex struct {
	writer  Mutex
	readers int32
}

func (m *RWMutex) Lock()         { mustHave(m.TryLock()) }
func (m *RWMutex) TryLock() bool { return m.readers == 0 && m.writer.TryLock() }
func (m *RWMutex) Unlock()       { m.writer.Unlock() }
func (m *RWMutex) RLock()        { mustHave(m.TryRLock()) }

func (m *RWMutex) TryRLock() bool {
	if !m.writer.held {
		m.readers++
	}
	return !m.writer.held
}

func (m *RWMutex) RUnlock() {
	if m.readers == 0 {
		fatal("sync: RUnlock of unlocked RWMutex")
	}
	m.readers--
}

type Once struct {
	running Mutex
	done    bool
}

func (o *Once) Do(f func()) {
	if o.done {
		return
	}
	o.running.Lock()
	defer func() { o.done = true }()
	f()
}

func OnceFunc(f func()) func() {
	var (
		once    Once
		failure any
	)
	run := func() {
		defer func() { failure = recover() }()
		f()
	}
	return func() {
		once.Do(run)
		if failure != nil {
			panic(failure)
		}
	}
}

func OnceValue[T any](f func() T) func() T {
	var value T
	fill := OnceFunc(func() { value = f() })
	return func() T {
		fill()
		return value
	}
}

func OnceValues[T1, T2 any](f func() (T1, T2)) func() (T1, T2) {
	var (
		first  T1
		second T2
	)
	fill := OnceFunc(func() { first, second = f() })
	return func() (T1, T2) {
		fill()
		return first, second
	}
}
