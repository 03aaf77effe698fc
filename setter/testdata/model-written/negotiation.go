// A fuel yard buys loads of firewood before a cold week.
package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/orrery/orrery/guest"
)

type values struct {
	Lots         int   `json:"lots"`
	Rounds       int   `json:"rounds"`
	Fee          int   `json:"fee"`
	Penalty      int   `json:"penalty"`
	Tick         int   `json:"tick"`
	List         []int `json:"list"`
	Drift        []int `json:"drift"`
	FloorLow     []int `json:"floor_low"`
	FloorHigh    []int `json:"floor_high"`
	PatienceLow  []int `json:"patience_low"`
	PatienceHigh []int `json:"patience_high"`
}

type seller struct {
	id                string
	asked, sold, gone bool
	floor, patience   int
}

const pageSize = 6

var (
	task    values
	sellers []seller
	woods   = []string{"Ashcombe Wood", "Birch Hollow", "Cold Harbour Copse"}
	species = []string{"ash", "birch", "oak"}
	diary   []string

	day, bought, paid, fees int
	draftSeller, draftPrice int // a price of 0 means no draft
)

func start(v values) string {
	task = v
	for i := range v.List {
		sellers = append(sellers, seller{id: fmt.Sprintf("SUP-%d", 101+i)})
	}
	return fmt.Sprintf("You buy for a wood fuel yard, which needs %d like loads of firewood within %d days, counted from day 1. Money is in whole dollars. "+
		"Minimise the prices paid, plus enquiry fees, plus a penalty of %d for each load missing at the end. Each supplier has one load. "+
		"Each day you either send one offer (draft it, then confirm it) or wait, which is free; either ends the day. An offer runs from 1 to the supplier's list price. "+
		"Each supplier has a hidden floor, drawn evenly from its listed range. Its limit on day d is the lesser of its list price and floor + daily concession x (%d - d), so it reaches its floor on the last day. Nothing you do changes a limit. "+
		"An offer of at least the limit is accepted, and you pay what you offered. A lower one is refused, costing only the day, and the supplier names a counter-offer: that day's limit rounded up to a multiple of %d, or its list price if that is less. A counter-offer is information only and is not held. "+
		"Each supplier also has a hidden last day, drawn evenly from its listed range. It is there up to and including that day, then leaves unannounced; an offer to one who has left wastes the day. "+
		"An enquiry costs %d, takes no time, and shows a supplier's floor and last day; you may make one for each supplier that has not sold its load. "+
		"The job ends as soon as you have all the loads or the days have passed. Stopping early is charged the same penalty for each missing load.",
		v.Lots, v.Rounds, v.Penalty, v.Rounds, v.Tick, v.Fee)
}

func find(id string) (int, error) {
	for i, s := range sellers {
		if strings.EqualFold(s.id, strings.TrimSpace(id)) {
			return i, nil
		}
	}
	return 0, fmt.Errorf("There is no such supplier; the codes run from %s to %s.", sellers[0].id, sellers[len(sellers)-1].id)
}

type pageArgs struct {
	Page int `json:"page,omitempty" doc:"The page, from 1." min:"1"`
}

type sellerArgs struct {
	Supplier string `json:"supplier" doc:"A supplier's code, from list_suppliers."`
}

type offerArgs struct {
	Supplier string `json:"supplier" doc:"A supplier's code, from list_suppliers."`
	Price    int    `json:"price" doc:"The price offered, at most the list price." min:"1"`
}

func pages(n int) int { return max(1, (n+pageSize-1)/pageSize) }

func page(a pageArgs, n int, row func(int) string) (string, error) {
	p, last := max(a.Page, 1), pages(n)
	if p > last {
		return "", fmt.Errorf("The last page is %d.", last)
	}
	if n == 0 {
		return "There is nothing here yet.", nil
	}
	out := ""
	for i := (p - 1) * pageSize; i < min(p*pageSize, n); i++ {
		out += row(i) + "\n"
	}
	out += fmt.Sprintf("This is page %d of %d.", p, last)
	if p < last {
		out += fmt.Sprintf(" Ask for page %d to see more.", p+1)
	}
	return out, nil
}

func row(i int) string {
	s := sellers[i]
	out := fmt.Sprintf("%s, of %s, lists its load at %d and concedes %d a day. Its floor is from %d to %d, and its last day is from %d to %d.",
		s.id, woods[i%len(woods)], task.List[i], task.Drift[i], task.FloorLow[i], task.FloorHigh[i], task.PatienceLow[i], task.PatienceHigh[i])
	if s.asked {
		out += fmt.Sprintf(" Your enquiry found a floor of %d and a last day of %d.", s.floor, s.patience)
	}
	if s.sold {
		out += " You have bought its load."
	}
	if s.gone {
		out += " It has left."
	}
	return out
}

func note(s string) string {
	diary = append(diary, fmt.Sprintf("On day %d: %s", day+1, s))
	return s
}

func over() bool { return day >= task.Rounds || bought >= task.Lots }

var (
	errOver = errors.New("Buying is over.")
	errSold = errors.New("That load is already sold.")
)

