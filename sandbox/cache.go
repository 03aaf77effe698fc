package sandbox

import (
	"crypto/sha256"
	"fmt"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/singleflight"

	"github.com/orrery/orrery/sandbox/internal/engine"
)

// What a compiled module and an instance hold besides their code and memory, roughly.
const (
	codeOverhead    = 32 << 10
	machineOverhead = 48 << 10
	slotSize        = 32 // of a table
)

// A cache bounds the bytes in compiled code and in idle machines. A call that
// finds both in place takes none of its locks.
type cache struct {
	maxCode, maxMachines int64
	machines             atomic.Int64 // bytes

	// giant is the pool of large machines that last grew past half of
	// maxMachines. It is left out of that bound, or a memory that does not fit
	// would be made again for every call.
	giant atomic.Pointer[pool]

	compiling singleflight.Group

	mu        sync.Mutex // taken before any pool's
	pools     map[cacheKey]*pool
	code      int64 // bytes
	compilers map[*engine.Engine]engine.Compiler
}

type cacheKey struct {
	hash   [32]byte
	engine *engine.Engine
	grown  bool // the code for the large states of a module that starts small
}

// load returns the pool for m's code, compiling it if need be.
func (c *cache) load(m *Module, grown bool) (*pool, error) {
	key := cacheKey{sha256.Sum256(m.wasm), m.engine, grown}
	// The limit is part of the name because compile may refuse on account of it.
	name := fmt.Sprintf("%s %p %t %d", key.hash, key.engine, grown, m.limits.Memory)
	found, err, _ := c.compiling.Do(name, func() (any, error) {
		c.mu.Lock()
		p := c.pools[key]
		c.mu.Unlock()
		if p != nil {
			return p, m.limits.admit(p.shape.pages.Min)
		}
		p, err := compile(m, key)
		if err != nil {
			return nil, err
		}
		return c.add(key, p), nil
	})
	if err != nil {
		return nil, err
	}
	return found.(*pool), nil
}

// compiler returns the cache's own compiler for an engine.
func (c *cache) compiler(e *engine.Engine) engine.Compiler {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.compilers == nil {
		c.compilers = map[*engine.Engine]engine.Compiler{}
	}
	if c.compilers[e] == nil {
		c.compilers[e] = e.NewCompiler()
	}
	return c.compilers[e]
}

// add makes room for p and keeps it, unless the same code has arrived meanwhile.
func (c *cache) add(key cacheKey, p *pool) *pool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if first := c.pools[key]; first != nil {
		p.evict()
		return first
	}
	c.code += p.size
	c.sweep(func() bool { return c.code > c.maxCode }, c.drop)
	if c.pools == nil {
		c.pools = map[cacheKey]*pool{}
	}
	p.used.Store(true)
	c.pools[key] = p
	return p
}

// drop evicts a pool that the cache holds. The caller has c.mu.
func (c *cache) drop(key cacheKey, p *pool) {
	delete(c.pools, key)
	c.code -= p.size
	p.evict()
}

// Unload frees the module's compiled code and instances now, for a caller
// that is done with it. Calls in progress finish. This Module, and any other
// of the same bytes and engine, compiles again if it is used.
func (m *Module) Unload() {
	c := &m.runtime.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, grown := range []bool{false, true} {
		key := cacheKey{m.shape.hash, m.engine, grown}
		if p := c.pools[key]; p != nil {
			c.drop(key, p)
		}
	}
}

// account records a change in the bytes that a pool's machines hold, and
// closes idle ones if there are too many.
func (c *cache) account(p *pool, bytes int64) {
	if p.held.Add(bytes) > c.maxMachines/2 && p.large {
		c.giant.Store(p)
	}
	if c.machines.Add(bytes) <= c.maxMachines {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	giant := c.giant.Load()
	// Freeing an eighth at a time spreads the cost of the walk.
	full := func() bool {
		held := c.machines.Load()
		if giant != nil {
			held -= giant.held.Load()
		}
		return held > c.maxMachines/8*7
	}
	c.sweep(full, func(_ cacheKey, p *pool) {
		if p != giant {
			p.closeIdle(0)
		}
	})
}

// sweep frees pools in random order while the cache is full. On its first
// pass it spares those that were used since it last saw them.
func (c *cache) sweep(full func() bool, free func(cacheKey, *pool)) {
	for _, spare := range []bool{true, false} {
		for key, p := range c.pools {
			if !full() {
				return
			}
			if !p.used.Swap(false) || !spare {
				free(key, p)
			}
		}
	}
}
