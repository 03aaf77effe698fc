// A library service splits its book fund over its collections.
package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/orrery/orrery/guest"
)

type values struct {
	Budget    int     `json:"budget"`
	Estimate  []int   `json:"estimate"`
	Curvature []int   `json:"curvature"`
	Pairs     [][]int `json:"pairs"`
	Overlap   []int   `json:"overlap"`
	Fee       int     `json:"fee"`
}

const pageSize = 40

var (
	task       values
	names      []string
	given      []int
	rates      []int
	tried      []bool
	ledger     []string
	kinds      = []string{"Novels", "Picture Books", "Audiobooks", "Maps", "Large Print", "Local History", "Comics", "Cookery"}
	branches   = []string{"Ashby", "Brindle", "Corran"}
	librarians = []string{"Ines Okafor", "Tom Vasko", "Mei Lindqvist"}

	left, funded, fees   int
	draftFor, draftUnits int // draftUnits is 0 for no draft
)

func num(n int) string { return strconv.FormatFloat(float64(n)/1000, 'f', -1, 64) }

func terms() string {
	return fmt.Sprintf("The book fund is %s. With x the total given to a collection, it brings rate * x - saturation * x * x loans, at its true rate. "+
		"Each listed pair of overlapping collections loses overlap * (the total of one) * (the total of the other) loans, once; other pairs lose nothing. "+
		"A true rate may be up to 60%% lower or higher than its estimate. Only a reader survey reveals it, and loans are not seen while you work. "+
		"Each collection may be surveyed once; a survey uses none of the fund but costs %s loans. "+
		"Net loans are the collections' loans less the overlaps and the survey costs. Money spent is not subtracted, and money left earns and costs nothing. "+
		"An order is any multiple of 0.001, from 0.001 up to the fund left. It cannot be undone, and you may order for a collection again. "+
		"The work ends only with close_plan, even if the fund is used up. Stopping early is the same as closing the plan.",
		num(task.Budget), num(task.Fee))
}

func start(v values) string {
	task, left = v, v.Budget
	n := len(v.Estimate)
	given, rates, tried = make([]int, n), make([]int, n), make([]bool, n)
	for i := range n {
		s := kinds[i%len(kinds)]
		if i >= len(kinds) {
			s = fmt.Sprintf("%s Annex %d", s, i/len(kinds))
		}
		names = append(names, s)
	}
	return "You are the stock manager of a public library service. Split the book fund over the collections to make net loans as high as you can. " +
		"Money is in thousands of pounds, and loans are in hundreds. " + terms() + " To order, call draft_order and then confirm_order."
}

func find(s string) (int, error) {
	for i, c := range names {
		if strings.EqualFold(c, strings.TrimSpace(s)) {
			return i, nil
		}
	}
	return 0, fmt.Errorf("There is no such collection. The collections are %s.", strings.Join(names, ", "))
}

func pages(rows int) int { return max(1, (rows+pageSize-1)/pageSize) }

func page(number int, rows []string) (string, error) {
	number = max(number, 1)
	last := pages(len(rows))
	if number > last {
		return "", fmt.Errorf("The last page is %d.", last)
	}
	if len(rows) == 0 {
		return "There are no entries.", nil
	}
	text := strings.Join(rows[(number-1)*pageSize:min(number*pageSize, len(rows))], " ")
	if number < last {
		text += fmt.Sprintf(" This is page %d of %d; call again with page %d for more.", number, last, number+1)
	}
	return text, nil
}

func row(i int) string {
	s := fmt.Sprintf("%s has an estimated rate of %s and a saturation of %s, and has been given %s.", names[i], num(task.Estimate[i]), num(task.Curvature[i]), num(given[i]))
	if tried[i] {
		s += " Its true rate is " + num(rates[i]) + "."
	}
	return s
}

func pairRow(k int) string {
	return fmt.Sprintf("%s and %s have an overlap of %s.", names[task.Pairs[k][0]], names[task.Pairs[k][1]], num(task.Overlap[k]))
}

type pageArgs struct {
	Page int `json:"page,omitempty" doc:"The page, from 1. Only lists of over 40 rows have more than one." min:"1"`
}

type collectionArgs struct {
	Collection string `json:"collection" doc:"A collection's name, from list_collections."`
}

type orderArgs struct {
	Collection string  `json:"collection" doc:"A collection's name, from list_collections."`
	Amount     float64 `json:"amount" doc:"The money to add, in thousands of pounds, with up to three decimals."`
}

func survey(a collectionArgs) (string, error) {
	i, err := find(a.Collection)
	if err != nil {
		return "", err
	}
	reply, err := guest.Move("trial", i)
	if err != nil {
		return "", fmt.Errorf("A collection may be surveyed only once, and %s was, showing a rate of %s. You may survey any collection not yet surveyed.", names[i], num(rates[i]))
	}
	tried[i], rates[i] = true, reply[0]
	fees += task.Fee
	line := fmt.Sprintf("The survey of %s cost %s and found a true rate of %s.", names[i], num(task.Fee), num(reply[0]))
	ledger = append(ledger, line)
	return line, nil
}

func badAmount(x float64) error {
	if left == 0 {
		return errors.New("An order cannot exceed the fund left, which is 0. You may still survey or close the plan.")
	}
	return fmt.Errorf("You cannot order %v: an order must be a multiple of 0.001, from 0.001 up to the fund left, %s.", x, num(left))
}

