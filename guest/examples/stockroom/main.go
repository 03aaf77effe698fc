// Stockroom is a plain tool bundle: it has tools and a state, but no family.
package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/orrery/orrery/guest"
)

type room struct {
	Stock   map[string]int `json:"stock"`
	Shipped int            `json:"shipped"`
}

var state room

type shipArgs struct {
	Item     string `json:"item" doc:"An item, as list_stock names it."`
	Quantity int    `json:"quantity" doc:"How many to ship." min:"1"`
}

func ship(a shipArgs) (string, error) {
	have, ok := state.Stock[a.Item]
	if !ok {
		return "", fmt.Errorf("there is no %q; the items are %v", a.Item, slices.Sorted(maps.Keys(state.Stock)))
	}
	if have < a.Quantity {
		return "", fmt.Errorf("only %d %s are in stock", have, a.Item)
	}
	state.Stock[a.Item] -= a.Quantity
	state.Shipped += a.Quantity
	return fmt.Sprintf("Shipped %d %s.", a.Quantity, a.Item), nil
}

func init() {
	guest.Start(func(r room) string {
		state = r
		return "You run a stockroom. Ship what the customer asks for."
	})
	guest.Tool("list_stock", guest.Read, "Show what is in stock.", func(struct{}) (map[string]int, error) {
		return state.Stock, nil
	})
	guest.Tool("ship", guest.Decision, "Ship some of one item.", ship)
	guest.State(func() room { return state })
}

func main() {}
