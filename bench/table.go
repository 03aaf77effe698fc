package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A row is a line of a Markdown table.
type row []string

var ratioHeadings = row{"Measure", "Orrery", "Peer", "Peer's figure", "Orrery's lead", "Aim"}

func (r row) print() { fmt.Println("|", strings.Join(r, " | "), "|") }

func (r row) printHeadings() {
	r.print()
	fmt.Println(strings.Repeat("|---", len(r)) + "|")
}

// A unit spells figures, and knows which way is better.
type unit struct {
	spell        func(float64) string
	moreIsBetter bool
}

var (
	seconds   = unit{spell: scaled(1e-9, 1000, "ns", "µs", "ms", "s")}
	memory    = unit{spell: scaled(1, 1024, "B", "KiB", "MiB", "GiB")}
	perSecond = unit{spell: func(x float64) string { return rounded(x) + "/s" }, moreIsBetter: true}
)

func scaled(least, step float64, names ...string) func(float64) string {
	return func(x float64) string {
		x, i := x/least, 0
		for ; x >= step && i < len(names)-1; i++ {
			x /= step
		}
		return rounded(x) + " " + names[i]
	}
}

// rounded keeps three figures.
func rounded(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// compare makes a row. The aim is the lead that the project set out to reach, or 0.
func (u unit) compare(measure string, orrery float64, peer string, theirs, aim float64) row {
	lead := theirs / orrery
	if u.moreIsBetter {
		lead = 1 / lead
	}
	verdict := ""
	if aim > 0 {
		if verdict = rounded(aim) + "×"; lead < aim {
			verdict += ", missed"
		}
	}
	return row{measure, u.spell(orrery), peer, u.spell(theirs), rounded(lead) + "×", verdict}
}

// medians takes samples of several figures in turn, so that a change in the
// machine's speed falls on all of them, and returns the median of each.
func medians(rounds int, samplers ...func() (float64, error)) ([]float64, error) {
	samples := make([][]float64, len(samplers))
	for range rounds {
		for i, sample := range samplers {
			x, err := sample()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], x)
		}
	}
	var middles []float64
	for _, s := range samples {
		slices.Sort(s)
		middles = append(middles, s[rounds/2])
	}
	return middles, nil
}
