package episode

import (
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

// A lazy is a value that is made when it is first needed, by one of those who wait for it.
// An error is not kept, since it may be one caller's cancellation.
type lazy[V any] struct {
	mu    sync.Mutex
	made  bool
	value V
}

func (l *lazy[V]) get(make func() (V, error)) (_ V, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.made {
		l.value, err = make()
		l.made = err == nil
	}
	return l.value, err
}

// A memo keeps the lazy values of recent keys.
type memo[K comparable, V any] struct{ recent *lru.Cache[K, *lazy[V]] }

func newMemo[K comparable, V any](size int) memo[K, V] {
	recent, _ := lru.New[K, *lazy[V]](max(size, 1)) // it fails only for a size below 1
	return memo[K, V]{recent}
}

func (m memo[K, V]) get(key K, make func() (V, error)) (V, error) {
	slot, ok := m.recent.Get(key)
	if !ok {
		slot = new(lazy[V])
		if other, raced, _ := m.recent.PeekOrAdd(key, slot); raced {
			slot = other
		}
	}
	return slot.get(make)
}
