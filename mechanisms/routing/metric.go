package routing

import (
	"fmt"
	"math"
	"sort"
	"strconv"
)

// TSPLIB defines its distances in floating point. To give the same integers on
// every processor, this file uses only the operations that IEEE 754 rounds exactly,
// and converts each product to float64 so that it is not fused with a sum.

type point [3]float64

// A metric is a distance between points of so many coordinates, before it is cut
// to an integer.
type metric struct {
	coordinates int
	distance    func(a, b point) float64
}

var metrics = map[string]metric{
	"EXPLICIT": {},
	"EUC_2D":   {2, euclidean},
	"EUC_3D":   {3, euclidean},
	"MAN_2D":   {2, manhattan},
	"MAN_3D":   {3, manhattan},
	"MAX_2D":   {2, maximum},
	"MAX_3D":   {3, maximum},
	"CEIL_2D":  {2, func(a, b point) float64 { return math.Ceil(math.Sqrt(squares(a, b))) }},
	"ATT":      {2, func(a, b point) float64 { return math.Ceil(math.Sqrt(squares(a, b) / 10)) }},
	"GEO":      {2, geographical},
}

func (f *tsplib) measured(m metric) ([][]int64, error) {
	n, w := f.stops, f.section("NODE_COORD_SECTION")
	points, lines := make([]point, n), make([]int, n)
	for k := range n {
		above := w.Last
		node := w.Count(fmt.Sprintf("the number of node %d", k+1), 1, n) - 1
		switch {
		case w.Err != nil:
			return nil, w.Err
		case k > 0 && above.Line == w.Last.Line:
			return nil, above.Errorf("a line must hold a node's number and %d coordinates", m.coordinates)
		case lines[node] > 0:
			return nil, w.Last.Errorf("node %d is also on line %d", node+1, lines[node])
		}
		lines[node] = w.Last.Line
		for axis := range m.coordinates {
			c := w.Next(fmt.Sprintf("node %d's coordinates", node+1))
			v, err := strconv.ParseFloat(c.Text, 64)
			switch {
			case w.Err != nil:
				return nil, w.Err
			case c.Line != lines[node]:
				return nil, fmt.Errorf("line %d: node %d needs %d coordinates", lines[node], node+1, m.coordinates)
			case err != nil || math.IsNaN(v):
				return nil, c.Errorf("coordinate %s is not a number with a decimal point", c)
			case math.Abs(v) > maxCoordinate:
				return nil, c.Errorf("coordinate %s is beyond the limit of %d", c, maxCoordinate)
			}
			points[node][axis] = v
		}
	}
	if err := w.End(fmt.Sprintf("the %d nodes that DIMENSION calls for", n)); err != nil {
		return nil, err
	}
	return matrix(n, func(i, j int) int64 { return int64(m.distance(points[i], points[j])) }), nil
}

// maxCoordinate keeps every metric's distances within maxLeg.
const maxCoordinate = 30_000_000

func gaps(a, b point) (x, y, z float64) {
	return math.Abs(a[0] - b[0]), math.Abs(a[1] - b[1]), math.Abs(a[2] - b[2])
}

func squares(a, b point) float64 {
	x, y, z := gaps(a, b)
	return float64(x*x) + float64(y*y) + float64(z*z)
}

func euclidean(a, b point) float64 { return math.Sqrt(squares(a, b)) + 0.5 }

func manhattan(a, b point) float64 {
	x, y, z := gaps(a, b)
	return x + y + z + 0.5
}

func maximum(a, b point) float64 {
	x, y, z := gaps(a, b)
	return max(x, y, z) + 0.5
}

// geographical is the distance in kilometres between two points of latitude and
// longitude, each written as degrees.minutes.
func geographical(a, b point) float64 {
	const radius, halfway = 6378.388, 20038
	radians := func(v float64) float64 {
		const pi = 3.141592 // as TSPLIB has it
		degrees := math.Trunc(v)
		return pi * (degrees + 5*(v-degrees)/3) / 180
	}
	q1 := cos(radians(a[1]) - radians(b[1]))
	q2 := cos(radians(a[0]) - radians(b[0]))
	q3 := cos(radians(a[0]) + radians(b[0]))
	cosine := (float64((1+q1)*q2) - float64((1-q1)*q3)) / 2
	// This is radius × arccos(cosine) + 1, rounded down.
	return float64(1 + sort.Search(halfway, func(km int) bool { return cos(float64(km+1)/radius) < cosine }))
}

// cos sums the Taylor series, since math.Cos varies by processor.
func cos(x float64) float64 {
	x = math.Remainder(x, 2*math.Pi)
	sum := 1.0
	for k := 32.0; k > 0; k -= 2 {
		sum = 1 - sum*x*x/(k*(k-1))
	}
	return sum
}
