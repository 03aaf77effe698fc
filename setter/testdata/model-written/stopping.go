// A dental laboratory has one rush slot to fill.
package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/orrery/orrery/guest"
)

type values struct {
	Estimate []int `json:"estimate"`
	Bands    []int `json:"bands"`
}

const pageSize = 6

var (
	task      values
	quotes    []int
	ledger    []string
	pieces    = []string{"crown", "denture", "retainer", "mouthguard", "bridge"}
	practices = []string{"Ashby Dental", "Brindle Smiles", "Corran Orthodontics", "Dunmore Surgery"}
	dentists  = []string{"Dr Okafor", "Dr Vasko", "Dr Lindqvist", "Dr Patel"}

	accepted, earned int
	taken            = -1
	draft            string
)

func code(i int) string { return fmt.Sprintf("CASE-%d", 101+i) }

func terms() string {
	return fmt.Sprintf("The bench has one rush slot, and %d cases will be offered one at a time, in the listed order. None has arrived at the start; wait_for_case brings the first. "+
		"A case's true fee is shown when it arrives. It stays open until you accept it or wait again, and a case passed over never returns. Waiting is free, but you cannot wait once the last case has arrived. "+
		"Each true fee is the case's estimate times a percentage, rounded down. For each case independently, one of the equally likely bands in list_bands is drawn, then a percentage evenly between its edges; a lone band from 100 to 100 means the estimates are exact. "+
		"The work ends when you accept a case or close the slot; it does not end by itself when the cases run out. Closing or quitting costs nothing, but with no case accepted you earn nothing.", len(task.Estimate))
}

func start(v values) string {
	task = v
	return "You book work for a dental laboratory. Accept one case, with as high a true fee as you can. Fees are in pounds. " + terms() +
		" To accept, call draft_decision and then confirm_acceptance. To close the slot, call draft_decision and then confirm_closure."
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
	return fmt.Sprintf("So far %d of %d cases have arrived, you have accepted %d, and you have earned %d.", len(quotes), len(task.Estimate), accepted, earned)
}

func row(i int) string {
	s := fmt.Sprintf("%s, a %s for PRAC-%d, is estimated at %d", code(i), pieces[i%len(pieces)], 21+i%len(practices), task.Estimate[i])
	if i >= len(quotes) {
		return s + " and has not arrived."
	}
	state := "was passed over"
	if i == taken {
		state = "was accepted"
	} else if i == len(quotes)-1 {
		state = "is open"
	}
	return fmt.Sprintf("%s, has a true fee of %d and %s.", s, quotes[i], state)
}

func practice(i int) string {
	return fmt.Sprintf("PRAC-%d is %s, run by %s.", 21+i, practices[i], dentists[i])
}

type pageArgs struct {
	Page int `json:"page,omitempty" doc:"The page, from 1." min:"1"`
}

type caseArgs struct {
	Case string `json:"case_code" doc:"A case's code, from list_cases."`
}

type draftArgs struct {
	Action string `json:"action" doc:"Accept the open case, or close the slot without it." enum:"accept_case,close_slot"`
}

func wait(struct{}) (string, error) {
	reply, err := guest.Move("next")
	if err != nil {
		return "", errors.New("No more cases are coming.")
	}
	quotes = append(quotes, reply[0])
	draft = ""
	i := len(quotes) - 1
	ledger = append(ledger, fmt.Sprintf("%s arrived with a true fee of %d.", code(i), reply[0]))
	return row(i) + " " + totals(), nil
}

func confirmAcceptance(struct{}) (string, error) {
	if draft != "accept_case" {
		return "", errors.New("No acceptance is drafted.")
	}
	if _, err := guest.Move("accept"); err != nil {
		return "", errors.New("No case is open.")
	}
	taken, draft = len(quotes)-1, ""
	accepted++
	earned += quotes[taken]
	line := fmt.Sprintf("%s was accepted for %d.", code(taken), quotes[taken])
	ledger = append(ledger, line)
	return line + " " + totals(), nil
}

func confirmClosure(struct{}) (string, error) {
	if draft != "close_slot" {
		return "", errors.New("No closure is drafted.")
	}
	if _, err := guest.Move("stop"); err != nil {
		return "", errors.New("The slot is closed already.")
	}
	draft = ""
	return "The slot is closed. " + totals(), nil
}

