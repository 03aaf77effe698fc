package report

import (
	"math"
	"slices"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
	"github.com/orrery/orrery/runtime/trace"
)

func taskOf(t *testing.T, family string, size mechanisms.Size) *mechanisms.Task {
	return testenv.Must(testenv.Must(catalogue.Lookup(family))(t).Task(1, size, nil))(t)
}

// traceOf has a step for each move.
func traceOf(t *testing.T, task *mechanisms.Task, moves []mechanisms.Move) *trace.Trace {
	play, played := task.Play(mechanisms.Hidden), new(trace.Trace)
	for _, m := range moves {
		testenv.Must(play.Move(m))(t)
		played.Steps = append(played.Steps, trace.Step{Move: &m})
	}
	played.Score = new(play.Score())
	return played
}

func TestALossIsChargedToTheMoveThatCausedIt(t *testing.T) {
	task := taskOf(t, "inventory", nil)
	plan := task.Plan()
	last := len(plan) - 1
	for plan[last].Name != "order" {
		last--
	}
	tooMuch := slices.Clone(plan)
	tooMuch[last] = mechanisms.NewMove("order", plan[last].Args[0]+9)
	thorough := testenv.Must(task.Moves(mechanisms.Thorough, mechanisms.Hidden, 0))(t)
	for kind, c := range map[string]struct {
		moves         []mechanisms.Move
		step, instead int
	}{
		"decision": {tooMuch, last + 1, last + 1},
		"probe":    {slices.Concat(thorough[:1], plan), 1, 1},
		"stop":     {plan[:last], 0, last + 1},
	} {
		played := traceOf(t, task, c.moves)
		got := lossesOf(task, played)
		if len(got) != 1 || got[0].Kind != kind || got[0].Step != c.step || got[0].Instead != c.instead || math.Abs(got[0].Amount+*played.Score-1) > 1e-6 {
			t.Errorf("%s: a score of %v lost %+v", kind, *played.Score, got)
		}
		if *played.Score -= 0.1; lossesOf(task, played) != nil {
			t.Errorf("%s: a score that the moves do not give was explained", kind)
		}
	}
}

// In knapsack a probe is paid from the budget, so the plan must give up an item: the least, not the last.
func TestProbesAreChargedTheItemThatIsMissedLeast(t *testing.T) {
	task := taskOf(t, "knapsack", nil)
	plan, play, plain := task.Plan(), task.Play(mechanisms.Hidden), 1.0
	o := newTakeover(task)
	whole := slices.Clone(o.left[beside])
	for item := int64(0); plain == 1; item++ {
		probe := mechanisms.NewMove("appraise", item)
		testenv.Must(play.Move(probe))(t)
		o.saw(probe, play)
		plain, _ = o.follow(play, whole)
	}
	want := plain
	for i := range plan {
		fork := play.Fork()
		for _, m := range slices.Concat(plan[:i], plan[i+1:]) {
			_, _ = fork.Move(m)
		}
		want = max(want, fork.Score())
	}
	if got := o.finish(play); got != want || want <= plain {
		t.Errorf("the plan reaches %v; with the best move to leave out it gives %v, and with the last %v", got, want, plain)
	}
}

func TestLossesAddUp(t *testing.T) {
	tasks := []*mechanisms.Task{taskOf(t, "inventory", mechanisms.Size{"periods": 100})}
	for _, family := range []string{"routing", "knapsack", "negotiation", "search", "stopping", "qp", "firebreaks"} {
		tasks = append(tasks, taskOf(t, family, nil))
	}
	for _, task := range tasks {
		for _, policy := range mechanisms.Policies() {
			played := traceOf(t, task, testenv.Must(task.Moves(policy, mechanisms.Hidden, 1))(t))
			losses, total := lossesOf(task, played), *played.Score
			for _, l := range losses {
				total += l.Amount
			}
			if math.Abs(total-1) > 1e-6 || len(losses) > mostTakeovers+1 {
				t.Errorf("%s, %s: the score and %d losses come to %v", task.Family().Name, policy, len(losses), total)
			}
		}
	}
}
