package math

import "math/bits"

// A wide is a magnitude of 128 bits, times two to a power.
type wide struct {
	high, low uint64
	power     int
}

// significand returns the 53 bits of x, and the power of two that the last one stands for.
func significand(x float64) (uint64, int) {
	fraction, power := Frexp(Abs(x))
	return uint64(fraction * (1 << 53)), power - 53
}

// raise shifts w to a power that is no lower. The last bit records whether any was lost.
func (w *wide) raise(power int) {
	for n := min(power-w.power, 128); n > 0; n -= 32 {
		step := uint(min(n, 32))
		lost := min(w.low<<(64-step), 1)
		w.high, w.low = w.high>>step, w.high<<(64-step)|w.low>>step|lost
	}
	w.power = power
}

func (w *wide) rounded() float64 {
	length := bits.Len64(w.low)
	if w.high != 0 {
		length = 64 + bits.Len64(w.high)
	}
	last := max(w.power+length-53, -1074)
	if w.power > last-2 {
		w.low, w.power = w.low<<uint(w.power-last+2), last-2
	}
	w.raise(last - 2)
	return Ldexp(float64((w.low+1+w.low>>2&1)>>2), last)
}

func FMA(x, y, z float64) float64 {
	switch {
	case x == 0 || y == 0 || !finite(x) || !finite(y):
		return x*y + z
	case !finite(z):
		return z
	case z == 0:
		return x * y
	}
	// Both terms lie near the top, so bits are lost only where they cannot cancel.
	a, powerX := significand(x)
	b, powerY := significand(y)
	c, powerZ := significand(z)
	sum, term := wide{power: powerX + powerY - 20}, wide{high: c << 8, power: powerZ - 72}
	sum.high, sum.low = bits.Mul64(a<<10, b<<10)
	power := max(sum.power, term.power)
	sum.raise(power)
	term.raise(power)

	sign := Copysign(1, x) * Copysign(1, y)
	var carry uint64
	if Signbit(sign) == Signbit(z) {
		sum.low, carry = bits.Add64(sum.low, term.low, 0)
		sum.high += term.high + carry
		return sign * sum.rounded()
	}
	if sum == term {
		return 0
	}
	if sum.high < term.high || sum.high == term.high && sum.low < term.low {
		sum, term, sign = term, sum, -sign
	}
	sum.low, carry = bits.Sub64(sum.low, term.low, 0)
	sum.high -= term.high + carry
	return sign * sum.rounded()
}