func drive(move string, args []int, results []string) *guest.Call {
	var calls []guest.Call
	switch move {
	case guest.ReadAll:
		calls = append(calls, guest.Call{Tool: "get_terms"})
		for p := range pages(len(task.Estimate)) {
			calls = append(calls, guest.Call{Tool: "list_cases", Arguments: pageArgs{p + 1}})
		}
		for p := range pages(len(task.Bands) - 1) {
			calls = append(calls, guest.Call{Tool: "list_bands", Arguments: pageArgs{p + 1}})
		}
	case "next":
		calls = append(calls, guest.Call{Tool: "wait_for_case"})
	case "accept":
		calls = append(calls, guest.Call{Tool: "draft_decision", Arguments: draftArgs{"accept_case"}}, guest.Call{Tool: "confirm_acceptance"})
	case "stop":
		calls = append(calls, guest.Call{Tool: "draft_decision", Arguments: draftArgs{"close_slot"}}, guest.Call{Tool: "confirm_closure"})
	}
	if len(results) >= len(calls) {
		return nil
	}
	return &calls[len(results)]
}

func init() {
	guest.Start(start)
	guest.Tool("get_terms", guest.Read, "Show the rules of the rush slot.", func(struct{}) (string, error) { return terms(), nil })
	guest.Tool("get_totals", guest.Read, "Show the cases seen and accepted, and the earnings.", func(struct{}) (string, error) { return totals(), nil })
	guest.Tool("list_cases", guest.Read, "List the cases in order of arrival, with their estimated fees.", func(a pageArgs) (string, error) {
		var rows []string
		for i := range task.Estimate {
			rows = append(rows, row(i))
		}
		return page(a.Page, rows)
	})
	guest.Tool("get_case", guest.Read, "Show one case and the practice that sends it.", func(a caseArgs) (string, error) {
		for i := range task.Estimate {
			if strings.EqualFold(code(i), strings.TrimSpace(a.Case)) {
				return row(i) + " " + practice(i%len(practices)), nil
			}
		}
		return "", fmt.Errorf("There is no such case. The codes run from %s to %s.", code(0), code(len(task.Estimate)-1))
	})
	guest.Tool("list_bands", guest.Read, "List the equally likely bands in which true fees fall, as percentages of the estimates.", func(a pageArgs) (string, error) {
		var rows []string
		for i := 1; i < len(task.Bands); i++ {
			rows = append(rows, fmt.Sprintf("Band %d runs from %d to %d percent.", i, task.Bands[i-1], task.Bands[i]))
		}
		return page(a.Page, rows)
	})
	guest.Tool("list_practices", guest.Read, "List the dental practices that send cases.", func(a pageArgs) (string, error) {
		var rows []string
		for i := range practices {
			rows = append(rows, practice(i))
		}
		return page(a.Page, rows)
	})
	guest.Tool("list_daybook", guest.Read, "List the arrivals and acceptances so far.", func(a pageArgs) (string, error) { return page(a.Page, ledger) })
	guest.Tool("draft_decision", guest.Read, "Draft accepting the open case or closing the slot, replacing any draft. Nothing happens until you confirm it. Waiting discards the draft.", func(a draftArgs) (string, error) {
		draft = a.Action
		if draft == "accept_case" {
			return "An acceptance is drafted; confirm_acceptance makes it final.", nil
		}
		return "A closure is drafted; confirm_closure makes it final.", nil
	})
	guest.Tool("wait_for_case", guest.Clock, "Pass over the open case for good, if there is one, and wait for the next, which shows its true fee.", wait)
	guest.Tool("confirm_acceptance", guest.Decision, "Confirm the drafted acceptance: earn the open case's true fee and end the work.", confirmAcceptance)
	guest.Tool("confirm_closure", guest.Decision, "Confirm the drafted closure: end the work without accepting the open case.", confirmClosure)
	guest.Books(func() map[string]int {
		return map[string]int{"seen": len(quotes), "accepted": accepted, "earned": earned}
	})
	guest.Driver(drive)
}

func main() {}
