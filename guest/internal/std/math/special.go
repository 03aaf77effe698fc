package math

// These come from the textbook series and continued fractions, which need no tables.

// bell is Exp(-x*x). It squares the top half of x exactly, since Exp magnifies any error.
func bell(x float64) float64 {
	top := Float64frombits(Float64bits(x) &^ (1<<32 - 1))
	return Exp(-top*top) * Exp((top-x)*(top+x))
}

func Erf(x float64) float64 {
	if Abs(x) >= 1 {
		return Copysign(1-Erfc(Abs(x)), x)
	}
	sum := 0.0
	for n := 20.0; n > 0; n-- {
		sum = -x * x / n * (1/(2*n+1) + sum)
	}
	return 2 / SqrtPi * x * (1 + sum)
}

func Erfc(x float64) float64 {
	switch {
	case x <= -1:
		return 2 - Erfc(-x)
	case x < 1 || IsNaN(x):
		return 1 - Erf(x)
	case x > 28:
		return 0
	}
	fraction := x
	for n := Floor(12 + 220/(x*x)); n > 0; n-- {
		fraction = x + n/2/fraction
	}
	return bell(x) / (SqrtPi * fraction)
}

func Erfinv(x float64) float64 {
	size := Abs(x)
	switch {
	case size == 1:
		return Inf(int(x))
	case size > 1 || IsNaN(x):
		return NaN()
	}
	// Newton's method. In the tail it works on the logarithm, which is nearly straight.
	y := Sqrt(-Log1p(-size * size))
	for range 7 {
		if slope := 2 / SqrtPi * bell(y); size < 0.5 {
			y -= (Erf(y) - size) / slope
		} else {
			tail := Erfc(y)
			y += Log(tail/(1-size)) * tail / slope
		}
	}
	return Copysign(y, x)
}

func Erfcinv(x float64) float64 { return Erfinv(1 - x) }

// stirlingFrom is where the terms that stirling leaves out are lost in rounding.
const stirlingFrom = 16

// stirling is the logarithm of what Stirling's formula falls short by.
func stirling(x float64) float64 {
	w := 1 / (x * x)
	return (1.0/12 - w*(1.0/360-w*(1.0/1260-w*(1.0/1680-w*(1.0/1188-w*691/360360))))) / x
}

// sinPi is Sin(Pi*x), with x reduced exactly.
func sinPi(x float64) float64 {
	whole := Round(x)
	return Sin(Pi*(x-whole)) * (1 - 2*Abs(Mod(whole, 2)))
}

// gammaFactors returns two numbers whose product is Gamma(x), which may itself overflow.
func gammaFactors(x float64) (a, b float64) {
	root := Pow(x, x/2-0.25)
	return root * Exp(stirling(x)) * (Sqrt2 * SqrtPi), root / Exp(x)
}

func Gamma(x float64) float64 {
	whole := x == Floor(x)
	switch {
	case IsNaN(x) || x < 0 && whole:
		return NaN()
	case x == 0:
		return 1 / x
	case x > 172:
		return Inf(1)
	case x < -200:
		return Copysign(0, sinPi(x))
	case x <= -stirlingFrom:
		a, b := gammaFactors(-x)
		return Pi / (-x * sinPi(x)) / a / b
	case x > 0 && whole:
		factorial := 1.0
		for n := 2.0; n < x; n++ {
			factorial *= n
		}
		return factorial
	}
	steps, rising := 0.0, 1.0
	for ; x+steps < stirlingFrom; steps++ {
		rising *= x + steps
	}
	a, b := gammaFactors(x + steps)
	return a * b / rising
}

func Lgamma(x float64) (lgamma float64, sign int) {
	switch {
	case !finite(x):
		return x, 1
	case x <= 0 && x == Floor(x):
		return Inf(1), 1
	case x >= stirlingFrom:
		return (x-0.5)*(Log(x)-1) + (Log(2*Pi)-1)/2 + stirling(x), 1
	case x <= -stirlingFrom:
		mirrored, _ := Lgamma(-x)
		sine := sinPi(x)
		return Log(Pi/Abs(x*sine)) - mirrored, int(Copysign(1, sine))
	case Abs(x) < 1e-20:
		return -Log(Abs(x)), int(Copysign(1, x))
	}
	gamma := Gamma(x)
	return Log(Abs(gamma)), int(Copysign(1, gamma))
}

// vast is a size whose square drowns 1.
const vast = 1 << 28

func Asinh(x float64) float64 {
	size := Abs(x)
	if size > vast {
		return Copysign(Log(size)+Ln2, x)
	}
	return Copysign(Log1p(size+x*x/(1+Sqrt(1+x*x))), x)
}

func Acosh(x float64) float64 {
	switch {
	case x < 1:
		return NaN()
	case x > vast:
		return Log(x) + Ln2
	}
	return Log1p(x - 1 + Sqrt((x-1)*(x+1)))
}

func Atanh(x float64) float64 {
	size := Abs(x)
	if size > 1 {
		return NaN()
	}
	return Copysign(Log1p(2*size/(1-size))/2, x)
}
