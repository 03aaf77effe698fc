// A bus depot spends its overtime hours on overnight repairs.
package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/orrery/orrery/guest"
)

type values struct {
	Scale   int   `json:"scale"`
	Budget  int   `json:"budget"`
	Fee     int   `json:"fee"`
	Period  []int `json:"period"`
	Weight  []int `json:"weight"`
	Sticker []int `json:"sticker"`
}

type job struct {
	known, inspected, done bool
	saving                 int
}

const pageSize = 40

var (
	task    values
	jobs    []job
	logbook []string
	works   = []string{"tyre change", "wiper overhaul", "seat re-covering", "ticket machine repair", "brake relining", "door repair", "deep clean"}
	parts   = []string{"tyres", "wiper blades", "seat covers", "ticket rolls", "brake pads", "door seals", "detergent"}
	routes  = []string{"Harbour", "Hospital", "University", "Airport"}
	fitters = []string{"Ada Mensah", "Piotr Lis", "Rosa Quint"}

	night, nights, budget, taken, profit int
)

func num(n int) string {
	return strconv.FormatFloat(float64(n)/float64(task.Scale), 'f', -1, 64)
}
func money(n int) string { return "$" + num(n) }
func hours(n int) string {
	if n == task.Scale {
		return "1 hour"
	}
	return num(n) + " hours"
}
func jobID(i int) string { return fmt.Sprintf("JOB-%d", 101+i) }
func busID(i int) string { return fmt.Sprintf("BUS-%d", 501+i) }

func terms() string {
	return fmt.Sprintf("You plan overnight repairs at a bus depot for %d nights, starting on night 1. Make the total true saving from the jobs you approve as large as you can. "+
		"You have one allowance of %s of labour for all the nights; it is never refilled, savings do not add to it, and leftover hours are worth nothing. "+
		"Each job is available on its own night only, and is gone when that night ends. You may approve any number of tonight's jobs, each once, whole and for good, if its hours fit in what is left. "+
		"Approving uses the job's hours and earns its true saving, which may be up to 80%% above or below the quoted saving. "+
		"An optional inspection shows the true saving of one of tonight's jobs that is not yet approved or inspected, and uses %s of the same allowance, which you must have left. "+
		"Ending a night is free, and ending the last night ends the work. Stopping earlier keeps the savings so far and costs nothing more. list_jobs shows the jobs of every night.",
		nights, hours(task.Budget), hours(task.Fee))
}

func start(v values) string {
	task, budget = v, v.Budget
	jobs = make([]job, len(v.Period))
	nights = 1
	for _, p := range v.Period {
		nights = max(nights, p+1)
	}
	return terms()
}

func find(id, what string, code func(int) string) (int, error) {
	for i := range jobs {
		if strings.EqualFold(code(i), strings.TrimSpace(id)) {
			return i, nil
		}
	}
	return 0, fmt.Errorf("There is no such %s; the codes run from %s to %s.", what, code(0), code(len(jobs)-1))
}

func row(i int) string {
	s := fmt.Sprintf("%s, a %s on %s on night %d, needs %s and is quoted to save %s.", jobID(i), works[i%len(works)], busID(i), task.Period[i]+1, hours(task.Weight[i]), money(task.Sticker[i]))
	if jobs[i].known {
		s += " Its true saving is " + money(jobs[i].saving) + "."
	}
	if jobs[i].done {
		s += " It is approved."
	} else if task.Period[i] < night {
		s += " It is gone."
	}
	return s
}

func totals() string {
	s := fmt.Sprintf("It is night %d of %d.", night+1, nights)
	if night >= nights {
		s = "The last night is over."
	}
	return s + fmt.Sprintf(" You have %s left, with %d jobs approved and %s saved.", hours(budget), taken, money(profit))
}

type pageArgs struct {
	Page int `json:"page,omitempty" doc:"The page, from 1; only lists of over 40 rows have more than one." min:"1"`
}
type jobArgs struct {
	Job string `json:"job" doc:"A job's code, from list_jobs."`
}
type busArgs struct {
	Bus string `json:"bus" doc:"A bus's code, from list_jobs."`
}

func pages(n int) int { return max(1, (n+pageSize-1)/pageSize) }

func page(a pageArgs, n int, f func(int) string) (string, error) {
	p := max(a.Page, 1)
	if p > pages(n) {
		return "", fmt.Errorf("The last page is %d.", pages(n))
	}
	if n == 0 {
		return "There is nothing to list.", nil
	}
	var out []string
	for i := (p - 1) * pageSize; i < min(n, p*pageSize); i++ {
		out = append(out, f(i))
	}
	if pages(n) > 1 {
		out = append(out, fmt.Sprintf("This is page %d of %d.", p, pages(n)))
	}
	return strings.Join(out, "\n"), nil
}

