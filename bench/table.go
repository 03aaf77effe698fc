package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A row is a line of a Markdown table.
type row []string

var leadHeadings = row{"Measure", "Orrery", "Peer", "Peer's figure", "Orrery's lead", "Its spread"}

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
	times     = unit{spell: func(x float64) string { return rounded(x) + "×" }}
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

func (u unit) median(s samples) string { return u.spell(s.median()) }

func (u unit) spread(s samples) string {
	if len(s) == 1 {
		return "one round"
	}
	return u.spell(slices.Min(s)) + " to " + u.spell(slices.Max(s))
}

// lead makes a row of [leadHeadings].
func (u unit) lead(measure string, orrery samples, peer string, theirs samples) row {
	lead := theirs.over(orrery)
	if u.moreIsBetter {
		lead = orrery.over(theirs)
	}
	return row{measure, u.median(orrery), peer, u.median(theirs), times.median(lead), times.spread(lead)}
}
