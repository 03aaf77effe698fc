// A wholesale bakery plans its night bakes.
package main

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/orrery/orrery/guest"
)

type values struct {
	Estimate []int   `json:"estimate"`
	Usage    [][]int `json:"usage"`
	Supply   [][]int `json:"supply"`
	Demand   [][]int `json:"demand"`
	Fee      int     `json:"fee"`
}

type object = map[string]any

const pageSize = 6

var (
	task                          values
	products, ingredients, nights []string
	stock, tonight, baked         []int
	margins                       = map[int]int{}
	journal                       []object
	night, made, fees             int
)

func names(base []string, n int) []string {
	var out []string
	for i := range n {
		s := base[i%len(base)]
		if i >= len(base) {
			s += fmt.Sprintf(" No. %d", i/len(base)+1)
		}
		out = append(out, s)
	}
	return out
}

func open() {
	stock, tonight = nil, make([]int, len(products))
	for _, s := range task.Supply[night] {
		stock = append(stock, 1000*s)
	}
}

func start(v values) string {
	task = v
	products = names([]string{"Sourdough loaves", "Bagels", "Croissants", "Fruit pies", "Brioche", "Rye rolls"}, len(v.Estimate))
	ingredients = names([]string{"Fresh dough", "Butter", "Milk", "Eggs", "Starter"}, len(v.Supply[0]))
	for i := range v.Supply {
		nights = append(nights, fmt.Sprintf("Night %d", i+1))
	}
	baked = make([]int, len(products))
	open()
	return fmt.Sprintf("You plan a wholesale bakery's baking for %d nights, starting on Night 1. Make the profit as high as you can. "+
		"Money is in dollars, products in batches and ingredients in kilograms; margins and recipes are for one batch. "+
		"Each night you may bake any quantities, in steps of 0.001 batch and as often as you like, that the ingredients in stock and that night's order limits allow. A bake cannot be undone. Unfilled orders are lost at no charge. "+
		"When you close a night, unused ingredients are thrown away and the stock becomes the next night's delivery. Stock left at the end is worth nothing. "+
		"Each batch earns its product's true margin, which is the same every night and may be up to 60%% below or above the estimate. Earnings are not shown during play. "+
		"Only a costing reveals a true margin: it costs %d, once for each product, and uses no ingredients or time. "+
		"Profit is the sum of true margin times batches baked, less costing fees. The job ends when you close the last night. If you stop earlier, nothing more is baked and profit is worked out in the same way.", len(nights), v.Fee)
}

func units(n int) float64 { return float64(n) / 1000 }

func find(list []string, name string) (int, error) {
	for i, s := range list {
		if strings.EqualFold(s, strings.TrimSpace(name)) {
			return i, nil
		}
	}
	return 0, fmt.Errorf("unknown name; use one of: %s", strings.Join(list, ", "))
}

func named(list []string, amounts []int, per float64) object {
	o := object{}
	for i, s := range list {
		o[s] = float64(amounts[i]) / per
	}
	return o
}

func productRow(i int) object {
	o := object{"product": products[i], "estimated_margin": task.Estimate[i], "recipe": named(ingredients, task.Usage[i], 1), "baked_tonight": units(tonight[i]), "baked_in_all": units(baked[i])}
	if m, ok := margins[i]; ok {
		o["true_margin"] = m
	}
	return o
}

func nightRow(i int) object {
	return object{"night": nights[i], "closed": i < night, "delivery": named(ingredients, task.Supply[i], 1), "order_limits": named(products, task.Demand[i], 1)}
}

func totals() object {
	return object{"nights_closed": night, "nights": len(nights), "batches_baked": units(made), "fees": fees, "stock": named(ingredients, stock, 1000)}
}

type pageArgs struct {
	Page int `json:"page,omitempty" doc:"The page, from 1." min:"1"`
}

type productArgs struct {
	Product string `json:"product" doc:"A product's name, from list_products."`
}

type nightArgs struct {
	Night string `json:"night" doc:"A night's name, from list_nights."`
}

type bakeArgs struct {
	Product string  `json:"product" doc:"A product's name, from list_products."`
	Batches float64 `json:"batches" doc:"Batches to bake, in steps of 0.001."`
}

func pages(n int) int { return max(1, (n+pageSize-1)/pageSize) }

func page(a pageArgs, n int, row func(int) object) (object, error) {
	p, last := max(a.Page, 1), pages(n)
	if p > last {
		return nil, fmt.Errorf("the last page is %d", last)
	}
	rows := []object{}
	for i := (p - 1) * pageSize; i < min(p*pageSize, n); i++ {
		rows = append(rows, row(i))
	}
	o := object{"rows": rows, "page": p, "pages": last}
	if p < last {
		o["more"] = fmt.Sprintf("call again with page %d", p+1)
	}
	return o, nil
}

var errOver = errors.New("the last night is closed")

