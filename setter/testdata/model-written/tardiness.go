// A supplier packs primary schools' orders at a single bench.
package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/orrery/orrery/guest"
)

type values struct {
	Estimate []int `json:"estimate"`
	Weight   []int `json:"weight"`
	Due      []int `json:"due"`
	Timings  int   `json:"timings"`
}

type order struct {
	school                   string
	goods                    int
	checked, packed          bool
	duration, finish, charge int
}

type product struct{ title, shelf string }

const pageSize = 6

var (
	task     values
	orders   []order
	packed   []int
	checks   []int
	places   = []string{"Ashgrove", "Beechwood", "Cedar Hill", "Dovecote", "Elmfield", "Fernbank", "Glenside", "Hazelmere", "Ivy Lane", "Juniper", "Kingsmead", "Larkrise"}
	heads    = []string{"Mrs Adeyemi", "Mr Novak", "Ms Chen", "Mr Doyle", "Mrs Rahman", "Ms Ortega", "Mr Lund"}
	products = []product{{"exercise books", "paper store"}, {"pencils", "small goods rack"}, {"poster paints", "art cupboard"}, {"reading books", "book room"}}

	clock, cost int
	draft       = -1
)

func start(v values) string {
	task = v
	for i := range v.Estimate {
		s := places[i%len(places)] + " Primary"
		if i >= len(places) {
			s += fmt.Sprintf(" Annex %d", i/len(places))
		}
		orders = append(orders, order{school: s, goods: i % len(products)})
	}
	return fmt.Sprintf("You run the only packing bench of a school supplier. %d primary schools each have one order waiting, known by the school's name. "+
		"The bench packs one order at a time, without interruption, in the sequence that you choose. Keep the total of late charges as low as you can. "+
		"The clock starts at 0 minutes. An order starts at the clock and finishes its true packing time later, and the clock moves to that finish. "+
		"If it finishes after its due time, it is charged its late rate times the minutes by which it is late; at or before its due time it is charged nothing. Nothing is rounded. "+
		"list_orders gives each order's estimate, due time and late rate. A true packing time may be up to 80%% shorter or longer than its estimate, unless you are told that the estimates are the true values. "+
		"It is revealed when the order is packed, or beforehand by check_order. A check is free and takes no time, but you have only %s in all; you may use one at any point, on a waiting order not yet checked. "+
		"To pack an order, call draft_packing and then confirm_packing. The work ends when every order is packed. "+
		"If you quit before that, each waiting order is charged as if it finished at the latest due time of all the orders plus twice the sum of the true packing times of all the orders.",
		len(orders), count(v.Timings, "check"))
}

func count(n int, unit string) string {
	if n != 1 {
		unit += "s"
	}
	return fmt.Sprintf("%d %s", n, unit)
}

func mins(n int) string { return count(n, "minute") }

func find(s string) (int, error) {
	all := []string{}
	for i, o := range orders {
		if strings.EqualFold(o.school, strings.TrimSpace(s)) {
			return i, nil
		}
		all = append(all, o.school)
	}
	return 0, errors.New("unknown school; the schools are " + strings.Join(all, ", "))
}

type pageArgs struct {
	Page int `json:"page,omitempty" doc:"The page, from 1." min:"1"`
}

type schoolArgs struct {
	School string `json:"school" doc:"The name of the school whose order it is, from list_orders."`
}

func pages(n int) int { return max(1, (n+pageSize-1)/pageSize) }

func table(a pageArgs, header string, n int, row func(int) string) (string, error) {
	p := max(a.Page, 1)
	if p > pages(n) {
		return "", fmt.Errorf("the last page is %d", pages(n))
	}
	lines := []string{header}
	for i := (p - 1) * pageSize; i < min(p*pageSize, n); i++ {
		lines = append(lines, row(i))
	}
	foot := fmt.Sprintf("Page %d of %d.", p, pages(n))
	if p < pages(n) {
		foot += fmt.Sprintf(" For more, call again with page %d.", p+1)
	}
	return strings.Join(append(lines, foot), "\n"), nil
}

func known(i int) string {
	if orders[i].checked || orders[i].packed {
		return mins(orders[i].duration)
	}
	return "unknown"
}

func status(i int) string {
	if orders[i].packed {
		return "packed"
	}
	return "waiting"
}

func totals() string {
	return fmt.Sprintf("Clock: %s\nLate charges so far: $%d\nWaiting: %s\nChecks left: %s",
		mins(clock), cost, count(len(orders)-len(packed), "order"), count(task.Timings-len(checks), "check"))
}

func checkOrder(a schoolArgs) (string, error) {
	i, err := find(a.School)
	if err != nil {
		return "", err
	}
	reply, err := guest.Move("time", i)
	if err != nil {
		switch {
		case orders[i].packed:
			return "", errors.New("that order is packed already")
		case orders[i].checked:
			return "", errors.New("that order is checked already")
		}
		return "", errors.New("no checks are left")
	}
	orders[i].checked, orders[i].duration = true, reply[0]
	checks = append(checks, i)
	return fmt.Sprintf("Checked: %s\nTrue packing time: %s\n%s", orders[i].school, mins(reply[0]), totals()), nil
}