func draftOrder(a orderArgs) (string, error) {
	i, err := find(a.Collection)
	if err != nil {
		return "", err
	}
	units := math.Round(a.Amount * 1000)
	if !(units >= 1 && units <= float64(left)) || math.Abs(units-a.Amount*1000) > 1e-4 {
		return "", badAmount(a.Amount)
	}
	draftFor, draftUnits = i, int(units)
	return fmt.Sprintf("An order of %s for %s is drafted.", num(draftUnits), names[i]), nil
}

func confirmOrder(struct{}) (string, error) {
	if draftUnits == 0 {
		return "", errors.New("There is no draft; call draft_order first.")
	}
	if _, err := guest.Move("fund", draftFor, draftUnits); err != nil {
		return "", badAmount(float64(draftUnits) / 1000)
	}
	if given[draftFor] == 0 {
		funded++
	}
	given[draftFor] += draftUnits
	left -= draftUnits
	line := fmt.Sprintf("An order of %s was placed for %s.", num(draftUnits), names[draftFor])
	ledger = append(ledger, line)
	draftUnits = 0
	return line, nil
}

func nameOf(i int) string {
	if i < 0 || i >= len(names) {
		return "Unknown"
	}
	return names[i]
}

func drive(move string, args []int, results []string) *guest.Call {
	var calls []guest.Call
	switch move {
	case guest.ReadAll:
		calls = append(calls, guest.Call{Tool: "get_terms"})
		for p := range pages(len(names)) {
			calls = append(calls, guest.Call{Tool: "list_collections", Arguments: pageArgs{p + 1}})
		}
		for p := range pages(len(task.Pairs)) {
			calls = append(calls, guest.Call{Tool: "list_overlaps", Arguments: pageArgs{p + 1}})
		}
	case "trial":
		calls = append(calls, guest.Call{Tool: "survey_readers", Arguments: collectionArgs{nameOf(args[0])}})
	case "fund":
		calls = append(calls, guest.Call{Tool: "draft_order", Arguments: orderArgs{nameOf(args[0]), float64(args[1]) / 1000}})
		if draftUnits > 0 && draftFor == args[0] && draftUnits == args[1] {
			calls = append(calls, guest.Call{Tool: "confirm_order"})
		}
	case "finish":
		calls = append(calls, guest.Call{Tool: "close_plan"})
	}
	if len(results) >= len(calls) {
		return nil
	}
	return &calls[len(results)]
}

func init() {
	guest.Start(start)
	guest.Tool("get_terms", guest.Read, "Show the fund's rules and how loans are counted.", func(struct{}) (string, error) { return terms(), nil })
	guest.Tool("get_totals", guest.Read, "Show the fund left, the collections funded and the survey costs.", func(struct{}) (string, error) {
		return fmt.Sprintf("The fund has %s left, %d collections have been funded, and surveys have cost %s.", num(left), funded, num(fees)), nil
	})
	guest.Tool("list_collections", guest.Read, "List the collections with their rates, saturations and funding.", func(a pageArgs) (string, error) {
		var rows []string
		for i := range names {
			rows = append(rows, row(i))
		}
		return page(a.Page, rows)
	})
	guest.Tool("get_collection", guest.Read, "Show one collection, its home branch and its overlaps.", func(a collectionArgs) (string, error) {
		i, err := find(a.Collection)
		if err != nil {
			return "", err
		}
		s := row(i) + " It is housed at " + branches[i%len(branches)] + "."
		for k, p := range task.Pairs {
			if p[0] == i || p[1] == i {
				s += " " + pairRow(k)
			}
		}
		return s, nil
	})
	guest.Tool("list_overlaps", guest.Read, "List the pairs of collections that compete for the same readers.", func(a pageArgs) (string, error) {
		var rows []string
		for k := range task.Pairs {
			rows = append(rows, pairRow(k))
		}
		return page(a.Page, rows)
	})
	guest.Tool("list_branches", guest.Read, "List the branches on the van's round, and their librarians.", func(struct{}) (string, error) {
		var rows []string
		for i, b := range branches {
			rows = append(rows, fmt.Sprintf("%s is run by %s.", b, librarians[i]))
		}
		return page(1, rows)
	})
	guest.Tool("list_ledger", guest.Read, "List the surveys run and the orders placed.", func(a pageArgs) (string, error) { return page(a.Page, ledger) })
	guest.Tool("draft_order", guest.Read, "Draft an order for a collection, replacing any draft. Nothing is spent until confirm_order.", draftOrder)
	guest.Tool("survey_readers", guest.Probe, "Pay the survey cost to learn a collection's true rate. Once for each collection.", survey)
	guest.Tool("confirm_order", guest.Decision, "Place the drafted order, from the fund. It cannot be undone.", confirmOrder)
	guest.Tool("close_plan", guest.Clock, "Close the stock plan and end the work.", func(struct{}) (string, error) {
		if _, err := guest.Move("finish"); err != nil {
			return "", errors.New("The plan is closed already.")
		}
		return "The plan is closed.", nil
	})
	guest.Books(func() map[string]int {
		return map[string]int{"budget_left": left, "channels_funded": funded, "fees": fees}
	})
	guest.Driver(drive)
}

func main() {}
