package math

import "math/bits"

// The minimax coefficients in this file are those published with Moshier's
// Cephes. Go's portable functions use the same, so the bits agree.

// fourOverPi is the binary expansion of 4/π, from 64 places before the point.
const fourOverPi = "" +
	"\x00\x00\x00\x00\x00\x00\x00\x01\x45\xf3\x06\xdc\x9c\x88\x2a\x53\xf8\x4e\xaf\xa3\xea\x69\xbb\x81\xb6\xc5\x2b" +
	"\x32\x78\x87\x20\x83\xfc\xa2\xc7\x57\xbd\x77\x8a\xc3\x6e\x48\xdc\x74\x84\x9b\xa5\xc0\x0c\x92\x5d\xd4\x13\xa3" +
	"\x24\x39\xfc\x3b\xd6\x39\x62\x53\x4e\x7d\xd1\x04\x6b\xea\x5d\x76\x89\x09\xd3\x38\xe0\x4d\x68\xbe\xfc\x82\x73" +
	"\x23\xac\x73\x06\xa6\x73\xe9\x39\x08\xbf\x17\x7b\xf2\x50\x76\x3f\xf1\x2f\xff\xbc\x0b\x30\x1f\xde\x5e\x23\x16" +
	"\xb4\x14\xda\x3e\xda\x6c\xfd\x9e\x4f\x96\x13\x6e\x9e\x8c\x7e\xcd\x3c\xbf\xd4\x5a\xea\x4f\x75\x8f\xd7\xcb\xe2" +
	"\xf6\x7a\x0e\x73\xef\x14\xa5\x25\xd4\xd7\xf6\xbf\x62\x3f\x1a\xba\x10\xac\x06\x60\x8d\xf8\xf6\xd7\x57"

// word returns 64 bits of fourOverPi, from a position on.
func word(at int) (w uint64) {
	for i := range 64 {
		w = w<<1 | uint64(fourOverPi[(at+i)/8]>>(7-(at+i)%8)&1)
	}
	return w
}

// reduce writes a finite x ≥ 0 as quadrant × π/2 + z, with |z| ≤ π/4.
func reduce(x float64) (quadrant uint64, z float64) {
	if x < 1<<29 {
		// Cody and Waite: π/4 in three parts, whose multiples are exact.
		eighths := (uint64(x*(4/Pi)) + 1) &^ 1
		n := float64(eighths)
		return eighths / 2, x - n*7.85398125648498535156e-1 - n*3.77489470793079817668e-8 - n*2.69515142907905952645e-15
	}
	// Payne and Hanek: multiply by only those bits of 4/π that matter modulo 8.
	frac, exp := Frexp(x)
	mantissa, at := uint64(frac*0x1p53), exp-53+61
	high, low := bits.Mul64(mantissa, word(at+64))
	below, _ := bits.Mul64(mantissa, word(at+128))
	low, carry := bits.Add64(low, below, 0)
	high += mantissa*word(at) + carry
	// Truncate the part of an eighth of a turn to 53 bits. Like Go, this takes
	// the top of low a second time when part is short, so that the bits agree.
	part := high<<3 | low>>61
	zeros := bits.LeadingZeros64(part)
	z = Ldexp(float64((part<<zeros|low>>(64-zeros))>>11), -53-zeros)
	eighths := high >> 61
	return (eighths + 1) / 2, (z - float64(eighths&1)) * (Pi / 4)
}

// wave returns the sine of |x| + shift × π/2.
func wave(x float64, shift uint64) float64 {
	if !finite(x) {
		return NaN()
	}
	quadrant, z := reduce(Abs(x))
	quadrant += shift
	w := z * z
	if quadrant%2 == 0 {
		series := (1.58962301576546568060e-10*w-2.50507477628578072866e-8)*w + 2.75573136213857245213e-6
		series = ((series*w-1.98412698295895385996e-4)*w+8.33333333332211858878e-3)*w - 1.66666666666666307295e-1
		z += z * w * series
	} else {
		series := (-1.13585365213876817300e-11*w+2.08757008419747316778e-9)*w - 2.75573141792967388112e-7
		series = ((series*w+2.48015872888517045348e-5)*w-1.38888888888730564116e-3)*w + 4.16666666666665929218e-2
		z = 1 - 0.5*w + w*w*series
	}
	if quadrant&2 != 0 {
		return -z
	}
	return z
}

func Sin(x float64) float64               { return Copysign(1, x) * wave(x, 0) }
func Cos(x float64) float64               { return wave(x, 1) }
func Sincos(x float64) (sin, cos float64) { return Sin(x), Cos(x) }

func Tan(x float64) float64 {
	if !finite(x) {
		return NaN()
	}
	quadrant, z := reduce(Abs(x))
	if w := z * z; w > 1e-14 {
		above := (-1.30936939181383777646e4*w+1.15351664838587416140e6)*w - 1.79565251976484877988e7
		below := (((w+1.36812963470692954678e4)*w-1.32089234440210967447e6)*w+2.50083801823357915839e7)*w - 5.38695755929454629881e7
		z += z * (w * above / below)
	}
	if quadrant%2 == 1 {
		z = -1 / z
	}
	return Copysign(1, x) * z
}

// smallAtan holds for |x| ≤ 0.66.
func smallAtan(x float64) float64 {
	w := x * x
	above := (-8.750608600031904122785e-01*w-1.615753718733365076637e+01)*w - 7.500855792314704667340e+01
	above = (above*w-1.228866684490136173410e+02)*w - 6.485021904942025371773e+01
	below := ((w+2.485846490142306297962e+01)*w+1.650270098316988542046e+02)*w + 4.328810604912902668951e+02
	below = (below*w+4.853903996359136964868e+02)*w + 1.945506571482613964425e+02
	return x*(w*above/below) + x
}

func Atan(x float64) float64 {
	const lost = 6.123233995736765886130e-17 // π/2 less its nearest float64
	a := Abs(x)
	switch {
	case a <= 0.66:
		a = smallAtan(a)
	case a > 1+Sqrt2:
		a = Pi/2 - smallAtan(1/a) + lost
	default:
		a = Pi/4 + smallAtan((a-1)/(a+1)) + lost/2
	}
	return Copysign(a, x)
}

func Asin(x float64) float64 {
	cosine := Sqrt(1 - x*x)
	if Abs(x) > 0.7 {
		return Copysign(Pi/2-Atan(cosine/Abs(x)), x)
	}
	return Atan(x / cosine)
}

func Acos(x float64) float64 { return Pi/2 - Asin(x) }

func Atan2(y, x float64) float64 {
	slope := Abs(y / x)
	if y == 0 && x == 0 {
		slope = 0
	} else if IsInf(x, 0) && IsInf(y, 0) {
		slope = 1
	}
	if x < 0 && finite(x) && y != 0 && slope == 0 {
		return Pi // Go loses the sign of a slope that underflows
	}
	if Signbit(x) {
		return Copysign(Pi-Atan(slope), y)
	}
	return Copysign(Atan(slope), y)
}
