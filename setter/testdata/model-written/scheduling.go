// One crew works through a heat network's summer repairs.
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
	Timings  int   `json:"timings"`
}

type repair struct {
	known, done bool
	hours       int
}

const pageSize = 40

var (
	task    values
	repairs []repair
	logbook []string
	kit     = []string{"heat meter", "valve", "insulated pipe", "circulation pump"}
	areas   = []string{"Northgate", "Millbank", "Old Quay", "Fernhill", "Larch Park"}

	clock, cost, left, surveys int

	draft = -1
)

func code(i int) string { return fmt.Sprintf("REP-%d", 101+i) }

func terms() string {
	return fmt.Sprintf("You dispatch a heat network's only crew, which has %d summer repairs to do, one at a time and without interruption, in the order you choose. Keep the total compensation as low as you can. "+
		"The clock starts at hour 0 with every repair open. A repair starts at the clock and finishes its true duration later, and the clock moves there. It is then charged its hourly compensation rate times its finish hour, counted from hour 0. "+
		"A true duration is in whole hours and may be up to 80%% shorter or longer than the estimate. It is shown when the repair is surveyed or done. "+
		"A survey is free and takes no time, but you have only %d, for open repairs not yet surveyed. To do a repair, draft the dispatch and confirm it. "+
		"The work ends when no repair is open. If you stop earlier, each open repair is charged as if it finished at twice the sum of the true durations of all the repairs.",
		len(repairs), task.Timings)
}

func start(v values) string {
	task, left, surveys = v, len(v.Estimate), v.Timings
	repairs = make([]repair, left)
	return terms()
}

func find(id string) (int, error) {
	for i := range repairs {
		if strings.EqualFold(code(i), strings.TrimSpace(id)) {
			return i, nil
		}
	}
	return 0, fmt.Errorf("There is no such repair; the codes run from %s to %s.", code(0), code(len(repairs)-1))
}

func row(i int) string {
	s := fmt.Sprintf("%s replaces the %s in %s, is estimated at %d hours and costs $%d an hour until finished.", code(i), kit[i%len(kit)], areas[i%len(areas)], task.Estimate[i], task.Weight[i])
	if repairs[i].known {
		s += fmt.Sprintf(" Its true duration is %d hours.", repairs[i].hours)
	}
	if repairs[i].done {
		return s + " It is done."
	}
	return s + " It is open."
}

type pageArgs struct {
	Page int `json:"page,omitempty" doc:"The page, from 1; only lists of over 40 rows have more than one." min:"1"`
}
type repairArgs struct {
	Repair string `json:"repair" doc:"A repair's code, from list_repairs."`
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

func survey(a repairArgs) (string, error) {
	i, err := find(a.Repair)
	if err != nil {
		return "", err
	}
	r, err := guest.Move("time", i)
	if err != nil {
		if repairs[i].done {
			return "", errors.New("That repair is already done.")
		} else if repairs[i].known {
			return "", errors.New("That repair is already surveyed.")
		}
		return "", errors.New("No surveys are left.")
	}
	repairs[i].known, repairs[i].hours = true, r[0]
	surveys--
	s := fmt.Sprintf("The survey shows that %s takes %d hours.", code(i), r[0])
	logbook = append(logbook, s)
	return s, nil
}

func confirm(struct{}) (string, error) {
	i := draft
	if i < 0 {
		return "", errors.New("There is no draft; call draft_dispatch first.")
	}
	r, err := guest.Move("run", i)
	if err != nil {
		return "", errors.New("That repair is already done.")
	}
	repairs[i], draft = repair{true, true, r[0]}, -1
	clock += r[0]
	cost += clock * task.Weight[i]
	left--
	s := fmt.Sprintf("%s took %d hours, finished at hour %d and was charged $%d.", code(i), r[0], clock, clock*task.Weight[i])
	logbook = append(logbook, s)
	return s, nil
}

func drive(move string, args []int, results []string) *guest.Call {
	var calls []guest.Call
	switch move {
	case guest.ReadAll:
		calls = append(calls, guest.Call{Tool: "get_totals"})
		for p := range pages(len(repairs)) {
			calls = append(calls, guest.Call{Tool: "list_repairs", Arguments: pageArgs{p + 1}})
		}
	case "time":
		calls = append(calls, guest.Call{Tool: "survey_repair", Arguments: repairArgs{code(args[0])}})
	case "run":
		calls = append(calls, guest.Call{Tool: "draft_dispatch", Arguments: repairArgs{code(args[0])}})
		if draft == args[0] {
			calls = append(calls, guest.Call{Tool: "confirm_dispatch"})
		}
	}
	if len(results) >= len(calls) {
		return nil
	}
	return &calls[len(results)]
}

func init() {
	guest.Start(start)
	guest.Tool("get_terms", guest.Read, "Show the rules of the repair programme.", func(struct{}) (string, error) { return terms(), nil })
	guest.Tool("get_totals", guest.Read, "Show the clock, the compensation, and the repairs and surveys left.", func(struct{}) (string, error) {
		return fmt.Sprintf("The clock is at hour %d and compensation totals $%d. You have %d repairs open and %d surveys left.", clock, cost, left, surveys), nil
	})
	guest.Tool("list_repairs", guest.Read, "List the repairs with their estimates and compensation rates.", func(a pageArgs) (string, error) {
		return page(a, len(repairs), row)
	})
	guest.Tool("get_repair", guest.Read, "Show one repair.", func(a repairArgs) (string, error) {
		i, err := find(a.Repair)
		if err != nil {
			return "", err
		}
		return row(i), nil
	})
	guest.Tool("list_neighbourhoods", guest.Read, "List the neighbourhoods and how many repairs are open in each.", func(a pageArgs) (string, error) {
		return page(a, len(areas), func(k int) string {
			n := 0
			for i, r := range repairs {
				if i%len(areas) == k && !r.done {
					n++
				}
			}
			return fmt.Sprintf("%s has %d repairs open.", areas[k], n)
		})
	})
	guest.Tool("list_logbook", guest.Read, "List the surveys and repairs made so far.", func(a pageArgs) (string, error) {
		return page(a, len(logbook), func(i int) string { return logbook[i] })
	})
	guest.Tool("get_draft", guest.Read, "Show the drafted dispatch.", func(struct{}) (string, error) {
		if draft < 0 {
			return "There is no draft.", nil
		}
		return "One dispatch is drafted. " + row(draft), nil
	})
	guest.Tool("draft_dispatch", guest.Read, "Draft the crew's next repair, replacing any draft. Nothing happens until confirm_dispatch.", func(a repairArgs) (string, error) {
		i, err := find(a.Repair)
		if err != nil {
			return "", err
		}
		draft = i
		return "A dispatch to " + code(i) + " is drafted.", nil
	})
	guest.Tool("survey_repair", guest.Probe, "Use one survey to learn an open repair's true duration. It is free and takes no time.", survey)
	guest.Tool("confirm_dispatch", guest.Decision, "Do the drafted repair, advancing the clock and paying its rate times its finish hour. It cannot be undone.", confirm)
	guest.Books(func() map[string]int {
		return map[string]int{"clock": clock, "cost": cost, "jobs_left": left, "timings_left": surveys}
	})
	guest.Driver(drive)
}

func main() {}