func enquire(a sellerArgs) (string, error) {
	i, err := find(a.Supplier)
	if err != nil {
		return "", err
	}
	r, err := guest.Move("enquire", i)
	if err != nil {
		if over() {
			return "", errOver
		} else if sellers[i].sold {
			return "", errSold
		}
		return "", errors.New("You have already enquired there.")
	}
	s := &sellers[i]
	s.asked, s.floor, s.patience = true, r[0], r[1]
	fees += task.Fee
	return note(fmt.Sprintf("%s has a floor of %d, and its last day is day %d. The enquiry cost %d.", s.id, r[0], r[1], task.Fee)), nil
}

func confirm(struct{}) (string, error) {
	if draftPrice == 0 {
		return "", errors.New("There is no draft; call draft_offer first.")
	}
	s := &sellers[draftSeller]
	r, err := guest.Move("offer", draftSeller, draftPrice)
	if err != nil {
		if over() {
			return "", errOver
		} else if s.sold {
			return "", errSold
		}
		return "", errors.New("That is above the list price.")
	}
	var out string
	switch r[0] {
	case 0:
		out = fmt.Sprintf("%s refused your offer of %d and countered with %d.", s.id, draftPrice, r[1])
	case 1:
		s.sold = true
		bought++
		paid += draftPrice
		out = fmt.Sprintf("%s accepted your offer of %d.", s.id, draftPrice)
	default:
		s.gone = true
		out = fmt.Sprintf("%s has left, so your offer went unanswered.", s.id)
	}
	note(out)
	day, draftPrice = day+1, 0
	return out + " The day is over.", nil
}

func wait(struct{}) (string, error) {
	if _, err := guest.Move("wait"); err != nil {
		return "", errOver
	}
	out := note("You let the day pass with no offer.")
	day, draftPrice = day+1, 0
	return out, nil
}

func drive(move string, args []int, results []string) *guest.Call {
	var calls []guest.Call
	if len(args) > 0 && (args[0] < 0 || args[0] >= len(sellers)) {
		return nil
	}
	switch move {
	case guest.ReadAll:
		calls = append(calls, guest.Call{Tool: "get_terms"}, guest.Call{Tool: "get_totals"})
		for p := range pages(len(sellers)) {
			calls = append(calls, guest.Call{Tool: "list_suppliers", Arguments: pageArgs{p + 1}})
		}
	case "enquire":
		calls = append(calls, guest.Call{Tool: "make_enquiry", Arguments: sellerArgs{sellers[args[0]].id}})
	case "offer":
		calls = append(calls, guest.Call{Tool: "draft_offer", Arguments: offerArgs{sellers[args[0]].id, args[1]}})
		if draftPrice != 0 && draftSeller == args[0] && draftPrice == args[1] {
			calls = append(calls, guest.Call{Tool: "confirm_offer"})
		}
	case "wait":
		calls = append(calls, guest.Call{Tool: "wait_a_day"})
	}
	if len(results) >= len(calls) {
		return nil
	}
	return &calls[len(results)]
}

func init() {
	guest.Start(start)
	guest.Tool("get_terms", guest.Read, "Show the yard's fixed terms.", func(struct{}) (string, error) {
		return fmt.Sprintf("The yard needs %d loads in %d days. An enquiry costs %d, and a missing load %d. Counter-offers are rounded up to a multiple of %d.", task.Lots, task.Rounds, task.Fee, task.Penalty, task.Tick), nil
	})
	guest.Tool("get_totals", guest.Read, "Show the days passed, the loads bought and the money spent.", func(struct{}) (string, error) {
		return fmt.Sprintf("%d of %d days have passed. You have bought %d of %d loads for %d, and paid %d in fees.", day, task.Rounds, bought, task.Lots, paid, fees), nil
	})
	guest.Tool("list_suppliers", guest.Read, "List the suppliers, with their prices and ranges.", func(a pageArgs) (string, error) {
		return page(a, len(sellers), row)
	})
	guest.Tool("get_supplier", guest.Read, "Show one supplier.", func(a sellerArgs) (string, error) {
		i, err := find(a.Supplier)
		if err != nil {
			return "", err
		}
		return row(i), nil
	})
	guest.Tool("list_woodlands", guest.Read, "List the woodlands that the suppliers work.", func(a pageArgs) (string, error) {
		return page(a, len(woods), func(i int) string { return woods[i] + " is mostly " + species[i] + "." })
	})
	guest.Tool("list_diary", guest.Read, "List your enquiries, offers and waits.", func(a pageArgs) (string, error) {
		return page(a, len(diary), func(i int) string { return diary[i] })
	})
	guest.Tool("draft_offer", guest.Read, "Draft an offer, replacing any draft. Nothing is sent until confirm_offer.", func(a offerArgs) (string, error) {
		i, err := find(a.Supplier)
		if err != nil {
			return "", err
		}
		draftSeller, draftPrice = i, a.Price
		return fmt.Sprintf("An offer of %d to %s is drafted.", a.Price, sellers[i].id), nil
	})
	guest.Tool("make_enquiry", guest.Probe, "Pay the fee to learn a supplier's floor and last day. It takes no time.", enquire)
	guest.Tool("confirm_offer", guest.Decision, "Send the drafted offer. It ends the day, whatever the answer.", confirm)
	guest.Tool("wait_a_day", guest.Clock, "End the day with no offer, dropping any draft.", wait)
	guest.Books(func() map[string]int {
		return map[string]int{"round": day, "bought": bought, "paid": paid, "fees": fees}
	})
	guest.Driver(drive)
}

func main() {}
