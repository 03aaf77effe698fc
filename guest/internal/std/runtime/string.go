//go:build orrery

package runtime

func equalBytes(a, b Address, n uint32) bool {
	for ; n > 8; a, b, n = a+8, b+8, n-8 {
		if *At[uint64](a) != *At[uint64](b) {
			return false
		}
	}
	return n == 0 || (*At[uint64](a)^*At[uint64](b))<<((64-8*n)&63) == 0
}

// compareStrings returns a number with the sign of a - b.
func compareStrings(a Address, n uint32, b Address, m uint32) int32 {
	for i := range min(n, m) {
		if d := int32(*At[byte](a + i)) - int32(*At[byte](b + i)); d != 0 {
			return d
		}
	}
	return int32(n - m)
}

// concat extends a in place if it is the last thing allocated, which makes a
// chain or a loop of additions linear.
func concat(a Address, n uint32, b Address, m uint32) (Address, uint32) {
	if n == 0 {
		return b, m
	}
	if m == 0 {
		return a, n
	}
	if a+n != heapTop || a < young {
		if n >= longText {
			return concatLong(a, n, b, m), n + m
		}
		a = cloneBytes(a, n)
	}
	putBytes(b, m)
	return a, n + m
}

const (
	longText = 1 << 10
	maxSpare = 1 << 20
)

// The room that follows the latest long text, until the call ends.
var spare, spareEnd Address

// concatLong leaves room after its result, for a loop that allocates between its additions.
//
//go:noinline
func concatLong(a Address, n uint32, b Address, m uint32) Address {
	if a+n != spare || m > spareEnd-spare {
		size := int(n+m) + int(min(n/4, maxSpare))
		to := AllocArray(size, 1)
		Move(to, a, n)
		a, spareEnd = to, to+uint32(size)
	}
	Move(a+n, b, m)
	spare = a + n + m
	return a
}

//go:noinline
func cloneBytes(from Address, n uint32) Address {
	to := heapTop
	putBytes(from, n)
	return to
}

// moveBytes is copyBytes, out of line. A metered Move costs as much as three calls.
//
//go:noinline
func moveBytes(to, from Address, n uint32) { copyBytes(to, from, n) }

// copyBytes is Move, but quick for the few bytes that text mostly comes in.
//
//orrery:inline
func copyBytes(to, from Address, n uint32) {
	switch {
	case n < 8:
		kept := ^uint64(0) << (8 * n & 63)
		*At[uint64](to) = *At[uint64](to)&kept | *At[uint64](from)&^kept
	case n <= 24: // three words that may overlap, all read before any is written
		middle, last := n/2-4, n-8
		a, b, c := *At[uint64](from), *At[uint64](from + middle), *At[uint64](from + last)
		*At[uint64](to), *At[uint64](to + middle), *At[uint64](to + last) = a, b, c
	default:
		Move(to, from, n)
	}
}

const replacement = '\uFFFD'

// decodeRune returns the rune at a, where n > 0 bytes are left, and its length.
func decodeRune(a Address, n uint32) (rune, uint32) {
	r := rune(*At[byte](a))
	var size uint32
	var least rune
	switch {
	case r < 0x80:
		return r, 1
	case r>>5 == 0b110:
		size, least = 2, 0x80
	case r>>4 == 0b1110:
		size, least = 3, 0x800
	case r>>3 == 0b11110:
		size, least = 4, 0x10000
	}
	if size == 0 || size > n {
		return replacement, 1
	}
	r &= 0x7f >> size
	for i := uint32(1); i < size; i++ {
		c := rune(*At[byte](a + i))
		if c>>6 != 0b10 {
			return replacement, 1
		}
		r = r<<6 | c&0x3f
	}
	if r < least || !isRune(int64(r)) {
		return replacement, 1
	}
	return r, size
}

func isRune(r int64) bool { return uint64(r) <= 0x10ffff && r>>11 != 0xd800>>11 }

// encodeRune writes r at a, and returns its length.
func encodeRune(a Address, r int64) uint32 {
	if !isRune(r) {
		r = replacement
	}
	size := uint32(4)
	switch {
	case r < 0x80:
		*At[byte](a) = byte(r)
		return 1
	case r < 0x800:
		size = 2
	case r < 0x10000:
		size = 3
	}
	for i := size - 1; i > 0; i-- {
		*At[byte](a + i), r = 0x80|byte(r)&0x3f, r>>6
	}
	*At[byte](a) = byte(uint32(0xff00)>>size) | byte(r)
	return size
}

func runeToString(r int64) (Address, uint32) {
	a := Alloc(4)
	return a, encodeRune(a, r)
}

func runesToString(runes []rune) (Address, uint32) {
	a := AllocArray(len(runes), 4)
	end := a
	for _, r := range runes {
		end += encodeRune(end, int64(r))
	}
	heapTop = end
	return a, end - a
}

func stringToRunes(s string) []rune {
	n := 0
	for range s {
		n++
	}
	runes := make([]rune, n)
	n = 0
	for _, r := range s {
		runes[n] = r
		n++
	}
	return runes
}
