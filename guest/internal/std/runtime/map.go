//go:build orrery

package runtime

// A Map keeps its entries in an array, in order of insertion. An entry is a hash,
// a key and a value; a deleted one is all zero. Beyond smallMap entries there is
// also an index: an open-addressed table of the entries' offsets.
type Map struct {
	Count    uint32
	used     uint32 // bytes of the array, its header included
	capacity uint32 // entries; a power of two
	array    Address
	index    Address
	stale    bool // the collector has moved what the keys point to
}

const (
	mapSize  = 24
	smallMap = 8

	// The array's header links it to the array that replaced it, for iterators.
	arrayHeader = 4
	keyOffset   = 4
)

// MakeMap returns an empty map.
func MakeMap() *Map { return At[Map](Alloc(mapSize)) }

// valueOffset is where an entry of map type t holds its value.
func valueOffset(t *Type) uint32 { return keyOffset + (t.Key().Size+3)&^3 }

// keyHash is never zero.
func keyHash(t *Type, key Address) uint32 {
	if t.Key().Kind == kindString {
		return uint32(hashBytes(0, At[Slice](key).Data, At[Slice](key).Len)>>32) | 1<<31
	}
	return uint32(hash(0, t.Key(), key)>>32) | 1<<31
}

func (m *Map) indexSize() uint32 { return m.capacity * 8 }

//orrery:inline
func sameKey(t *Type, a, b Address) bool {
	if t.Kind == kindString {
		return At[Slice](a).Len == At[Slice](b).Len && equalBytes(At[Slice](a).Data, At[Slice](b).Data, At[Slice](a).Len)
	}
	return equal(t, a, b)
}

// find returns the entry for key, or 0.
func (m *Map) find(t *Type, key Address, h uint32) Address {
	if m.stale {
		m.rehash(t)
	}
	if m.index == 0 {
		for e, end := m.array+arrayHeader, m.array+m.used; e < end; e += t.entrySize() {
			if *At[uint32](e) == h && sameKey(t.Key(), key, e+keyOffset) {
				return e
			}
		}
		return 0
	}
	for i := h * 4; ; i += 4 {
		offset := *At[uint32](m.index + i&(m.indexSize()-1))
		if offset == 0 {
			return 0
		}
		if e := m.array + offset; *At[uint32](e) == h && sameKey(t.Key(), key, e+keyOffset) {
			return e
		}
	}
}

// link enters e in the index.
func (m *Map) link(e Address) {
	if m.index == 0 {
		return
	}
	for i := *At[uint32](e) * 4; ; i += 4 {
		if slot := At[uint32](m.index + i&(m.indexSize()-1)); *slot == 0 {
			*slot = e - m.array
			return
		}
	}
}

func (m *Map) clearIndex() {
	if m.index != 0 {
		Clear(m.index, m.indexSize())
	}
}

func (m *Map) rehash(t *Type) {
	m.stale = false
	m.clearIndex()
	for e := m.array + arrayHeader; e < m.array+m.used; e += t.entrySize() {
		if *At[uint32](e) != 0 {
			*At[uint32](e) = keyHash(t, e+keyOffset)
			m.link(e)
		}
	}
}

// rebuild moves the live entries to a new array with room to spare.
func (m *Map) rebuild(t *Type) {
	old, end := m.array, m.array+m.used
	m.capacity = 4
	for m.capacity <= m.Count+m.Count/4 {
		m.capacity *= 2
	}
	m.array, m.used, m.index = Alloc(arrayHeader), arrayHeader, 0
	AllocArray(int(m.capacity), t.entrySize())
	if m.capacity > smallMap {
		m.index = Alloc(m.indexSize())
	}
	if old == 0 {
		return
	}
	*At[Address](old) = m.array
	for e := old + arrayHeader; e < end; e += t.entrySize() {
		if *At[uint32](e) != 0 {
			moveBytes(m.array+m.used, e, t.entrySize())
			m.link(m.array + m.used)
			m.used += t.entrySize()
		}
	}
}

// lookup returns the address of the value for key, or 0.
func lookup(m *Map, t *Type, key Address) Address {
	h := keyHash(t, key) // even a nil map refuses an unhashable key
	if m != nil {
		if e := m.find(t, key, h); e != 0 {
			return e + valueOffset(t)
		}
	}
	return 0
}

// Assign returns the address of the value for key, adding an entry if there is none.
func Assign(m *Map, t *Type, key Address) Address {
	if m == nil {
		panic(plainError("assignment to entry in nil map"))
	}
	h := keyHash(t, key)
	e := m.find(t, key, h)
	if e == 0 {
		if layered && NeedsRoom(m.Count, m.capacity) {
			m.rebuild(t)
		}
		if m.array == 0 || m.used == arrayHeader+m.capacity*t.entrySize() {
			m.rebuild(t)
		}
		e = m.array + m.used
		m.used += t.entrySize()
		m.Count++
		*At[uint32](e) = h
		m.link(e)
	} else if k := t.Key(); k.Kind == kindString || k.Flags&plain != 0 {
		return e + valueOffset(t)
	}
	moveBytes(e+keyOffset, key, t.Key().Size) // equal keys can differ, as 0 and -0 do
	if AddressOf(m) < watched {
		wroteKey(m, t, e)
	}
	return e + valueOffset(t)
}

func deleteKey(m *Map, t *Type, key Address) {
	if value := lookup(m, t, key); value != 0 {
		Clear(value-valueOffset(t), t.entrySize())
		m.Count--
	}
}

// Lookup is lookup for package reflect.
func Lookup(m *Map, t *Type, key Address) Address { return lookup(m, t, key) }

// Delete is deleteKey for package reflect.
func Delete(m *Map, t *Type, key Address) { deleteKey(m, t, key) }

func clearMap(m *Map) {
	if m != nil && m.array != 0 {
		Clear(m.array, m.used)
		m.clearIndex()
		m.Count, m.used = 0, arrayHeader
	}
}

// An Iterator visits the entries that a map had when it began and still has.
type Iterator struct {
	array     Address
	next, end uint32 // offsets in array
}

// BeginRange starts an iteration over m.
func BeginRange(it *Iterator, m *Map) {
	// A nil map reads as empty, since the memory at address 0 is zero.
	it.array, it.next, it.end = m.array, arrayHeader, m.used
}

// NextEntry returns the addresses of the next key and value, or zeros.
func NextEntry(it *Iterator, t *Type) (key, value Address) {
	for *At[Address](it.array) != 0 {
		it.next, it.end = it.rebuilt(t, it.next), it.rebuilt(t, it.end)
		it.array = *At[Address](it.array)
	}
	for it.next < it.end {
		e := it.array + it.next
		it.next += t.entrySize()
		if *At[uint32](e) != 0 {
			return e + keyOffset, e + valueOffset(t)
		}
	}
	return 0, 0
}

// rebuilt returns what an offset became when the array was replaced.
func (it *Iterator) rebuilt(t *Type, offset uint32) uint32 {
	moved := uint32(arrayHeader)
	for e := it.array + arrayHeader; e < it.array+offset; e += t.entrySize() {
		if *At[uint32](e) != 0 {
			moved += t.entrySize()
		}
	}
	return moved
}
