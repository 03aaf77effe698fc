package math

import "strconv"

// The reductions and the minimax coefficients in this file are those published
// with Sun's fdlibm. Go's portable functions use the same, so the bits agree.

// ln 2, split so that a small multiple of the first part is exact.
const ln2High, ln2Low = 6.93147180369123816490e-01, 1.90821492927058770002e-10

// scaledExp returns 2^k × e^(high-low), for a difference within ±ln 2 / 2.
func scaledExp(k, high, low float64) float64 {
	r := high - low
	z := r * r
	series := -1.65339022054652515390e-06 + z*4.13813679705723846039e-08
	series = 6.61375632143793436117e-05 + z*series
	series = -2.77777777770155933842e-03 + z*series
	c := r - z*(1.66666666666666657415e-01+z*series)
	return Ldexp(1-(low-r*c/(2-c)-high), int(k))
}

// nearest rounds the way that the reductions expect.
func nearest(x float64) float64 { return Trunc(x + Copysign(0.5, x)) }

func Exp(x float64) float64 {
	if Abs(x) < 0x1p-28 || IsNaN(x) {
		return 1 + x
	}
	if x < -7.45133219101941108420e+02 {
		return 0
	}
	x = min(x, 710)
	k := nearest(Log2E * x)
	return scaledExp(k, x-k*ln2High, k*ln2Low)
}

func Exp2(x float64) float64 {
	if IsNaN(x) {
		return x
	}
	if x < -1074 {
		return 0
	}
	x = min(x, 1025)
	k := nearest(x)
	return scaledExp(k, (x-k)*ln2High, (k-x)*ln2Low)
}

func Log(x float64) float64 {
	switch {
	case x < 0:
		return NaN()
	case x == 0:
		return Inf(-1)
	case !finite(x):
		return x
	}
	// x = 2^k × (1+f), and log(1+f) = 2 atanh(s) with s = f/(2+f).
	f, exp := Frexp(x)
	if f < Sqrt2/2 {
		f, exp = 2*f, exp-1
	}
	f--
	k, s, halfSquare := float64(exp), f/(2+f), 0.5*f*f
	z := s * s
	w := z * z
	odd := 6.666666666666735130e-01 + w*(2.857142874366239149e-01+w*(1.818357216161805012e-01+w*1.479819860511658591e-01))
	even := 3.999999999940941908e-01 + w*(2.222219843214978396e-01+w*1.531383769920937332e-01)
	return k*ln2High - (halfSquare - (s*(halfSquare+(z*odd+w*even)) + k*ln2Low) - f)
}

func Log2(x float64) float64 {
	frac, exp := Frexp(x)
	if frac == 0.5 {
		return float64(exp - 1)
	}
	return float64(exp) + Log(frac)*Log2E
}

func Log10(x float64) float64 { return Log(x) * Log10E }

// Log1p and Expm1 cancel the rounding error of 1+x, by Kahan's method.
func Log1p(x float64) float64 {
	u := 1 + x
	if u == 1 || u > MaxFloat64 {
		return x
	}
	return Log(u) * (x / (u - 1))
}

func Expm1(x float64) float64 {
	u := Exp(x)
	if u == 1 {
		return x
	}
	if Abs(x) > 0.7 {
		return u - 1
	}
	return (u - 1) * (x / Log(u))
}

// Pow takes the whole part of y by repeated squaring, with exponents kept apart
// so that nothing overflows on the way.
func Pow(x, y float64) float64 {
	whole, part := Modf(Abs(y))
	switch {
	case y == 0 || x == 1 || x == -1 && Abs(y) >= 0x1p63:
		return 1
	case IsNaN(x) || IsNaN(y):
		return NaN()
	case x == 0 || !finite(x) || whole >= 0x1p63:
		limit := 0.0
		if Abs(x) > 1 == (y > 0) {
			limit = Inf(1)
		}
		if Mod(Abs(y), 2) == 1 {
			return Copysign(limit, x)
		}
		return limit
	case y == 0.5:
		return Sqrt(x)
	case y == -0.5:
		return 1 / Sqrt(x)
	}
	product, scale := 1.0, 0
	if part > 0.5 {
		whole, part = whole+1, part-1
	}
	if part != 0 {
		product = Exp(part * Log(x))
	}
	square, squareScale := Frexp(x)
	for n := int64(whole); n > 0; n /= 2 {
		if squareScale > 4096 || squareScale < -4096 {
			scale += squareScale // already past any float64
			break
		}
		if n%2 == 1 {
			product, scale = product*square, scale+squareScale
		}
		if square, squareScale = square*square, 2*squareScale; square < 0.5 {
			square, squareScale = 2*square, squareScale-1
		}
	}
	if y < 0 {
		return Ldexp(1/product, -scale)
	}
	return Ldexp(product, scale)
}

// Pow10 rounds twice where Go does, at multiples of 32.
func Pow10(n int) float64 {
	exact := func(n int) float64 {
		f, _ := strconv.ParseFloat("1e"+strconv.Itoa(n), 64)
		return f
	}
	if n < 0 {
		return exact(n/32*32) / exact(-(n % 32))
	}
	return exact(n/32*32) * exact(n%32)
}

func Cbrt(x float64) float64 {
	if x == 0 || !finite(x) {
		return x
	}
	frac, exp := Frexp(Abs(x))
	frac = Ldexp(frac, exp%3)
	root := Exp(Log(frac) / 3)
	// With 17 bits the root's cube is exact, and one step of Halley's method gives 53.
	root = Round(root*0x1p16) / 0x1p16
	for range 2 {
		cube := root * root * root
		root += root * (frac - cube) / (2*cube + frac)
	}
	return Copysign(Ldexp(root, exp/3), x)
}

func Sinh(x float64) float64 {
	if Abs(x) > 0.5 {
		e := Exp(Abs(x))
		return Copysign((e-1/e)*0.5, x)
	}
	e := Expm1(Abs(x))
	return Copysign((e+e/(e+1))*0.5, x)
}

func Cosh(x float64) float64 {
	e := Exp(Abs(x))
	return (e + 1/e) * 0.5
}

func Tanh(x float64) float64 {
	if Abs(x) >= 0.625 {
		return Copysign(1-2/(Exp(2*Abs(x))+1), x)
	}
	e := Expm1(2 * Abs(x))
	return Copysign(e/(e+2), x)
}
