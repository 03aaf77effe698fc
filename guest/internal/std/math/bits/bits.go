// Package bits counts and moves the bits of unsigned integers.
package bits

const UintSize = 64

func Len64(x uint64) int { return 64 - LeadingZeros64(x) }

func Len(x uint) int     { return Len64(uint64(x)) }
func Len8(x uint8) int   { return Len64(uint64(x)) }
func Len16(x uint16) int { return Len64(uint64(x)) }
func Len32(x uint32) int { return Len64(uint64(x)) }

func LeadingZeros(x uint) int     { return 64 - Len(x) }
func LeadingZeros8(x uint8) int   { return 8 - Len8(x) }
func LeadingZeros16(x uint16) int { return 16 - Len16(x) }
func LeadingZeros32(x uint32) int { return 32 - Len32(x) }

func TrailingZeros(x uint) int     { return min(64, TrailingZeros64(uint64(x))) }
func TrailingZeros8(x uint8) int   { return min(8, TrailingZeros64(uint64(x))) }
func TrailingZeros16(x uint16) int { return min(16, TrailingZeros64(uint64(x))) }
func TrailingZeros32(x uint32) int { return min(32, TrailingZeros64(uint64(x))) }

func OnesCount(x uint) int     { return OnesCount64(uint64(x)) }
func OnesCount8(x uint8) int   { return OnesCount64(uint64(x)) }
func OnesCount16(x uint16) int { return OnesCount64(uint64(x)) }
func OnesCount32(x uint32) int { return OnesCount64(uint64(x)) }

func RotateLeft(x uint, k int) uint       { return x<<(k&63) | x>>(-k&63) }
func RotateLeft8(x uint8, k int) uint8    { return x<<(k&7) | x>>(-k&7) }
func RotateLeft16(x uint16, k int) uint16 { return x<<(k&15) | x>>(-k&15) }
func RotateLeft32(x uint32, k int) uint32 { return x<<(k&31) | x>>(-k&31) }
func RotateLeft64(x uint64, k int) uint64 { return x<<(k&63) | x>>(-k&63) }

func Reverse(x uint) uint       { return uint(Reverse64(uint64(x))) }
func Reverse8(x uint8) uint8    { return uint8(Reverse64(uint64(x)) >> 56) }
func Reverse16(x uint16) uint16 { return uint16(Reverse64(uint64(x)) >> 48) }
func Reverse32(x uint32) uint32 { return uint32(Reverse64(uint64(x)) >> 32) }

func ReverseBytes(x uint) uint       { return uint(ReverseBytes64(uint64(x))) }
func ReverseBytes16(x uint16) uint16 { return uint16(ReverseBytes64(uint64(x)) >> 48) }
func ReverseBytes32(x uint32) uint32 { return uint32(ReverseBytes64(uint64(x)) >> 32) }

// exchange swaps each group of bits in mask with the group above it.
func exchange(x, mask uint64, width int) uint64 { return x&mask<<width | x>>width&mask }

func ReverseBytes64(x uint64) uint64 {
	return RotateLeft64(exchange(exchange(x, 0x00ff00ff00ff00ff, 8), 0x0000ffff0000ffff, 16), 32)
}

func Reverse64(x uint64) uint64 {
	x = exchange(exchange(x, 0x5555555555555555, 1), 0x3333333333333333, 2)
	return ReverseBytes64(exchange(x, 0x0f0f0f0f0f0f0f0f, 4))
}

func Add64(x, y, carry uint64) (sum, carryOut uint64) {
	if sum = x + y + carry; sum < x || sum == x && carry != 0 {
		carryOut = 1
	}
	return sum, carryOut
}

func Sub64(x, y, borrow uint64) (diff, borrowOut uint64) {
	if x < y || x == y && borrow != 0 {
		borrowOut = 1
	}
	return x - y - borrow, borrowOut
}

func Mul64(x, y uint64) (hi, lo uint64) {
	const half = 1<<32 - 1
	middle := x>>32*(y&half) + x&half*(y&half)>>32
	return x>>32*(y>>32) + middle>>32 + (x&half*(y>>32)+middle&half)>>32, x * y
}

type overflow struct{}

func (overflow) Error() string { return "runtime error: integer overflow" }
func (overflow) RuntimeError() {}

// Div64 is long division, a bit at a time.
func Div64(hi, lo, y uint64) (quo, rem uint64) {
	if hi/y != 0 {
		panic(overflow{})
	}
	for range 64 {
		carried := hi>>63 != 0
		hi, lo = hi<<1|lo>>63, lo<<1
		if carried || hi >= y {
			hi, lo = hi-y, lo|1
		}
	}
	return lo, hi
}

func Rem64(hi, lo, y uint64) uint64 {
	_, rem := Div64(hi%y, lo, y)
	return rem
}

func words(a, b uint64) (uint, uint) { return uint(a), uint(b) }

func Add(x, y, carry uint) (sum, carryOut uint) {
	return words(Add64(uint64(x), uint64(y), uint64(carry)))
}
func Sub(x, y, borrow uint) (diff, borrowOut uint) {
	return words(Sub64(uint64(x), uint64(y), uint64(borrow)))
}
func Mul(x, y uint) (hi, lo uint)        { return words(Mul64(uint64(x), uint64(y))) }
func Div(hi, lo, y uint) (quo, rem uint) { return words(Div64(uint64(hi), uint64(lo), uint64(y))) }
func Rem(hi, lo, y uint) uint            { return uint(Rem64(uint64(hi), uint64(lo), uint64(y))) }

func Add32(x, y, carry uint32) (sum, carryOut uint32) {
	wide := uint64(x) + uint64(y) + uint64(carry)
	return uint32(wide), uint32(wide >> 32)
}

func Sub32(x, y, borrow uint32) (diff, borrowOut uint32) {
	wide := uint64(x) - uint64(y) - uint64(borrow)
	return uint32(wide), uint32(wide >> 63)
}

func Div32(hi, lo, y uint32) (quo, rem uint32) {
	if hi/y != 0 {
		panic(overflow{})
	}
	return uint32((uint64(hi)<<32 | uint64(lo)) / uint64(y)), Rem32(hi, lo, y)
}

func Rem32(hi, lo, y uint32) uint32 { return uint32((uint64(hi)<<32 | uint64(lo)) % uint64(y)) }

func Mul32(x, y uint32) (hi, lo uint32) { return uint32(uint64(x) * uint64(y) >> 32), x * y }
