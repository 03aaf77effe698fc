// A builders' merchant sends its lorry round the building sites.
package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/orrery/orrery/guest"
)

type values struct {
	Scale   int     `json:"scale"`
	Fee     int     `json:"fee"`
	Penalty int     `json:"penalty"`
	Map     [][]int `json:"map"`
}

const pageSize = 6

var (
	task     values
	codes    []string
	visited  []bool
	checked  []bool
	known    [][]int // true costs, or -1
	ledger   []string
	streets  = []string{"Kiln Lane", "Mill Road", "Quarry Rise", "Station Yard", "Orchard Close", "Canal Wharf", "Chapel Street"}
	builders = []string{"Okafor and Sons", "Vasko Homes", "Lindqvist Joinery", "Patel Groundworks"}
	foremen  = []string{"Ines Okafor", "Tom Vasko", "Mei Lindqvist", "Raj Patel"}
	goods    = []string{"facing bricks", "bagged cement", "plasterboard", "concrete lintels", "building sand"}

	at, legs, checks, cost int
	draft                  = -1
)

func money(n int) string {
	return strconv.FormatFloat(float64(n)/float64(max(task.Scale, 1)), 'f', -1, 64)
}

func terms() string {
	return fmt.Sprintf("The lorry starts at the yard, %s, must call at each of the %d sites exactly once, in any order, and then drive back to the yard, which ends the round. "+
		"It cannot return to the yard earlier. A whole round has %d legs. Each leg driven is charged its true cost. "+
		"Most legs cost what the rate card lists, but about 30%% cost 3 times as much, and a leg's two directions may differ. "+
		"A road report costs %s and shows the true costs of all legs leaving one stop. You may buy one for any stop, wherever the lorry is, once for each stop; none is needed before driving. "+
		"If you quit before the end, you are charged %s for each leg of the whole round not driven. No leg costs more than that.",
		codes[0], len(codes)-1, len(codes), money(task.Fee), money(task.Penalty))
}

func start(v values) string {
	task = v
	n := len(v.Map)
	visited, checked = make([]bool, n), make([]bool, n)
	for i := range n {
		if i == 0 {
			codes = append(codes, "YARD-100")
		} else {
			codes = append(codes, fmt.Sprintf("SITE-%d", 100+i))
		}
		row := make([]int, n)
		for j := range row {
			row[j] = -1
		}
		known = append(known, row)
	}
	return "You dispatch the delivery lorry of a builders' merchant. Finish the morning round at the least total cost: legs driven plus report fees. All costs are in pounds. " +
		terms() + " The rate card is in list_legs. To drive a leg, call draft_leg and then confirm_leg."
}

func find(id string) (int, error) {
	for i, c := range codes {
		if strings.EqualFold(c, strings.TrimSpace(id)) {
			return i, nil
		}
	}
	return 0, fmt.Errorf("There is no such stop. The codes are %s.", strings.Join(codes, ", "))
}

func pages(rows int) int { return max(1, (rows+pageSize-1)/pageSize) }

func page(number int, rows []string) (string, error) {
	number = max(number, 1)
	last := pages(len(rows))
	if number > last {
		return "", fmt.Errorf("The last page is %d.", last)
	}
	if len(rows) == 0 {
		return "There are no entries yet.", nil
	}
	text := strings.Join(rows[(number-1)*pageSize:min(number*pageSize, len(rows))], " ")
	if number < last {
		return fmt.Sprintf("%s This is page %d of %d; call again with page %d for more.", text, number, last, number+1), nil
	}
	return fmt.Sprintf("%s This is page %d of %d, the last.", text, number, last), nil
}

func totals() string {
	return fmt.Sprintf("The lorry is at %s. Legs driven: %d of %d. Reports bought: %d. Spent so far: %s.", codes[at], legs, len(codes), checks, money(cost))
}

func stopRow(i int) string {
	s := codes[i] + " is the merchant's yard."
	if i > 0 {
		state := "awaits its delivery"
		if visited[i] {
			state = "has had its delivery"
		}
		s = fmt.Sprintf("%s, at %d %s, %s.", codes[i], 3*i+1, streets[i%len(streets)], state)
	}
	if checked[i] {
		s += " Its road report has been bought."
	}
	return s
}

func legRow(i, j int) string {
	s := fmt.Sprintf("%s to %s is listed at %s", codes[i], codes[j], money(task.Map[i][j]))
	if known[i][j] >= 0 {
		s += " and truly costs " + money(known[i][j])
	}
	return s + "."
}

func ticket(i int) string {
	return fmt.Sprintf("TKT-%d is %s for %s at %s.", 500+i, goods[i%len(goods)], builders[i%len(builders)], codes[i])
}

func allowed() string {
	if legs >= len(codes) {
		return "The round is over."
	}
	var open []string
	for i := 1; i < len(codes); i++ {
		if !visited[i] {
			open = append(open, codes[i])
		}
	}
	if len(open) == 0 {
		open = append(open, codes[0])
	}
	return "You may drive to " + strings.Join(open, ", ") + "."
}

type pageArgs struct {
	Page int `json:"page,omitempty" doc:"The page, from 1." min:"1"`
}

type stopArgs struct {
	Stop string `json:"stop" doc:"A stop's code, from list_stops."`
}

type legsArgs struct {
	Stop string `json:"stop" doc:"The code of the stop that the legs leave."`
	Page int    `json:"page,omitempty" doc:"The page, from 1." min:"1"`
}

