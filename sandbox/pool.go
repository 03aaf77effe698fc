package sandbox

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/image"
)

// A pool is a compiled module and its machines. Memory never shrinks, so a
// machine serves only states of its present size.
type pool struct {
	cache *cache
	shape *shape
	size  int64

	used    atomic.Bool
	evicted atomic.Bool

	// recent leads each processor back to the machine in its own cache, by
	// size of memory. It only gives hints: machine.claim decides.
	recent [4]sync.Pool

	mu       sync.Mutex
	program  *program // nil once the pool is evicted and its last machine closed
	machines []*machine
}

// acquire returns a machine with that many pages, or nil if the pool is evicted.
func (p *pool) acquire(pages uint32) (*machine, error) {
	if !p.used.Load() {
		p.used.Store(true)
	}
	if vm, _ := p.hints(pages).Get().(*machine); vm != nil && vm.claim(pages) {
		return vm, nil
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	if p.evicted.Load() {
		return nil, nil
	}
	for _, vm := range p.machines {
		if vm.claim(pages) {
			return vm, nil
		}
	}
	vm, err := newMachine(p, pages)
	if err != nil {
		return nil, err
	}
	p.machines = append(p.machines, vm)
	return vm, nil
}

func (p *pool) hints(pages uint32) *sync.Pool { return &p.recent[int(pages)%len(p.recent)] }

// release returns a machine to the pool or, if it is not sound, closes it.
func (p *pool) release(vm *machine, sound bool) {
	if !sound {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.remove(func(other *machine) bool { return other == vm })
		return
	}
	pages := vm.pages()
	grown := vm.program.machineSize + int64(pages)*wasm.PageSize - vm.size
	vm.size += grown
	vm.idle.Store(pages + 1)
	p.hints(pages).Put(vm)
	if grown != 0 {
		p.closeIdle(4 * runtime.GOMAXPROCS(0))
		p.cache.account(grown)
	}
	if p.evicted.Load() {
		p.closeIdle(0)
	}
}

// closeIdle closes idle machines, oldest first, until at most keep machines remain.
func (p *pool) closeIdle(keep int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	surplus := len(p.machines) - keep
	p.remove(func(vm *machine) bool {
		if surplus <= 0 || vm.idle.Swap(0) == 0 {
			return false
		}
		surplus--
		return true
	})
}

// remove closes the chosen machines, which the caller must own. An evicted
// pool's code goes with its last machine.
func (p *pool) remove(chosen func(*machine) bool) {
	p.machines = slices.DeleteFunc(p.machines, func(vm *machine) bool {
		if !chosen(vm) {
			return false
		}
		p.cache.machines.Add(-vm.size)
		vm.close()
		return true
	})
	if p.evicted.Load() && len(p.machines) == 0 && p.program != nil {
		p.program.code.Close()
		p.program = nil
	}
}

func (p *pool) evict() {
	p.evicted.Store(true)
	p.closeIdle(0)
}

// staticData returns the module's initial memory, if it is still at hand.
func (p *pool) staticData() image.Image {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.program == nil {
		return image.Image{}
	}
	return p.program.blank.memory
}
