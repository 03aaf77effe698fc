// Checker scores an episode of the support desk, and was written by a model. The
// agent must leave the database as the solution does, and must have told the
// customer all that the task expects.
package main

import (
	"slices"
	"strings"

	"github.com/orrery/orrery/guest"
)

type expectation struct {
	Said []string `json:"said"`
}

// Matches says all that this checker needs of the states, so it decodes nothing of them.
type episode = guest.Episode[struct{}, expectation]

func check(e episode) guest.Verdict {
	database, told := 1.0, 1.0
	var faults []string
	if !e.Matches {
		database, faults = 0, append(faults, "the database is not as the solution leaves it")
	}
	for _, text := range e.Task.Expect.Said {
		says := func(s guest.Step) bool { return strings.Contains(strings.ToLower(s.Say), strings.ToLower(text)) }
		if !slices.ContainsFunc(e.Steps, says) {
			told, faults = 0, append(faults, "the agent never said "+text)
		}
	}
	reason := "the database is right, and the customer was told"
	if faults != nil {
		reason = strings.Join(faults, "; ")
	}
	return guest.Verdict{Reward: database * told, Parts: map[string]float64{"database": database, "told": told}, Reason: reason}
}

func init() { guest.Checker(check) }

func main() {}
