package routing

import (
	"fmt"
	"math"
	"reflect"
	"testing"

	"github.com/orrery/orrery/mechanisms"
)

func readLegs(t *testing.T, text string) [][]int64 {
	t.Helper()
	p, err := importTSPLIB(text, mechanisms.NewRand(), nil)
	if err == nil {
		_, err = p.Check()
	}
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return p.(*problem).Cost
}

func TestEveryWeightFormat(t *testing.T) {
	// The weight between nodes i and j, counted from 1, is written "ij".
	want := [][]int64{{0, 12, 13, 14}, {12, 0, 23, 24}, {13, 23, 0, 34}, {14, 24, 34, 0}}
	for format, weights := range map[string]string{
		"FULL_MATRIX":    "0 12 13 14 12 0 23 24 13 23 0 34 14 24 34 0",
		"UPPER_ROW":      "12 13 14\n23 24\n34",
		"LOWER_ROW":      "12\n13 23\n14 24 34",
		"UPPER_DIAG_ROW": "0 12 13 14\n0 23 24\n0 34\n0",
		"LOWER_DIAG_ROW": "0\n12 0\n13 23 0\n14 24 34 0",
		"UPPER_COL":      "12\n13 23\n14 24 34",
		"LOWER_COL":      "12 13 14\n23 24\n34",
		"UPPER_DIAG_COL": "0\n12 0\n13 23 0\n14 24 34 0",
		"LOWER_DIAG_COL": "0 12 13 14\n0 23 24\n0 34\n0",
	} {
		text := "TYPE : TSP (a remark)\nDIMENSION : 4\nEDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT : " + format +
			"\nEDGE_WEIGHT_SECTION\n" + weights + "\nDISPLAY_DATA_SECTION\n1 0 0\n2 0 1\n3 1 1\n4 1 0\nEOF\n"
		if got := readLegs(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v", format, got)
		}
	}
}

func TestAsymmetricWeights(t *testing.T) {
	const text = `TYPE: ATSP
DIMENSION: 4
EDGE_WEIGHT_TYPE: EXPLICIT
EDGE_WEIGHT_FORMAT: FULL_MATRIX
EDGE_WEIGHT_SECTION
9999999999 50 50 1
2 9999999999 50 50
50 3 9999999999 50
50 50 4 9999999999
`
	task, err := Family.Instance(text, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	if plan := fmt.Sprint(task.Plan()); task.Optimum() != 10 || plan != "[go(3) go(2) go(1) go(0)]" {
		t.Errorf("optimum %v by %s", task.Optimum(), plan)
	}
}

func TestEveryMetric(t *testing.T) {
	for kind, c := range map[string]struct {
		to   string
		want int64
	}{
		"EUC_2D":  {"3 -4.5", 5},
		"CEIL_2D": {"3 -4.5", 6},
		"MAN_2D":  {"3 -4.5", 8},
		"MAX_2D":  {"3 -4.4", 4},
		"ATT":     {"30 40", 16},
		"EUC_3D":  {"2 3 6.6", 8},
		"MAN_3D":  {"2 3 6.4", 11},
		"MAX_3D":  {"2 3 6.6", 7},
		"GEO":     {"0 -1.30", 167}, // a degree and a half of the equator is 166.99 km
	} {
		origin := "0 0 0"[:2*metrics[kind].coordinates-1]
		text := fmt.Sprintf("DIMENSION: 4\nEDGE_WEIGHT_TYPE: %s\nNODE_COORD_SECTION\n4 %s\n1 %s\n2 %[3]s\n3 %[3]s\n", kind, c.to, origin)
		if got := readLegs(t, text); got[0][3] != c.want || got[3][0] != c.want {
			t.Errorf("%s: got %v, want %d between the first node and the last", kind, got, c.want)
		}
	}
}

func TestGeographicalMatchesLibraryFunctions(t *testing.T) {
	r := mechanisms.NewRand("geo")
	place := func() (p point, latitude, longitude float64) {
		var radians [2]float64
		for axis, most := range []int64{89, 179} {
			degrees, minutes, sign := float64(r.Between(0, most)), float64(r.Between(0, 59)), float64(2*r.Between(0, 1)-1)
			p[axis], radians[axis] = sign*(degrees+minutes/100), sign*3.141592*(degrees+minutes/60)/180
		}
		return p, radians[0], radians[1]
	}
	for range 5000 {
		a, latA, lonA := place()
		b, latB, lonB := place()
		angle := math.Acos(math.Sin(latA)*math.Sin(latB) + math.Cos(latA)*math.Cos(latB)*math.Cos(lonA-lonB))
		if got, want := geographical(a, b), math.Floor(6378.388*angle+1); got != want {
			t.Fatalf("%v to %v: got %v, want %v", a, b, got, want)
		}
	}
}
