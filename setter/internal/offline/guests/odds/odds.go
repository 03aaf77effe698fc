// Package odds shows how true values spread about their estimates, for the
// stopping and search guests.
package odds

import (
	"github.com/orrery/orrery/setter/internal/offline/guests/kit"
)

var percent = kit.Unit{Plural: "percent"}

// OfferOdds registers the tool that lists the equally likely bands between some edges.
func OfferOdds(edges *[]int) {
	kit.Listing("{list}_odds", "Lists the equally likely bands in which a true {worth} falls, in percent of its estimate.",
		"Equally likely bands, in percent of the estimate", func() int { return len(*edges) - 1 }, func(i int) []kit.Field {
			return []kit.Field{kit.NumberField("band", i+1), percent.As("low end", (*edges)[i]), percent.As("high end", (*edges)[i+1])}
		})
}

// Spread tells the agent how far to trust an estimate.
const Spread = "Past records show how true {worths} compare with their estimates: {list}_odds gives equally likely bands, in percent. " +
	"Each {worth} falls in one of them, evenly between its ends and independently of the others."
