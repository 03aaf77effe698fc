// A phone repair shop keeps replacement screens in stock.
package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/orrery/orrery/guest"
)

type values struct {
	Scale    int   `json:"scale"`
	Capacity int   `json:"capacity"`
	Fee      int   `json:"fee"`
	Shortage int   `json:"shortage"`
	Forecast []int `json:"forecast"`
	Setup    []int `json:"setup"`
	Unit     []int `json:"unit"`
	Holding  []int `json:"holding"`
}

type week struct {
	name    string
	demand  int // -1 while unknown
	ordered int
}

const pageSize = 6

var (
	task   values
	weeks  []week
	techs  = [][]string{{"Priya Nair", "screens"}, {"Owen Falk", "batteries"}, {"Lucia Mora", "charging ports"}}
	ledger [][]string

	now, stock, cost, lost, draft int
)

func money(n int) string {
	return strconv.FormatFloat(float64(n)/float64(task.Scale), 'f', -1, 64)
}

func start(v values) string {
	task = v
	for i := range v.Forecast {
		weeks = append(weeks, week{fmt.Sprintf("Week %d", i+1), -1, 0})
	}
	return fmt.Sprintf("You buy replacement screens for a phone repair shop over %d weeks, starting in Week 1 with none in stock. "+
		"Keep the total cost as low as you can. Money is in dollars and quantities are whole screens. "+
		"A week's true demand may be up to 60%% above or below its forecast. A booking check shows the true demand of this week or a later one, once for each week, and costs %s. "+
		"You may place one order a week, by drafting and confirming it. It costs that week's delivery charge plus its screen price times the quantity, paid at once, and arrives at once. "+
		"An order is at least 1 screen, and stock plus the order may not pass the cabinet's %d screens. "+
		"Closing a week shows its true demand and takes it from stock. Each screen left then costs that week's storage rate; each screen missing costs %s, and that repair is lost for good. "+
		"The job ends when you close the last week, and screens left are worth nothing. If you stop early, you are charged as if every remaining week were closed with no further order. "+
		"list_weeks has the forecasts and rates.", len(weeks), money(v.Fee), v.Capacity, money(v.Shortage))
}

func find(name string) (int, error) {
	for i, w := range weeks {
		if strings.EqualFold(w.name, strings.TrimSpace(name)) {
			return i, nil
		}
	}
	return 0, fmt.Errorf("there is no such week; the names run from %s to %s", weeks[0].name, weeks[len(weeks)-1].name)
}

type pageArgs struct {
	Page int `json:"page,omitempty" doc:"The page, from 1." min:"1"`
}

type weekArgs struct {
	Week string `json:"week" doc:"A week's name, from list_weeks."`
}

type orderArgs struct {
	Screens int `json:"screens" doc:"How many screens to order." min:"1"`
}

func pages(n int) int { return max(1, (n+pageSize-1)/pageSize) }

func table(a pageArgs, header []string, rows [][]string) (string, error) {
	p, last := max(a.Page, 1), pages(len(rows))
	if p > last {
		return "", fmt.Errorf("the last page is %d", last)
	}
	out := strings.Join(header, " | ") + "\n"
	for _, r := range rows[(p-1)*pageSize : min(p*pageSize, len(rows))] {
		out += strings.Join(r, " | ") + "\n"
	}
	out += fmt.Sprintf("Page %d of %d.", p, last)
	if p < last {
		out += fmt.Sprintf(" Call again with page %d for more.", p+1)
	}
	return out, nil
}

var weekHeader = []string{"Week", "Forecast", "True demand", "Delivery charge", "Screen price", "Storage rate", "Ordered", "Lead technician"}

func weekRow(i int) []string {
	d := "unknown"
	if weeks[i].demand >= 0 {
		d = strconv.Itoa(weeks[i].demand)
	}
	return []string{weeks[i].name, strconv.Itoa(task.Forecast[i]), d, money(task.Setup[i]), money(task.Unit[i]), money(task.Holding[i]), strconv.Itoa(weeks[i].ordered), techs[i%len(techs)][0]}
}

func charge(item string, amount int) {
	cost += amount
	ledger = append(ledger, []string{weeks[min(now, len(weeks)-1)].name, item, money(amount)})
}

var errOver = errors.New("the last week is closed, so nothing more can be done")

func check(a weekArgs) (string, error) {
	i, err := find(a.Week)
	if err != nil {
		return "", err
	}
	r, err := guest.Move("survey", i)
	if err != nil {
		if now >= len(weeks) {
			return "", errOver
		}
		why := "has been checked already"
		if i < now {
			why = "is closed"
		}
		return "", fmt.Errorf("%s %s; you may check any unchecked week from %s on", weeks[i].name, why, weeks[now].name)
	}
	weeks[i].demand = r[0]
	charge("booking check for "+weeks[i].name, task.Fee)
	return fmt.Sprintf("Week: %s\nTrue demand: %d\nFee: %s", weeks[i].name, r[0], money(task.Fee)), nil
}

