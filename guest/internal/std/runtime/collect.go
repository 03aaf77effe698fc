//go:build orrery

package runtime

// The collector runs between calls, when the only roots are static. Objects have
// no headers: the type of a pointer says how much it keeps alive, so interior
// pointers need no special care and the unreachable part of an object is freed.
// It marks words in one bitmap and the places of heap pointers in another, then
// slides the marked words down. A word's new address is the count of marks below it.

// A root is a static variable that holds pointers.
type root struct {
	address Address
	typ     *Type
}

// A span is values that are marked but not yet scanned. With end 0 it is a Map.
type span struct {
	start, end Address
	typ        *Type
}

const (
	rootSize = 8
	spanSize = 12

	// Each 8 bytes of a bitmap cover a group of 64 words.
	groupSize = 256

	// minGarbage keeps small heaps from being collected after every call.
	minGarbage = 3 << 10

	// maxSettled bounds what may be garbage and yet never be collected.
	maxSettled = 6 << 10
)

var (
	roots, rootsEnd Address // set by the compiler
	rootBytes       uint32  // their total size, likewise
	young           Address // where the older heap ends; no object lies across it
	settled         Address // where the heap that the initialisers left ends, or heapStart
	collectAt       Address

	// The collector's tables lie above the heap.
	marks, slots, bases, spans Address
)

//orrery:intrinsic
func onesCount(uint64) uint64

//orrery:intrinsic
func trailingZeros(uint64) uint64

// endInit is endCall for the package initialisers.
func endInit() {
	leaveCall()
	settled = heapStart
	collectOld()
	postpone()
	if watch(); young-heapStart <= maxSettled {
		settled = young
	}
}

// endCall leaves nothing in memory but live data and a bounded amount of garbage.
func endCall() {
	leaveCall()
	if layered && loading {
		endLoad()
		watch()
		return
	}
	older, complete := young, checks <= maxChecks
	if complete {
		collectYoung()
	}
	if heapTop > collectAt {
		// Little can be garbage if most has just been traced, as after a start.
		if !complete || heapTop-older <= older-floor() {
			collectOld()
		}
		postpone()
	}
	watch()
}

// leaveCall drops what lasts only for a call.
func leaveCall() {
	spare, Scratch = 0, 0
	Clear(global(stackMark), heapStart-global(stackMark))
	setGlobal(stackMark, heapStart)
}

// floor is where the heap begins that may be collected.
func floor() Address { return max(settled, baseEnd) }

// postpone sets the size of heap at which the older part is next collected.
func postpone() {
	if layered && baseEnd != 0 {
		collectAt = heapTop + max((heapTop-baseEnd+rootBytes)/2, minEpisodeGarbage)
		return
	}
	collectAt = heapTop + max((heapTop-heapStart)/2, minGarbage)
}

// collectOld collects the whole heap, but for a base or what has stayed apart since it was initialised.
func collectOld() {
	if layered && baseEnd != 0 {
		collectEpisode()
		return
	}
	if young = settled; mayPointToYoung(heapStart, settled) {
		young, settled = heapStart, heapStart
	}
	collect()
}

// collect frees the garbage above young. Of what lies below, only roots may point there.
//
//go:noinline
func collect() {
	// Only slots covers static data. The other tables are offset to start at young.
	first, end := young/groupSize*8, (heapTop/groupSize+2)*8
	slots = Alloc(end)
	marks = Alloc(end-first) - first
	bases = Alloc(end-first) - first
	bottom := heapTop
	spans = bottom
	var static Address // the end of the roots that were scanned
	for r := roots; r < rootsEnd; r += rootSize {
		if a, t := At[root](r).address, At[root](r).typ; mayPointToYoung(a, a+t.Size) {
			scan(a, t)
			static = max(static, a+t.Size)
		}
	}
	scanSpans(bottom)
	top := placeMarked(first, end)
	forwardPointers(0, (static+groupSize-1)/groupSize*8)
	forwardPointers(first, end)
	slide(first, end)
	Clear(top, heapTop-top)
	heapTop = top
}

// scanSpans scans until no span is left above bottom.
func scanSpans(bottom Address) {
	for spans > bottom {
		spans -= spanSize
		s := *At[span](spans)
		if s.end == 0 {
			scanMap(s.start, s.typ)
		}
		for a := s.start; a < s.end; a += s.typ.Size {
			scan(a, s.typ)
		}
	}
}

// placeMarked fills the table of bases, and returns where the marked words will end.
func placeMarked(first, end uint32) Address {
	top := young
	for i := first; i < end; i += 8 {
		*At[Address](bases + i) = top
		top += 4 * uint32(onesCount(*At[uint64](marks + i)))
	}
	return top
}