func refuse(i int, inspecting bool) error {
	switch {
	case jobs[i].done:
		return errors.New("That job is already approved.")
	case task.Period[i] != night:
		return errors.New("That job is not available tonight.")
	case inspecting && jobs[i].inspected:
		return errors.New("That job is already inspected.")
	}
	return errors.New("Too few hours are left.")
}

func inspect(a jobArgs) (string, error) {
	i, err := find(a.Job, "job", jobID)
	if err != nil {
		return "", err
	}
	r, err := guest.Move("appraise", i)
	if err != nil {
		return "", refuse(i, true)
	}
	jobs[i].known, jobs[i].inspected, jobs[i].saving = true, true, r[0]
	budget -= task.Fee
	s := fmt.Sprintf("Inspecting %s used %s and showed a true saving of %s.", jobID(i), hours(task.Fee), money(r[0]))
	logbook = append(logbook, s)
	return s + " " + totals(), nil
}

func approve(a jobArgs) (string, error) {
	i, err := find(a.Job, "job", jobID)
	if err != nil {
		return "", err
	}
	r, err := guest.Move("take", i)
	if err != nil {
		return "", refuse(i, false)
	}
	jobs[i].known, jobs[i].done, jobs[i].saving = true, true, r[0]
	budget -= task.Weight[i]
	taken++
	profit += r[0]
	s := fmt.Sprintf("Approving %s used %s and saved %s.", jobID(i), hours(task.Weight[i]), money(r[0]))
	logbook = append(logbook, s)
	return s + " " + totals(), nil
}

func drive(move string, args []int, results []string) *guest.Call {
	var calls []guest.Call
	switch move {
	case guest.ReadAll:
		calls = append(calls, guest.Call{Tool: "get_terms"}, guest.Call{Tool: "get_totals"})
		for p := range pages(len(jobs)) {
			calls = append(calls, guest.Call{Tool: "list_jobs", Arguments: pageArgs{p + 1}})
		}
	case "appraise":
		calls = append(calls, guest.Call{Tool: "inspect_job", Arguments: jobArgs{jobID(args[0])}})
	case "take":
		calls = append(calls, guest.Call{Tool: "approve_job", Arguments: jobArgs{jobID(args[0])}})
	case "next":
		calls = append(calls, guest.Call{Tool: "end_night"})
	}
	if len(results) >= len(calls) {
		return nil
	}
	return &calls[len(results)]
}

func init() {
	guest.Start(start)
	guest.Tool("get_terms", guest.Read, "Show the depot's rules and allowance.", func(struct{}) (string, error) { return terms(), nil })
	guest.Tool("get_totals", guest.Read, "Show the night, the hours left and the savings.", func(struct{}) (string, error) { return totals(), nil })
	guest.Tool("list_jobs", guest.Read, "List the jobs of every night, with hours and quoted savings.", func(a pageArgs) (string, error) {
		return page(a, len(jobs), row)
	})
	guest.Tool("get_job", guest.Read, "Show one job and the stores it draws on.", func(a jobArgs) (string, error) {
		i, err := find(a.Job, "job", jobID)
		if err != nil {
			return "", err
		}
		return row(i) + " The stores supply " + parts[i%len(parts)] + " for it.", nil
	})
	guest.Tool("get_bus", guest.Read, "Show a bus, its route and its job.", func(a busArgs) (string, error) {
		i, err := find(a.Bus, "bus", busID)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("%s works the %s route and is looked after by %s. %s", busID(i), routes[i%len(routes)], fitters[i%len(fitters)], row(i)), nil
	})
	guest.Tool("list_stores", guest.Read, "List the stores and what they are used for.", func(a pageArgs) (string, error) {
		return page(a, len(parts), func(i int) string { return "The depot stocks " + parts[i] + " for each " + works[i] + "." })
	})
	guest.Tool("list_logbook", guest.Read, "List the inspections and approvals so far.", func(a pageArgs) (string, error) {
		return page(a, len(logbook), func(i int) string { return logbook[i] })
	})
	guest.Tool("inspect_job", guest.Probe, "Spend the inspection hours to learn the true saving of one of tonight's jobs.", inspect)
	guest.Tool("approve_job", guest.Decision, "Approve one of tonight's jobs for good, using its hours and earning its true saving.", approve)
	guest.Tool("end_night", guest.Clock, "End the night at no cost; its remaining jobs are gone. Ending the last night ends the work.", func(struct{}) (string, error) {
		if _, err := guest.Move("next"); err != nil {
			return "", errors.New("The work is over.")
		}
		night++
		return "The buses have left. " + totals(), nil
	})
	guest.Books(func() map[string]int {
		return map[string]int{"period": night, "budget": budget, "taken": taken, "profit": profit}
	})
	guest.Driver(drive)
}

func main() {}