func confirm(struct{}) (string, error) {
	if now >= len(weeks) {
		return "", errOver
	}
	if draft == 0 {
		return "", errors.New("there is no draft; call draft_order first")
	}
	if _, err := guest.Move("order", draft); err != nil {
		if weeks[now].ordered > 0 {
			return "", fmt.Errorf("only one order is allowed a week, and %s has one of %d screens; you may order again in a later week", weeks[now].name, weeks[now].ordered)
		}
		return "", fmt.Errorf("%d screens will not fit: the cabinet holds %d and has %d, so there is room for %d", draft, task.Capacity, stock, task.Capacity-stock)
	}
	q := draft
	c := task.Setup[now] + task.Unit[now]*q
	stock, draft = stock+q, 0
	weeks[now].ordered = q
	charge(fmt.Sprintf("order of %d screens", q), c)
	return fmt.Sprintf("Screens delivered: %d\nOrder cost: %s", q, money(c)), nil
}

func closeWeek(struct{}) (string, error) {
	r, err := guest.Move("next")
	if err != nil {
		return "", errOver
	}
	d := r[0]
	weeks[now].demand = d
	missing := max(0, d-stock)
	stock = max(0, stock-d)
	lost += missing
	h, s := stock*task.Holding[now], missing*task.Shortage
	if h != 0 {
		charge("storage", h)
	}
	if s != 0 {
		charge("lost repairs", s)
	}
	out := fmt.Sprintf("Closed: %s\nTrue demand: %d\nRepairs lost: %d\nStorage charge: %s\nLost repair charge: %s", weeks[now].name, d, missing, money(h), money(s))
	now, draft = now+1, 0
	return out, nil
}

func drive(move string, args []int, results []string) *guest.Call {
	var calls []guest.Call
	switch move {
	case guest.ReadAll:
		calls = append(calls, guest.Call{Tool: "get_terms"}, guest.Call{Tool: "get_totals"})
		for p := range pages(len(weeks)) {
			calls = append(calls, guest.Call{Tool: "list_weeks", Arguments: pageArgs{p + 1}})
		}
	case "survey":
		if args[0] >= 0 && args[0] < len(weeks) {
			calls = append(calls, guest.Call{Tool: "check_bookings", Arguments: weekArgs{weeks[args[0]].name}})
		}
	case "order":
		calls = append(calls, guest.Call{Tool: "draft_order", Arguments: orderArgs{args[0]}})
		if draft != 0 && draft == args[0] {
			calls = append(calls, guest.Call{Tool: "confirm_order"})
		}
	case "next":
		calls = append(calls, guest.Call{Tool: "close_week"})
	}
	if len(results) >= len(calls) {
		return nil
	}
	return &calls[len(results)]
}

func init() {
	guest.Start(start)
	guest.Tool("get_terms", guest.Read, "Show the shop's fixed terms.", func(struct{}) (string, error) {
		return fmt.Sprintf("Weeks: %d\nCabinet capacity: %d\nBooking check fee: %s\nCost of a lost repair: %s", len(weeks), task.Capacity, money(task.Fee), money(task.Shortage)), nil
	})
	guest.Tool("get_totals", guest.Read, "Show the current week, the stock, the cost so far and any draft.", func(struct{}) (string, error) {
		cur := "none, all are closed"
		if now < len(weeks) {
			cur = weeks[now].name
		}
		return fmt.Sprintf("Current week: %s\nScreens in stock: %d\nTotal cost: %s\nRepairs lost: %d\nScreens in draft: %d", cur, stock, money(cost), lost, draft), nil
	})
	guest.Tool("list_weeks", guest.Read, "List the weeks in order, with forecasts and rates.", func(a pageArgs) (string, error) {
		var rows [][]string
		for i := range weeks {
			rows = append(rows, weekRow(i))
		}
		return table(a, weekHeader, rows)
	})
	guest.Tool("get_week", guest.Read, "Show one week.", func(a weekArgs) (string, error) {
		i, err := find(a.Week)
		if err != nil {
			return "", err
		}
		out := ""
		for j, v := range weekRow(i) {
			out += weekHeader[j] + ": " + v + "\n"
		}
		return out, nil
	})
	guest.Tool("list_technicians", guest.Read, "List the technicians and their specialities.", func(a pageArgs) (string, error) {
		return table(a, []string{"Technician", "Speciality"}, techs)
	})
	guest.Tool("list_ledger", guest.Read, "List the charges so far.", func(a pageArgs) (string, error) {
		return table(a, []string{"Week", "Item", "Amount"}, ledger)
	})
	guest.Tool("draft_order", guest.Read, "Draft this week's order, replacing any draft. Nothing is bought until confirm_order.", func(a orderArgs) (string, error) {
		draft = a.Screens
		return fmt.Sprintf("Screens in draft: %d", draft), nil
	})
	guest.Tool("check_bookings", guest.Probe, "Pay the fee to learn the true demand of this week or a later one.", check)
	guest.Tool("confirm_order", guest.Decision, "Place the drafted order. It is paid for and delivered at once.", confirm)
	guest.Tool("close_week", guest.Clock, "Close the week: meet its demand, pay for storage or lost repairs, and drop any draft. Closing the last week ends the job.", closeWeek)
	guest.Books(func() map[string]int {
		return map[string]int{"period": now, "stock": stock, "cost": cost, "lost": lost}
	})
	guest.Driver(drive)
}

func main() {}
