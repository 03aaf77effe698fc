package sandbox

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/image"
)

// A pool is a compiled module and its machines.
type pool struct {
	cache *cache
	shape *shape
	size  int64 // about the bytes of its code and static data

	large     bool // it serves states of more than smallPages
	resizable bool // if not, a machine serves only states of its present size

	used    atomic.Bool
	evicted atomic.Bool
	held    atomic.Int64 // its share of cache.machines

	// recent leads each processor back to the machine in its own cache, by
	// class. It only gives hints: machine.claim decides.
	recent [4]sync.Pool

	// building is held while a machine is made and filled. Those who wait
	// mostly find one idle afterwards, so a burst of calls makes few.
	building sync.Mutex

	mu       sync.Mutex
	program  *program // nil once the pool is evicted and its last machine closed
	machines []*machine
}

// mostMachines is how many a pool keeps.
func mostMachines() int { return 4 * runtime.GOMAXPROCS(0) }

// class is equal, and not zero, for sizes of memory that one machine can serve.
func (p *pool) class(pages uint32) uint32 {
	if p.resizable {
		return 1
	}
	return pages + 1
}

func (p *pool) hints(class uint32) *sync.Pool { return &p.recent[int(class)%len(p.recent)] }

// acquire returns a machine for a state, or nil if the pool is evicted. A nil
// state is the blank one.
func (p *pool) acquire(s *saved) (*machine, error) {
	if !p.used.Load() {
		p.used.Store(true)
	}
	class := p.class(p.shape.pagesOf(s))
	if vm, _ := p.hints(class).Get().(*machine); vm != nil && p.claimSuited(vm, class, s) {
		return vm, nil
	}
	if vm := p.find(class, s); vm != nil {
		return vm, nil
	}

	p.building.Lock()
	defer p.building.Unlock()
	if vm := p.find(class, s); vm != nil {
		return vm, nil
	}
	vm, err := p.add()
	if vm == nil {
		p.closeIdleIfEvicted() // eviction may have missed a machine that was being looked at
		return nil, err
	}
	if s != nil {
		if err := vm.hold(s); err != nil {
			p.release(vm, false)
			return nil, err
		}
	}
	return vm, nil
}

// claimSuited takes a machine if it is idle, and need not copy a whole base to hold s.
func (p *pool) claimSuited(vm *machine, class uint32, s *saved) bool {
	const nearBlocks = 1 << 20 / image.BlockSize
	if !vm.claim(class) {
		return false
	}
	if !p.large || s == nil || vm.bottom == s.bottom() || vm.holds.Near(s.memory, nearBlocks) {
		return true
	}
	vm.idle.Store(class)
	return false
}

// find claims an idle machine. It takes one that holds another base only if
// there is no room for a new one.
func (p *pool) find(class uint32, s *saved) *machine {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.evicted.Load() {
		return nil
	}
	for _, vm := range p.machines {
		if p.claimSuited(vm, class, s) {
			return vm
		}
	}
	needed := int64(p.shape.pagesOf(s)) * wasm.PageSize
	if n := len(p.machines); n < 2 || n < mostMachines() && p.cache.machines.Load()+needed <= p.cache.maxMachines {
		return nil
	}
	for _, vm := range p.machines {
		if vm.claim(class) {
			return vm
		}
	}
	return nil
}

// add makes a machine, unless the pool is evicted.
func (p *pool) add() (*machine, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.evicted.Load() {
		return nil, nil
	}
	vm, err := newMachine(p)
	if err == nil {
		p.machines = append(p.machines, vm)
	}
	return vm, err
}

// release returns a machine to the pool, or else closes it.
func (p *pool) release(vm *machine, keep bool) {
	if !keep {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.remove(func(other *machine) bool { return other == vm })
		return
	}
	class := p.class(vm.pages())
	grown := vm.program.machineSize + int64(vm.peak)*wasm.PageSize - vm.size
	vm.size += grown
	vm.idle.Store(class)
	p.hints(class).Put(vm)
	if grown != 0 {
		p.closeIdle(mostMachines())
		p.cache.account(p, grown)
	}
	p.closeIdleIfEvicted()
}

func (p *pool) closeIdleIfEvicted() {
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
		p.held.Add(-vm.size)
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
