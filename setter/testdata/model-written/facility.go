// A machine shop sets up machines and cuts parts on them.
package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/orrery/orrery/guest"
)

type values struct {
	Scale    int     `json:"scale"`
	Surveys  int     `json:"surveys"`
	Penalty  int     `json:"penalty"`
	Opening  []int   `json:"opening"`
	Estimate [][]int `json:"estimate"`
}

const pageSize = 40

var (
	task            values
	machines, parts []string
	actual          [][]int
	isOpen          []bool
	cutOn           []int
	ledger          []string

	trials, opened, served, cost int

	setupDraft, cutPart, cutMachine = -1, -1, -1
)

func money(n int) string {
	return "$" + strconv.FormatFloat(float64(n)/float64(task.Scale), 'f', -1, 64)
}

func names(n int, first, second []string) []string {
	var out []string
	for i := range n {
		s := first[i%len(first)] + " " + second[i%len(second)]
		if k := i / (len(first) * len(second)); k > 0 {
			s += fmt.Sprintf(" Mark %d", k+1)
		}
		out = append(out, s)
	}
	return out
}

func start(v values) string {
	task, trials = v, v.Surveys
	machines = names(len(v.Opening), []string{"Alder", "Birch", "Cedar", "Dover", "Elgin", "Foley", "Garth", "Hale", "Irwin"}, []string{"Lathe", "Mill"})
	parts = names(len(v.Estimate[0]), []string{"Pump", "Winch", "Crane", "Mixer", "Press", "Hoist", "Turbine"}, []string{"Shaft", "Gear", "Flange", "Bushing"})
	actual = make([][]int, len(machines))
	isOpen = make([]bool, len(machines))
	for range parts {
		cutOn = append(cutOn, -1)
	}
	return fmt.Sprintf("You plan work in a machine shop with %d machines and %d parts to cut. Get every part cut at the least total cost: the setup costs of the machines you set up, plus each part's true cutting cost on the machine you give it to. "+
		"You may set up any number of machines, each once and for good. A part is cut once, on a machine that is set up; a machine can cut any number of parts. You may act in any order. "+
		"A machine's true cutting costs may be up to 60%% above or below its estimates, all by about the same percentage. They are shown by a trial cut, and when it is set up; no trial is needed first. "+
		"Trials are free, but you have only %d, and cannot try a machine already tried or set up. Setups and cuts are drafted and then confirmed. "+
		"The work ends as soon as every part is cut. Stopping earlier is charged %s for each uncut part, never less than cutting it would cost.",
		len(machines), len(parts), v.Surveys, money(v.Penalty))
}

func find(s, what string, list []string) (int, error) {
	for i, n := range list {
		if strings.EqualFold(n, strings.TrimSpace(s)) {
			return i, nil
		}
	}
	return 0, fmt.Errorf("there is no such %s; use a name from list_%ss, such as %s", what, what, list[0])
}

func at(list []string, i int) string {
	if i < 0 || i >= len(list) {
		return "Unknown"
	}
	return list[i]
}

func totals() string {
	return fmt.Sprintf("Trials left: %d trials\nSet up: %d machines\nCut: %d of %d parts\nSpent: %s", trials, opened, served, len(parts), money(cost))
}

type pageArgs struct {
	Page int `json:"page,omitempty" doc:"The page, from 1; only lists of over 40 rows have more than one." min:"1"`
}
type machineArgs struct {
	Machine string `json:"machine" doc:"A machine's name, from list_machines."`
}
type sheetArgs struct {
	Machine string `json:"machine" doc:"A machine's name, from list_machines."`
	Page    int    `json:"page,omitempty" doc:"The page, from 1." min:"1"`
}
type cutArgs struct {
	Part    string `json:"part" doc:"A part's name, from list_parts."`
	Machine string `json:"machine" doc:"A machine's name, from list_machines."`
}

func pages(n int) int { return max(1, (n+pageSize-1)/pageSize) }

