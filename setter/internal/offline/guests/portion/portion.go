// Package portion holds the arguments of a decision that gives a record an
// amount with decimals, for the lp and qp guests.
package portion

import (
	"github.com/orrery/orrery/setter/internal/offline/guests/kit"
)

// Milli is the number of counts in one whole unit.
const Milli = 1000

// Portions is the unit of the amounts given to {items}.
var Portions = kit.Unit{Plural: "{portions}", Scale: Milli}

// PortionArgs give an amount to one {item}.
type PortionArgs struct {
	kit.ItemArgs
	Amount float64 `json:"{amount}" doc:"How many {portions}, which is rounded to three decimals." min:"0.001"`
}

// Put returns the arguments that make a move, or nil if none do.
func (PortionArgs) Put(args []int) any {
	if !kit.Items.Has(args[0]) {
		return nil
	}
	return PortionArgs{kit.ArgsFor(args[0]), float64(args[1]) / Milli}
}

// Subject says what a draft is about.
func (a PortionArgs) Subject() ([]kit.Field, error) {
	fields, err := a.ItemArgs.Subject()
	return append(fields, Portions.As("amount", a.thousandths())), err
}

// thousandths rounds the amount. One too large for any task stays too large, but fits an int.
func (a PortionArgs) thousandths() int {
	if a.Amount > 1e12 {
		return 1e12 * Milli
	}
	return int(float64(a.Amount*Milli) + 0.5)
}

// OnPortion makes a tool of a function of {a item}'s index and an amount in thousandths.
func OnPortion(f func(i, amount int) (any, error)) func(PortionArgs) (any, error) {
	return func(a PortionArgs) (any, error) {
		i, err := kit.Items.Find(a.Item)
		if err != nil {
			return nil, err
		}
		return f(i, a.thousandths())
	}
}
