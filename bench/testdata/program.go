// A program that uses what a small tool does: JSON, sorting and formatting.
package main

import (
	"encoding/json"
	"fmt"
	"sort"
)

type shipment struct {
	Price  int `json:"price"`
	Profit int `json:"profit"`
	code   string
}

const offers = `[{"price":16,"profit":29},{"price":32,"profit":45},{"price":33,"profit":163},{"price":19,"profit":100}]`

func main() {
	var shipments []shipment
	if err := json.Unmarshal([]byte(offers), &shipments); err != nil {
		panic(err)
	}
	for i := range shipments {
		shipments[i].code = fmt.Sprintf("SHP-%d", 101+i)
	}
	sort.Slice(shipments, func(i, j int) bool { return shipments[i].Profit > shipments[j].Profit })
	var result struct {
		Bought []string `json:"bought"`
		Profit int      `json:"profit"`
	}
	budget := 90
	for _, s := range shipments {
		if s.Price <= budget {
			budget -= s.Price
			result.Bought, result.Profit = append(result.Bought, s.code), result.Profit+s.Profit
		}
	}
	text, err := json.Marshal(result)
	if err != nil {
		panic(err)
	}
	fmt.Println("STAMP", string(text))
}