func table(p, n int, header string, f func(int) string) (string, error) {
	p = max(p, 1)
	if p > pages(n) {
		return "", fmt.Errorf("the last page is %d", pages(n))
	}
	out := []string{header}
	for i := (p - 1) * pageSize; i < min(n, p*pageSize); i++ {
		out = append(out, f(i))
	}
	if pages(n) > 1 {
		out = append(out, fmt.Sprintf("Page: %d of %d", p, pages(n)))
	}
	return strings.Join(out, "\n"), nil
}

func revealed(m int) string {
	s := "Part | True cutting cost\n"
	for c, p := range parts {
		s += p + " | " + money(actual[m][c]) + "\n"
	}
	return s
}

func those(list []string, ok func(int) bool) string {
	var out []string
	for i, n := range list {
		if ok(i) {
			out = append(out, n)
		}
	}
	if len(out) == 0 {
		return "none"
	}
	return strings.Join(out, ", ")
}

func trial(a machineArgs) (string, error) {
	m, err := find(a.Machine, "machine", machines)
	if err != nil {
		return "", err
	}
	r, err := guest.Move("survey", m)
	if err != nil {
		if trials == 0 {
			return "", fmt.Errorf("all %d trials are used; you may still set up machines and cut parts", task.Surveys)
		}
		return "", fmt.Errorf("%s is already tried or set up; your %d remaining trials may be used on: %s", machines[m], trials, those(machines, func(i int) bool { return actual[i] == nil }))
	}
	actual[m] = r
	trials--
	return "Tried: " + machines[m] + "\n" + revealed(m) + totals(), nil
}

func confirmSetup(struct{}) (string, error) {
	m := setupDraft
	if m < 0 {
		return "", errors.New("there is no setup draft; call draft_setup first")
	}
	r, err := guest.Move("open", m)
	if err != nil {
		return "", fmt.Errorf("%s is already set up, and a machine is set up only once; not yet set up: %s", machines[m], those(machines, func(i int) bool { return !isOpen[i] }))
	}
	actual[m], isOpen[m], setupDraft = r, true, -1
	opened++
	cost += task.Opening[m]
	ledger = append(ledger, "Setup | "+machines[m]+" | "+money(task.Opening[m]))
	return "Machine: " + machines[m] + "\nSetup cost: " + money(task.Opening[m]) + "\n" + revealed(m) + totals(), nil
}

func confirmCut(struct{}) (string, error) {
	c, m := cutPart, cutMachine
	if c < 0 {
		return "", errors.New("there is no cut draft; call draft_cut first")
	}
	if _, err := guest.Move("assign", c, m); err != nil {
		if cutOn[c] >= 0 {
			return "", fmt.Errorf("%s is already cut, and a part is cut only once; the %d uncut parts are: %s", parts[c], len(parts)-served, those(parts, func(i int) bool { return cutOn[i] < 0 }))
		}
		return "", fmt.Errorf("%s is not set up; set it up for %s, or use a machine that is set up: %s", machines[m], money(task.Opening[m]), those(machines, func(i int) bool { return isOpen[i] }))
	}
	cutOn[c], cutPart, cutMachine = m, -1, -1
	served++
	cost += actual[m][c]
	ledger = append(ledger, parts[c]+" | "+machines[m]+" | "+money(actual[m][c]))
	return "Part: " + parts[c] + "\nMachine: " + machines[m] + "\nCutting cost: " + money(actual[m][c]) + "\n" + totals(), nil
}

