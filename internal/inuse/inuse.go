// Package inuse lets a process hold one copy of a large value, for as long as anything points to it.
package inuse

import (
	"runtime"
	"sync"
	"weak"
)

// A Table finds values by key, and keeps none alive. Its zero value is empty, and it is safe for concurrent use.
type Table[K comparable, V any] struct {
	mu   sync.Mutex
	held map[K]weak.Pointer[V]
}

// Find returns the key's value, or nil if none is in use.
func (t *Table[K, V]) Find(key K) *V {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.held[key].Value()
}

// Share returns the key's value, which it creates if none is in use. Other callers wait meanwhile.
func (t *Table[K, V]) Share(key K, create func() (*V, error)) (*V, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if v := t.held[key].Value(); v != nil {
		return v, nil
	}
	v, err := create()
	if err != nil {
		return nil, err
	}
	if t.held == nil {
		t.held = map[K]weak.Pointer[V]{}
	}
	t.held[key] = weak.Make(v)
	runtime.AddCleanup(v, t.forget, key)
	return v, nil
}

func (t *Table[K, V]) forget(key K) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.held[key].Value() == nil {
		delete(t.held, key)
	}
}