func draftPacking(a schoolArgs) (string, error) {
	i, err := find(a.School)
	if err != nil {
		return "", err
	}
	if orders[i].packed {
		return "", errors.New("that order is packed already")
	}
	draft = i
	return "Drafted: " + orders[i].school + "\nStatus: not packed until confirm_packing", nil
}

func confirmPacking(struct{}) (string, error) {
	if draft < 0 {
		return "", errors.New("there is no draft; call draft_packing first")
	}
	i := draft
	reply, err := guest.Move("run", i)
	if err != nil {
		return "", errors.New("that order is not waiting")
	}
	clock += reply[0]
	late := max(0, clock-task.Due[i])
	o := &orders[i]
	o.packed, o.duration, o.finish, o.charge = true, reply[0], clock, late*task.Weight[i]
	cost += o.charge
	packed = append(packed, i)
	draft = -1
	return fmt.Sprintf("Packed: %s\nTrue packing time: %s\nLate by: %s\nLate charge: $%d\n%s", o.school, mins(o.duration), mins(late), o.charge, totals()), nil
}

func drive(move string, args []int, results []string) *guest.Call {
	var calls []guest.Call
	school, valid := "No Such School", false
	if len(args) > 0 && args[0] >= 0 && args[0] < len(orders) {
		school, valid = orders[args[0]].school, true
	}
	switch move {
	case guest.ReadAll:
		calls = append(calls, guest.Call{Tool: "get_totals"})
		for p := range pages(len(orders)) {
			calls = append(calls, guest.Call{Tool: "list_orders", Arguments: pageArgs{p + 1}})
		}
	case "time":
		calls = append(calls, guest.Call{Tool: "check_order", Arguments: schoolArgs{school}})
	case "run":
		calls = append(calls, guest.Call{Tool: "draft_packing", Arguments: schoolArgs{school}})
		if valid && draft == args[0] {
			calls = append(calls, guest.Call{Tool: "confirm_packing"})
		}
	}
	if len(results) >= len(calls) {
		return nil
	}
	return &calls[len(results)]
}

func init() {
	guest.Start(start)
	guest.Tool("list_orders", guest.Read, "List the schools' orders, with estimates, due times and late rates.", func(a pageArgs) (string, error) {
		return table(a, "school | estimate | due at | late rate | true packing time | status", len(orders), func(i int) string {
			return fmt.Sprintf("%s | %s | %s | $%d a minute | %s | %s", orders[i].school, mins(task.Estimate[i]), mins(task.Due[i]), task.Weight[i], known(i), status(i))
		})
	})
	guest.Tool("get_order", guest.Read, "Show one school's order.", func(a schoolArgs) (string, error) {
		i, err := find(a.School)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("School: %s\nGoods: %s\nEstimate: %s\nDue at: %s\nLate rate: $%d a minute\nTrue packing time: %s\nStatus: %s",
			orders[i].school, products[orders[i].goods].title, mins(task.Estimate[i]), mins(task.Due[i]), task.Weight[i], known(i), status(i)), nil
	})
	guest.Tool("list_schools", guest.Read, "List the schools, their contacts and what they ordered.", func(a pageArgs) (string, error) {
		return table(a, "school | contact | goods", len(orders), func(i int) string {
			return orders[i].school + " | " + heads[i%len(heads)] + " | " + products[orders[i].goods].title
		})
	})
	guest.Tool("list_products", guest.Read, "List the goods and where they are kept.", func(a pageArgs) (string, error) {
		return table(a, "goods | kept in", len(products), func(i int) string { return products[i].title + " | " + products[i].shelf })
	})
	guest.Tool("list_checks", guest.Read, "List the checks made so far.", func(a pageArgs) (string, error) {
		return table(a, "school | true packing time", len(checks), func(n int) string { return orders[checks[n]].school + " | " + known(checks[n]) })
	})
	guest.Tool("list_packed", guest.Read, "List the orders packed so far, with their charges.", func(a pageArgs) (string, error) {
		return table(a, "school | packing time | finished at | late charge", len(packed), func(n int) string {
			o := orders[packed[n]]
			return fmt.Sprintf("%s | %s | %s | $%d", o.school, mins(o.duration), mins(o.finish), o.charge)
		})
	})
	guest.Tool("get_totals", guest.Read, "Show the clock, the charges, the orders waiting and the checks left.", func(struct{}) (string, error) {
		return totals(), nil
	})
	guest.Tool("get_draft", guest.Read, "Show the order drafted for packing, if any.", func(struct{}) (string, error) {
		if draft < 0 {
			return "Drafted: none", nil
		}
		return "Drafted: " + orders[draft].school, nil
	})
	guest.Tool("draft_packing", guest.Read, "Draft a waiting order as the next to pack, replacing any draft. Nothing happens until confirm_packing.", draftPacking)
	guest.Tool("check_order", guest.Probe, "Use one check to learn a waiting order's true packing time. It is free and takes no time.", checkOrder)
	guest.Tool("confirm_packing", guest.Decision, "Pack the drafted order, advancing the clock and adding any late charge. It cannot be undone.", confirmPacking)
	guest.Books(func() map[string]int {
		return map[string]int{"clock": clock, "cost": cost, "jobs_left": len(orders) - len(packed), "timings_left": task.Timings - len(checks)}
	})
	guest.Driver(drive)
}

func main() {}