func drive(move string, args []int, results []string) *guest.Call {
	var calls []guest.Call
	switch move {
	case guest.ReadAll:
		calls = append(calls, guest.Call{Tool: "get_totals"})
		for p := range pages(len(machines)) {
			calls = append(calls, guest.Call{Tool: "list_machines", Arguments: pageArgs{p + 1}})
		}
		for p := range pages(len(parts)) {
			calls = append(calls, guest.Call{Tool: "list_parts", Arguments: pageArgs{p + 1}})
			for _, m := range machines {
				calls = append(calls, guest.Call{Tool: "get_cost_sheet", Arguments: sheetArgs{m, p + 1}})
			}
		}
	case "survey":
		calls = append(calls, guest.Call{Tool: "trial_cut", Arguments: machineArgs{at(machines, args[0])}})
	case "open":
		calls = append(calls, guest.Call{Tool: "draft_setup", Arguments: machineArgs{at(machines, args[0])}})
		if setupDraft == args[0] {
			calls = append(calls, guest.Call{Tool: "confirm_setup"})
		}
	case "assign":
		calls = append(calls, guest.Call{Tool: "draft_cut", Arguments: cutArgs{at(parts, args[0]), at(machines, args[1])}})
		if cutPart == args[0] && cutMachine == args[1] {
			calls = append(calls, guest.Call{Tool: "confirm_cut"})
		}
	}
	if len(results) >= len(calls) {
		return nil
	}
	return &calls[len(results)]
}

func init() {
	guest.Start(start)
	guest.Tool("get_totals", guest.Read, "Show the trials left, the progress and the money spent.", func(struct{}) (string, error) { return totals(), nil })
	guest.Tool("list_machines", guest.Read, "List the machines with their setup costs.", func(a pageArgs) (string, error) {
		return table(a.Page, len(machines), "Machine | Setup cost | Status", func(i int) string {
			s := "idle"
			if isOpen[i] {
				s = "set up"
			} else if actual[i] != nil {
				s = "tried"
			}
			return machines[i] + " | " + money(task.Opening[i]) + " | " + s
		})
	})
	guest.Tool("list_parts", guest.Read, "List the parts on order and where each was cut.", func(a pageArgs) (string, error) {
		return table(a.Page, len(parts), "Part | Cut on", func(i int) string {
			if cutOn[i] < 0 {
				return parts[i] + " | not cut"
			}
			return parts[i] + " | " + machines[cutOn[i]]
		})
	})
	guest.Tool("get_cost_sheet", guest.Read, "Show a machine's estimated cutting cost for each part, and the true cost if known.", func(a sheetArgs) (string, error) {
		m, err := find(a.Machine, "machine", machines)
		if err != nil {
			return "", err
		}
		return table(a.Page, len(parts), "Part | Estimate on "+machines[m]+" | True cost", func(c int) string {
			s := "unknown"
			if actual[m] != nil {
				s = money(actual[m][c])
			}
			return parts[c] + " | " + money(task.Estimate[m][c]) + " | " + s
		})
	})
	guest.Tool("list_ledger", guest.Read, "List the costs paid.", func(a pageArgs) (string, error) {
		return table(a.Page, len(ledger), "Item | Machine | Cost", func(i int) string { return ledger[i] })
	})
	guest.Tool("draft_setup", guest.Read, "Draft a machine's setup, replacing any setup draft. Nothing happens until confirm_setup.", func(a machineArgs) (string, error) {
		m, err := find(a.Machine, "machine", machines)
		if err != nil {
			return "", err
		}
		setupDraft = m
		return "Drafted setup: " + machines[m] + "\nSetup cost: " + money(task.Opening[m]), nil
	})
	guest.Tool("draft_cut", guest.Read, "Draft cutting a part on a machine, replacing any cut draft. Nothing happens until confirm_cut.", func(a cutArgs) (string, error) {
		c, err := find(a.Part, "part", parts)
		if err != nil {
			return "", err
		}
		m, err := find(a.Machine, "machine", machines)
		if err != nil {
			return "", err
		}
		cutPart, cutMachine = c, m
		return "Drafted part: " + parts[c] + "\nMachine: " + machines[m], nil
	})
	guest.Tool("trial_cut", guest.Probe, "Use one free trial to learn all the true cutting costs of a machine not yet tried or set up.", trial)
	guest.Tool("confirm_setup", guest.Decision, "Set up the drafted machine for good, paying its setup cost and showing its true costs.", confirmSetup)
	guest.Tool("confirm_cut", guest.Decision, "Cut the drafted part for good, paying its true cost. The machine must be set up.", confirmCut)
	guest.Books(func() map[string]int {
		return map[string]int{"surveys": trials, "open": opened, "served": served, "cost": cost}
	})
	guest.Driver(drive)
}

func main() {}