func costProduct(a productArgs) (object, error) {
	i, err := find(products, a.Product)
	if err != nil {
		return nil, err
	}
	r, err := guest.Move("cost", i)
	if err != nil {
		if night >= len(nights) {
			return nil, errOver
		}
		return nil, errors.New("already costed")
	}
	margins[i] = r[0]
	fees += task.Fee
	journal = append(journal, object{"night": nights[night], "costed": products[i], "fee": task.Fee})
	return object{"product": products[i], "true_margin": r[0], "totals": totals()}, nil
}

func bake(a bakeArgs) (object, error) {
	i, err := find(products, a.Product)
	if err != nil {
		return nil, err
	}
	if night >= len(nights) {
		return nil, errOver
	}
	if a.Batches > 1e12 {
		return nil, errors.New("over tonight's order limit")
	}
	if a.Batches < 0.001 {
		return nil, errors.New("quantity too small")
	}
	q := int(math.Round(a.Batches * 1000))
	if _, err := guest.Move("make", i, q); err != nil {
		if tonight[i]+q > 1000*task.Demand[night][i] {
			return nil, errors.New("over tonight's order limit")
		}
		return nil, errors.New("not enough ingredients")
	}
	for r := range stock {
		stock[r] -= task.Usage[i][r] * q
	}
	tonight[i] += q
	baked[i] += q
	made += q
	journal = append(journal, object{"night": nights[night], "baked": products[i], "batches": units(q)})
	return object{"product": products[i], "batches": units(q), "totals": totals()}, nil
}

func closeNight(struct{}) (object, error) {
	if _, err := guest.Move("advance"); err != nil {
		return nil, errOver
	}
	night++
	if night < len(nights) {
		open()
	}
	return object{"finished": night >= len(nights), "totals": totals()}, nil
}

func drive(move string, args []int, results []string) *guest.Call {
	var calls []guest.Call
	if len(args) > 0 && (args[0] < 0 || args[0] >= len(products)) {
		return nil
	}
	switch move {
	case guest.ReadAll:
		calls = append(calls, guest.Call{Tool: "get_totals"})
		for p := range pages(len(products)) {
			calls = append(calls, guest.Call{Tool: "list_products", Arguments: pageArgs{p + 1}})
		}
		for p := range pages(len(nights)) {
			calls = append(calls, guest.Call{Tool: "list_nights", Arguments: pageArgs{p + 1}})
		}
	case "cost":
		calls = append(calls, guest.Call{Tool: "cost_product", Arguments: productArgs{products[args[0]]}})
	case "make":
		calls = append(calls, guest.Call{Tool: "bake", Arguments: bakeArgs{products[args[0]], units(args[1])}})
	case "advance":
		calls = append(calls, guest.Call{Tool: "close_night"})
	}
	if len(results) >= len(calls) {
		return nil
	}
	return &calls[len(results)]
}

func init() {
	guest.Start(start)
	guest.Tool("get_totals", guest.Read, "Show the nights closed, batches baked, fees and stock.", func(struct{}) (object, error) {
		return totals(), nil
	})
	guest.Tool("list_products", guest.Read, "List the products, with margins and recipes.", func(a pageArgs) (object, error) {
		return page(a, len(products), productRow)
	})
	guest.Tool("get_product", guest.Read, "Show one product.", func(a productArgs) (object, error) {
		i, err := find(products, a.Product)
		if err != nil {
			return nil, err
		}
		return productRow(i), nil
	})
	guest.Tool("list_nights", guest.Read, "List the nights, with deliveries and order limits.", func(a pageArgs) (object, error) {
		return page(a, len(nights), nightRow)
	})
	guest.Tool("get_night", guest.Read, "Show one night.", func(a nightArgs) (object, error) {
		i, err := find(nights, a.Night)
		if err != nil {
			return nil, err
		}
		return nightRow(i), nil
	})
	guest.Tool("list_ingredients", guest.Read, "List the ingredients in stock.", func(a pageArgs) (object, error) {
		return page(a, len(ingredients), func(i int) object { return object{"ingredient": ingredients[i], "stock": units(stock[i])} })
	})
	guest.Tool("list_journal", guest.Read, "List the bakes and costings so far.", func(a pageArgs) (object, error) {
		return page(a, len(journal), func(i int) object { return journal[i] })
	})
	guest.Tool("cost_product", guest.Probe, "Pay the costing fee to learn a product's true margin.", costProduct)
	guest.Tool("bake", guest.Decision, "Bake a quantity tonight, using its recipe's ingredients. It cannot be undone.", bake)
	guest.Tool("close_night", guest.Clock, "Close this night and open the next with fresh stock. Closing the last ends the job.", closeNight)
	guest.Books(func() map[string]int {
		sum := 0
		for _, s := range stock {
			sum += s
		}
		return map[string]int{"period": night, "made": made, "stock": sum, "fees": fees}
	})
	guest.Driver(drive)
}

func main() {}
