package routing

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/table"
)

// importTSPLIB reads a TSP or ATSP file of Reinelt's TSPLIB 95. Its weights are
// the true costs, and the map understates some of them.
func importTSPLIB(text string, r *mechanisms.Rand, rules mechanisms.Rules) (mechanisms.Problem, error) {
	f, err := parseTSPLIB(text)
	if err != nil {
		return nil, err
	}
	p := blank(rules)
	if p.Cost, p.Scale, err = f.weights(); err != nil {
		return nil, err
	}
	n := len(p.Cost)
	// Equal directions are understated together, or one would give the other away.
	slow := matrix(n, func(int, int) int64 { return r.Between(0, 99) })
	var total int64
	p.chart(r, matrix(n, func(i, j int) int64 {
		leg, roll := p.Cost[i][j], slow[i][j]
		if leg == p.Cost[j][i] {
			roll = slow[min(i, j)][max(i, j)]
		}
		if roll < slowChance {
			leg = (leg + slowdown - 1) / slowdown
		}
		total += leg
		return leg
	}))
	p.Fee = max(total/int64(n*(n-1))/40, 1)
	return p, nil
}

// A tsplib is a file's specification, by keyword, and its sections of numbers.
type tsplib struct {
	spec     map[string]table.Cell
	sections map[string]*table.Words
	stops    int
}

var keywordLine = regexp.MustCompile(`^([A-Za-z_]+)\s*:?\s*(.*)$`)

func parseTSPLIB(text string) (*tsplib, error) {
	f := &tsplib{spec: map[string]table.Cell{}, sections: map[string]*table.Words{}}
	var section *table.Words
	for line := range table.Lines(text) {
		m := keywordLine.FindStringSubmatch(line.Text)
		if m == nil {
			if section == nil {
				return nil, line.Errorf("%s is neither a TSPLIB keyword nor in a section", line)
			}
			section.Add(line)
			continue
		}
		keyword, value := strings.ToUpper(m[1]), table.Cell{Text: m[2], Line: line.Line}
		if _, again := f.spec[keyword]; again && keyword != "COMMENT" {
			return nil, line.Errorf("%s is given twice", keyword)
		}
		f.spec[keyword], section = value, nil
		switch keyword {
		case "EOF", "NAME", "COMMENT", "TYPE", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE":
		case "NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION", "TOUR_SECTION":
			section = &table.Words{Last: value}
			section.Add(value)
			f.sections[keyword] = section
		default:
			return nil, line.Errorf("%s is not a keyword of a plain TSP or ATSP file", table.Cell{Text: m[1]})
		}
		if err := f.checkSpec(keyword, value); err != nil {
			return nil, err
		}
	}
	if f.stops == 0 {
		return nil, errors.New("the file has no DIMENSION line; routing reads TSPLIB files")
	}
	return f, nil
}

// checkSpec refuses a file at the line that rules it out, before its data are read.
func (f *tsplib) checkSpec(keyword string, value table.Cell) (err error) {
	switch keyword {
	case "DIMENSION":
		f.stops, err = value.Count("DIMENSION", minStops, maxStops)
	case "TYPE":
		// A remark may follow the type.
		if kind, _, _ := strings.Cut(strings.ToUpper(value.Text), " "); kind != "TSP" && kind != "ATSP" {
			err = value.Errorf("TYPE is %s; routing reads TSP and ATSP", value)
		}
	}
	return err
}

// choose returns the entry that a keyword's value names.
func choose[V any](f *tsplib, keyword string, entries map[string]V) (V, error) {
	value, given := f.spec[keyword]
	entry, known := entries[strings.ToUpper(value.Text)]
	switch {
	case !given:
		return entry, fmt.Errorf("the file has no %s line", keyword)
	case !known:
		return entry, value.Errorf("%s is %s; routing reads %s", keyword, value, strings.Join(slices.Sorted(maps.Keys(entries)), ", "))
	}
	return entry, nil
}

func (f *tsplib) section(name string) *table.Words {
	if w := f.sections[name]; w != nil {
		return w
	}
	return &table.Words{Err: fmt.Errorf("the file has no %s; is it cut short?", name)}
}

func (f *tsplib) weights() (legs [][]int64, scale int64, err error) {
	m, err := choose(f, "EDGE_WEIGHT_TYPE", metrics)
	switch {
	case err != nil:
		return nil, 0, err
	case m.distance == nil:
		return f.explicit()
	}
	legs, err = f.measured(m)
	return legs, 1, err
}

// A layout says which parts of a matrix are listed, row by row.
type layout struct{ lower, diagonal, upper bool }

// A triangle by columns lists the same legs as the other triangle by rows.
var layouts = map[string]layout{
	"FULL_MATRIX":    {true, true, true},
	"UPPER_ROW":      {upper: true},
	"LOWER_COL":      {upper: true},
	"LOWER_ROW":      {lower: true},
	"UPPER_COL":      {lower: true},
	"UPPER_DIAG_ROW": {upper: true, diagonal: true},
	"LOWER_DIAG_COL": {upper: true, diagonal: true},
	"LOWER_DIAG_ROW": {lower: true, diagonal: true},
	"UPPER_DIAG_COL": {lower: true, diagonal: true},
}

func (f *tsplib) explicit() (legs [][]int64, scale int64, err error) {
	l, err := choose(f, "EDGE_WEIGHT_FORMAT", layouts)
	if err != nil {
		return nil, 0, err
	}
	n, w := f.stops, f.section("EDGE_WEIGHT_SECTION")
	numbers := make([]table.Number, n*n)
	for i := range n {
		for j := range n {
			what := fmt.Sprintf("the weight from node %d to node %d", i+1, j+1)
			switch {
			case i == j && l.diagonal:
				w.Next(what) // often a huge number that stands for no leg
			case j < i && l.lower, j > i && l.upper:
				numbers[i*n+j] = w.Number(what)
				if l.lower != l.upper {
					numbers[j*n+i] = numbers[i*n+j]
				}
			}
		}
	}
	if err := w.End("all the weights that DIMENSION and EDGE_WEIGHT_FORMAT call for"); err != nil {
		return nil, 0, err
	}
	values, scale, err := table.Fixed(numbers, maxLeg)
	return slices.Collect(slices.Chunk(values, n)), scale, err
}
