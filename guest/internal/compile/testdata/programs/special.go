// Model-written: special functions.
package main

import "fmt"
import "math"

func main() {
	for x := -2.0; x < 5; x += .7 {
		l, s := math.Lgamma(x)
		fmt.Printf("%.10f %.8g %.9g %.9f %d %.9f\n", .5*(1+math.Erf(x/math.Sqrt2)), math.Erfc(x), math.Gamma(x), l, s, math.FMA(x, x, 1))
	}
	fmt.Printf("%.9f %.9f %.9f", math.Erfinv(.9), math.Asinh(2), math.Atanh(.3))
}