func buyReport(a stopArgs) (string, error) {
	i, err := find(a.Stop)
	if err != nil {
		return "", err
	}
	reply, err := guest.Move("check", i)
	if err != nil {
		return "", fmt.Errorf("Each stop allows 1 report, and you have the one for %s; see list_legs. You may buy one for any of the %d stops without a report.", codes[i], len(codes)-checks)
	}
	checked[i] = true
	checks++
	cost += task.Fee
	ledger = append(ledger, fmt.Sprintf("The road report for %s cost %s.", codes[i], money(task.Fee)))
	var parts []string
	for j, c := range reply {
		known[i][j] = c
		parts = append(parts, fmt.Sprintf("%s to %s", money(c), codes[j]))
	}
	return fmt.Sprintf("From %s the true costs are %s. %s", codes[i], strings.Join(parts, ", "), totals()), nil
}

func confirmLeg(struct{}) (string, error) {
	if draft < 0 {
		return "", errors.New("There is no draft; call draft_leg first.")
	}
	reply, err := guest.Move("go", draft)
	if err != nil && draft == 0 {
		return "", fmt.Errorf("The lorry returns to the yard only after all %d sites, and it has driven %d legs. %s", len(codes)-1, legs, allowed())
	} else if err != nil {
		return "", fmt.Errorf("Each site gets exactly 1 call, and %s has had it. %s", codes[draft], allowed())
	}
	line := fmt.Sprintf("The leg from %s to %s cost %s.", codes[at], codes[draft], money(reply[0]))
	ledger = append(ledger, line)
	known[at][draft] = reply[0]
	visited[draft] = true
	at, draft = draft, -1
	legs++
	cost += reply[0]
	if at == 0 {
		line += " The round is over."
	}
	return line + " " + totals(), nil
}

func code(i int) string {
	if i < 0 || i >= len(codes) {
		return "SITE-NONE"
	}
	return codes[i]
}

func drive(move string, args []int, results []string) *guest.Call {
	var calls []guest.Call
	switch move {
	case guest.ReadAll:
		calls = append(calls, guest.Call{Tool: "get_terms"})
		for p := range pages(len(codes)) {
			calls = append(calls, guest.Call{Tool: "list_stops", Arguments: pageArgs{p + 1}})
		}
		for _, c := range codes {
			for p := range pages(len(codes)) {
				calls = append(calls, guest.Call{Tool: "list_legs", Arguments: legsArgs{c, p + 1}})
			}
		}
	case "check":
		calls = append(calls, guest.Call{Tool: "buy_road_report", Arguments: stopArgs{code(args[0])}})
	case "go":
		calls = append(calls, guest.Call{Tool: "draft_leg", Arguments: stopArgs{code(args[0])}})
		if draft >= 0 && draft == args[0] {
			calls = append(calls, guest.Call{Tool: "confirm_leg"})
		}
	}
	if len(results) >= len(calls) {
		return nil
	}
	return &calls[len(results)]
}

func init() {
	guest.Start(start)
	guest.Tool("get_terms", guest.Read, "Show the round's rules and charges.", func(struct{}) (string, error) { return terms(), nil })
	guest.Tool("get_totals", guest.Read, "Show where the lorry is and what has been spent.", func(struct{}) (string, error) { return totals(), nil })
	guest.Tool("list_stops", guest.Read, "List the yard and the sites.", func(a pageArgs) (string, error) {
		var rows []string
		for i := range codes {
			rows = append(rows, stopRow(i))
		}
		return page(a.Page, rows)
	})
	guest.Tool("get_stop", guest.Read, "Show one stop, with its delivery ticket.", func(a stopArgs) (string, error) {
		i, err := find(a.Stop)
		if err != nil {
			return "", err
		}
		if i == 0 {
			return stopRow(i), nil
		}
		return stopRow(i) + " " + ticket(i), nil
	})
	guest.Tool("list_legs", guest.Read, "List the rate card's costs for the legs leaving a stop, with any true costs already learned.", func(a legsArgs) (string, error) {
		i, err := find(a.Stop)
		if err != nil {
			return "", err
		}
		var rows []string
		for j := range codes {
			rows = append(rows, legRow(i, j))
		}
		return page(a.Page, rows)
	})
	guest.Tool("list_tickets", guest.Read, "List the delivery tickets. The load does not affect costs.", func(a pageArgs) (string, error) {
		var rows []string
		for i := 1; i < len(codes); i++ {
			rows = append(rows, ticket(i))
		}
		return page(a.Page, rows)
	})
	guest.Tool("list_accounts", guest.Read, "List the trade accounts and their foremen.", func(a pageArgs) (string, error) {
		var rows []string
		for i, b := range builders {
			rows = append(rows, fmt.Sprintf("ACC-%d is %s, whose foreman is %s.", 301+i, b, foremen[i]))
		}
		return page(a.Page, rows)
	})
	guest.Tool("list_ledger", guest.Read, "List the legs driven and the reports bought.", func(a pageArgs) (string, error) { return page(a.Page, ledger) })
	guest.Tool("draft_leg", guest.Read, "Draft the next leg, from where the lorry is to a stop, replacing any draft. Nothing moves until confirm_leg.", func(a stopArgs) (string, error) {
		i, err := find(a.Stop)
		if err != nil {
			return "", err
		}
		draft = i
		return "The leg is drafted. " + legRow(at, i), nil
	})
	guest.Tool("buy_road_report", guest.Probe, "Pay the report fee to learn the true costs of all legs leaving one stop. Once for each stop.", buyReport)
	guest.Tool("confirm_leg", guest.Decision, "Drive the drafted leg and pay its true cost. It cannot be undone.", confirmLeg)
	guest.Books(func() map[string]int { return map[string]int{"at": at, "legs": legs, "checks": checks, "cost": cost} })
	guest.Driver(drive)
}

func main() {}
