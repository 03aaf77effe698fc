// Package math has the basic constants and functions. It uses only operations
// that IEEE 754 defines exactly, so its results are the same on every machine.
package math

const (
	E   = 2.71828182845904523536028747135266249775724709369995957496696763
	Pi  = 3.14159265358979323846264338327950288419716939937510582097494459
	Phi = 1.61803398874989484820458683436563811772030917980576286213544862

	Sqrt2   = 1.41421356237309504880168872420969807856967187537694807317667974
	SqrtE   = 1.64872127070012814684865078781416357165377610071014801157507931
	SqrtPi  = 1.77245385090551602729816748334114518279754945612238712821380779
	SqrtPhi = 1.27201964951406896425242246173749149171560804184009624861664038

	Ln2    = 0.693147180559945309417232121458176568075500134360255254120680009
	Ln10   = 2.30258509299404568401799145468436420760110148862877297603332790
	Log2E  = 1 / Ln2
	Log10E = 1 / Ln10

	MaxFloat32             = 0x1.fffffep127
	MaxFloat64             = 0x1.fffffffffffffp1023
	SmallestNonzeroFloat32 = 0x1p-149
	SmallestNonzeroFloat64 = 0x1p-1074

	MaxInt, MinInt, MaxUint       = MaxInt64, MinInt64, MaxUint64
	MaxInt8, MinInt8, MaxUint8    = 127, -128, 255
	MaxInt16, MinInt16, MaxUint16 = 32767, -32768, 65535
	MaxInt32, MinInt32, MaxUint32 = 1<<31 - 1, -1 << 31, 1<<32 - 1
	MaxInt64, MinInt64, MaxUint64 = 1<<63 - 1, -1 << 63, 1<<64 - 1
)

const (
	fractionBits = 52
	exponentMask = 0x7ff << fractionBits
)

func NaN() float64 { return Float64frombits(exponentMask | 1<<51 | 1) }

func Inf(sign int) float64 { return Copysign(Float64frombits(exponentMask), float64(sign)) }

func IsNaN(f float64) (is bool) { return f != f }

func IsInf(f float64, sign int) bool { return f == Inf(sign) || sign == 0 && f == Inf(-1) }

func Signbit(x float64) bool { return int64(Float64bits(x)) < 0 }

func finite(x float64) bool { return Abs(x) <= MaxFloat64 }

// Max differs from the built-in max in letting infinity win over NaN.
func Max(x, y float64) float64 {
	if x > MaxFloat64 || y > MaxFloat64 {
		return Inf(1)
	}
	return max(x, y)
}

func Min(x, y float64) float64 { return -Max(-x, -y) }

func Dim(x, y float64) float64 { return max(x-y, 0) }

func Round(x float64) float64 {
	whole := Trunc(x)
	if Abs(x-whole) >= 0.5 {
		return whole + Copysign(1, x)
	}
	return whole
}

func Modf(f float64) (integer float64, fractional float64) {
	return Trunc(f), Copysign(f-Trunc(f), f)
}

func Frexp(f float64) (frac float64, exp int) {
	if f == 0 || !finite(f) {
		return f, 0
	}
	if Abs(f) < 0x1p-1022 {
		f, exp = f*0x1p54, -54
	}
	bits := Float64bits(f)
	return Float64frombits(bits&^exponentMask | 1022<<fractionBits), exp + int(bits&exponentMask>>fractionBits) - 1022
}

func twoTo(n int) float64 { return Float64frombits(uint64(n+1023) << fractionBits) }

func Ldexp(frac float64, exp int) float64 {
	frac, own := Frexp(frac)
	// The first product is exact, so a subnormal result is rounded only once.
	exp = max(-1100, min(own+max(-4000, min(exp, 4000)), 1100))
	return frac * twoTo(exp/2) * twoTo(exp-exp/2)
}

func Ilogb(x float64) int {
	if x == 0 {
		return MinInt32
	}
	if !finite(x) {
		return MaxInt32
	}
	_, exp := Frexp(x)
	return exp - 1
}

func Logb(x float64) float64 {
	if x == 0 {
		return Inf(-1)
	}
	if !finite(x) {
		return Abs(x)
	}
	return float64(Ilogb(x))
}

func Mod(x, y float64) float64 {
	if !finite(x) || y == 0 || IsNaN(y) {
		return NaN()
	}
	rest, y := Abs(x), Abs(y)
	// Each subtraction is exact, because its operands are within a factor of two.
	for rest >= y {
		shift := Ilogb(rest) - Ilogb(y)
		if Ldexp(y, shift) > rest {
			shift--
		}
		rest -= Ldexp(y, shift)
	}
	return Copysign(rest, x)
}

func Remainder(x, y float64) float64 {
	y = Abs(y)
	rest := Mod(Abs(x), 2*y)
	if 2*rest > y {
		if rest -= y; 2*rest >= y {
			rest -= y
		}
	}
	return rest * Copysign(1, x)
}

func Nextafter(x, y float64) (r float64) {
	switch {
	case IsNaN(x) || IsNaN(y):
		return NaN()
	case x == y:
		return x
	case x == 0:
		return Copysign(SmallestNonzeroFloat64, y)
	case x < y == (x > 0):
		return Float64frombits(Float64bits(x) + 1)
	}
	return Float64frombits(Float64bits(x) - 1)
}

func Hypot(p, q float64) float64 {
	long, short := Max(Abs(p), Abs(q)), min(Abs(p), Abs(q))
	if long == 0 || !finite(long) {
		return long
	}
	ratio := short / long
	return long * Sqrt(1+ratio*ratio)
}