// mayPointToYoung reports whether any word from start to end, whatever its type,
// lies between young and heapTop. It may also look at the 28 bytes before start.
func mayPointToYoung(start, end Address) bool {
	// Addresses have 31 bits, so the top bit of each half can take the result of a comparison.
	const halves = 1<<32 | 1
	const tops = halves << 31
	from, to := tops-uint64(young)*halves, tops+uint64(heapTop)*halves
	for end > start {
		end -= 32
		words := At[[4]uint64](end)
		d, c, b, a := words[3]&^tops, words[2]&^tops, words[1]&^tops, words[0]&^tops
		if ((from+a)&(to-a)|(from+b)&(to-b)|(from+c)&(to-c)|(from+d)&(to-d))&tops != 0 {
			return true
		}
	}
	return false
}

func scan(a Address, t *Type) {
	switch t.Kind {
	case kindStruct:
		for f, end := AddressOf(t.Field(0)), AddressOf(t.Field(t.Len)); f < end; f += fieldSize {
			t, a := At[Field](f).Type, a+At[Field](f).Offset
			if t.Kind == kindString {
				keep(a, At[Slice](a).Len)
			} else if t.Flags&hasPointers != 0 && (t.Size > 4 || *At[Address](a) >= young) {
				scan(a, t)
			}
		}
	case kindString:
		keep(a, At[Slice](a).Len)
	case kindSlice:
		follow(a, At[Slice](a).Cap*t.Elem.Size, t.Elem)
	case kindPointer:
		follow(a, t.Elem.Size, t.Elem)
	case kindMap:
		if keep(a, mapSize) {
			push(*At[Address](a), 0, t)
		}
	case kindFunc:
		// A closure is a table index, its own type, and its bindings.
		if closure := *At[Address](a); closure >= young {
			t = *At[*Type](closure + 4)
			follow(a, t.Size, t)
		}
	case kindInterface:
		if t = At[Interface](a).Type; t == nil {
			return
		}
		if t.Flags&Direct != 0 {
			scan(a+4, t)
		} else {
			follow(a+4, t.Size, t)
		}
	case kindArray:
		if t.Flags&hasPointers != 0 {
			push(a, a+t.Size, t.Elem)
		}
	}
}

func scanMap(a Address, t *Type) {
	m := At[Map](a)
	keep(AddressOf(&m.array), arrayHeader+m.capacity*t.entrySize())
	keep(AddressOf(&m.index), m.indexSize())
	if k := t.Key(); k.Flags&hasPointers != 0 && k.Kind != kindString {
		m.stale = true
	}
	for e := m.array + arrayHeader; e < m.array+m.used; e += t.entrySize() {
		if *At[uint32](e) != 0 {
			scan(e+keyOffset, t.Key())
			scan(e+valueOffset(t), t.Elem)
		}
	}
}

// follow keeps the size bytes that the pointer at slot leads to, which are values of type t.
func follow(slot Address, size uint32, t *Type) {
	if keep(slot, size) && t.Flags&hasPointers != 0 {
		push(*At[Address](slot), *At[Address](slot)+size, t)
	}
}

func push(start, end Address, t *Type) {
	if spans+spanSize > heapTop {
		Alloc(8 * spanSize)
	}
	s := At[span](spans)
	s.start, s.end, s.typ = start, end, t
	spans += spanSize
}

func group(bitmap, a Address) *uint64 { return At[uint64](bitmap + a/groupSize*8) }

func bit(a Address) uint64 { return 1 << (a / 4 & 63) }

// keep notes the pointer at slot and marks size bytes where it points. It reports
// whether any of them were not marked before.
func keep(slot Address, size uint32) bool {
	return *At[Address](slot) >= young && mark(slot, size)
}

func mark(slot Address, size uint32) bool {
	a := *At[Address](slot)
	*group(slots, slot) |= bit(slot)
	if size == 0 {
		return false
	}
	var fresh uint64
	mask, last := -bit(a), a+size-1
	for ; a/groupSize < last/groupSize; a += groupSize {
		g := group(marks, a)
		fresh |= mask &^ *g
		*g |= mask
		mask = ^uint64(0)
	}
	mask &= bit(last)<<1 - 1
	g := group(marks, last)
	fresh |= mask &^ *g
	*g |= mask
	return fresh != 0
}

func forwardPointers(first, end uint32) {
	for i := first; i < end; i += 8 {
		for set := *At[uint64](slots + i); set != 0; set &= set - 1 {
			p := At[Address](i*(groupSize/8) + 4*uint32(trailingZeros(set)))
			below := onesCount(*group(marks, *p) & (bit(*p) - 1))
			*p = *At[Address](bases + *p/groupSize*8) + 4*uint32(below) + *p&3
		}
	}
}

// slide moves each run of marked words to its new place.
func slide(first, end uint32) {
	to, start := young, young
	var inside uint64 // all ones within a run
	for i := first; i < end; i += 8 {
		set := *At[uint64](marks + i)
		for edges := set ^ (set<<1 | inside&1); edges != 0; edges &= edges - 1 {
			a := i*(groupSize/8) + 4*uint32(trailingZeros(edges))
			if inside = ^inside; inside != 0 {
				start = a
				continue
			}
			if to != start {
				Move(to, start, a-start)
			}
			to += a - start
		}
	}
}
