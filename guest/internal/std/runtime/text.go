//go:build orrery && !version1

package runtime

import "unsafe"

// Text is built at the top of the heap, one piece after another with no allocation
// between. The compiler turns a call of fmt with a simple, constant format into such pieces.

// Scratch is where package fmt keeps its printer. It is forgotten when a call ends.
var Scratch Address

// PutText adds the n bytes at from.
//
//go:noinline
func PutText(from Address, n uint32) { putBytes(from, n) }

// putBytes leans on the memory above the heap being zero, and on its slack.
//
//orrery:inline
func putBytes(from Address, n uint32) {
	to := heapTop
	if heapTop = to + n; to+n > heapEnd {
		reserve(to + n)
	}
	switch {
	case n < 8:
		*At[uint64](to) = *At[uint64](from) & (1<<(uint64(n*8)&63) - 1)
	case n <= 16:
		*At[uint64](to) = *At[uint64](from)
		*At[uint64](to + n - 8) = *At[uint64](from + n - 8)
	case n <= 32:
		*At[uint64](to), *At[uint64](to + 8) = *At[uint64](from), *At[uint64](from + 8)
		to, from = to+n-16, from+n-16
		*At[uint64](to), *At[uint64](to + 8) = *At[uint64](from), *At[uint64](from + 8)
	default:
		Move(to, from, n)
	}
}

// putWord adds the low n bytes of word, whose others are zero.
//
//orrery:inline
func putWord(word uint64, n uint32) {
	to := heapTop
	*At[uint64](to) = word
	if heapTop = to + n; to+n > heapEnd {
		reserve(to + n)
	}
}

// putShort is putWord, out of line.
//
//go:noinline
func putShort(word uint64, n uint32) { putWord(word, n) }

const zeroDigits = 0x3030303030303030

// eightDigits spreads n, which is below 10⁸, over the bytes of a word, the first digit lowest.
// Each step divides all its lanes at once, by a multiplication and a shift.
//
//orrery:inline
func eightDigits(n uint64) uint64 {
	high := n * 109951163 >> 40
	n = high | (n-high*10000)<<32
	high = n * 10486 >> 20 & 0x7f0000007f
	n = high | (n-high*100)<<16
	high = n * 103 >> 10 & 0x000f000f000f000f
	return high | (n-high*10)<<8
}

// PutInt adds i in decimal.
//
//go:noinline
func PutInt(i int64) {
	word, n := uint64(i)+'0', uint32(1)
	switch {
	case uint64(i) < 10:
	case uint64(i) < 100:
		tens := uint64(i) * 103 >> 10
		word, n = uint64(i)<<8-tens*(10<<8-1)+zeroDigits&0xffff, 2
	case uint64(i) < 1000:
		hundreds, tens := uint64(i)*41>>12, uint64(i)*205>>11
		word, n = uint64(i)<<16-(tens<<8+hundreds)*(10<<8-1)+zeroDigits&0xffffff, 3
	case uint64(i) < 1e8:
		word = eightDigits(uint64(i))
		zeros := trailingZeros(word) & 56
		word, n = (word|zeroDigits)>>(zeros&63), 8-uint32(zeros)/8
	default:
		if i < 0 {
			putShort('-', 1)
			i = -i
		}
		putLong(uint64(i))
		return
	}
	putWord(word, n)
}

//go:noinline
func putLong(u uint64) {
	if u < 1e8 {
		PutInt(int64(u))
		return
	}
	PutInt(int64(u / 1e8))
	putShort(eightDigits(u%1e8)|zeroDigits, 8)
}

// PutFloat adds f as strconv does with the verb 'f'. A precision of -1 gives the fewest digits.
//
//go:noinline
func PutFloat(f float64, precision int32) {
	if whole := int64(f); precision <= 0 && uint64(whole-1) < 1e15 && float64(whole) == f {
		PutInt(whole)
		return
	}
	// A decimal of up to 15 digits is the shortest for the float that is nearest to it,
	// and that float rounds to it. So most amounts need no call of the host.
	const scale, places = 10000, 4
	size := max(f, -f)
	if n := uint64(size*scale + 0.5); size < 1e10 && float64(n)/scale == size && precision <= places {
		whole := n / scale
		fraction := eightDigits(n-whole*scale) >> 32
		used := uint32(71-leadingZeros(fraction)) / 8
		if precision < 0 || used <= uint32(precision) {
			if floatBits(f) < 0 {
				putShort('-', 1)
			}
			PutInt(int64(whole))
			if used = uint32(max(int32(used), precision)); used > 0 {
				putShort((fraction|zeroDigits)&(1<<(uint64(8*used)&63)-1)<<8|'.', used+1)
			}
			return
		}
	}
	for {
		room := heapEnd - heapTop
		n := hostFormatFloat(f, 'f', precision, 64, heapTop, int32(room))
		if n <= room {
			heapTop += n
			return
		}
		reserve(heapTop + n)
	}
}

// beginSum begins a text with the n bytes at a, where they are if it can. It leaves a long text to endSum.
//
//go:noinline
func beginSum(a Address, n uint32) Address {
	start := heapTop
	if a+n == start && a >= young {
		return a
	}
	if n < longText {
		PutText(a, n)
	}
	return start
}

//go:noinline
func endSum(a Address, n uint32, start Address) (Address, uint32) {
	if n >= longText && start != a {
		return concat(a, n, start, heapTop-start)
	}
	return start, heapTop - start
}

// TextStart returns where the next piece will be.
func TextStart() Address { return heapTop }

// TextFrom returns the pieces that were added since start.
func TextFrom(start Address) string { return unsafe.String(At[byte](start), heapTop-start) }

// Retract frees the pieces that were added since start, which nothing may point to.
func Retract(start Address) {
	for a := start; a < heapTop; a += 8 {
		*At[uint64](a) = 0
	}
	heapTop = start
}

//orrery:intrinsic
func leadingZeros(uint64) uint64

//orrery:intrinsic
func floatBits(float64) int64
