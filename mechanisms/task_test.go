package mechanisms_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/negotiation"
	"github.com/orrery/orrery/mechanisms/search"
)

// three has a default of 100 and an optimum of 300.
const three = `{"family":"search","version":1,"size":{"candidates":3},"rules":{"choice":"blind","recall":"free"},` +
	`"public":{"estimate":[90,60,50],"cost":[50,5,5],"bands":[50,300]},"hidden":{"value":[100,300,20]}}`

var move = mechanisms.NewMove

func decode(t *testing.T, f *mechanisms.Family, text string) *mechanisms.Task {
	t.Helper()
	task, err := f.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return task
}

func play(t *testing.T, task *mechanisms.Task, moves ...mechanisms.Move) *mechanisms.Play {
	t.Helper()
	p := task.Play(mechanisms.Hidden)
	for _, m := range moves {
		if _, err := p.Move(m); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

// edited is a search problem whose solver's answer is changed.
type edited struct {
	mechanisms.Problem
	edit func(*mechanisms.Solution)
}

func (e edited) Solve(work *mechanisms.Work) (mechanisms.Solution, error) {
	s, err := e.Problem.Solve(work)
	e.edit(&s)
	return s, err
}

func withSolution(edit func(*mechanisms.Solution)) *mechanisms.Family {
	f := *search.Family
	f.Blank = func(rules mechanisms.Rules) mechanisms.Problem { return edited{search.Family.Blank(rules), edit} }
	return &f
}

func TestScore(t *testing.T) {
	tolerant := withSolution(func(s *mechanisms.Solution) { s.Tolerance, s.Scale = 5, 10 })
	flat := strings.Replace(three, "[100,300,20]", "[300,100,20]", 1)
	for _, c := range []struct {
		name                   string
		family                 *mechanisms.Family
		task                   string
		moves                  []mechanisms.Move
		utility, score, reward float64
	}{
		{"optimum", search.Family, three, []mechanisms.Move{move("choose", 1)}, 300, 1, 1},
		{"default", search.Family, three, []mechanisms.Move{move("choose", 0)}, 100, 0, 0},
		{"between", search.Family, three, []mechanisms.Move{move("inspect", 0), move("choose", 1)}, 250, 0.75, 0.75},
		{"below", search.Family, three, []mechanisms.Move{move("choose", 2)}, 20, -0.4, 0},
		{"within tolerance", tolerant, three, []mechanisms.Move{move("inspect", 1), move("choose", 1)}, 29.5, 1, 1},
		{"past tolerance", tolerant, three, []mechanisms.Move{move("inspect", 1), move("inspect", 2), move("choose", 1)}, 29, 0.95, 0.95},
		{"no gap, optimal", search.Family, flat, []mechanisms.Move{move("choose", 0)}, 300, 1, 1},
		{"no gap, worse", search.Family, flat, nil, 0, 0, 0},
	} {
		p := play(t, decode(t, c.family, c.task), c.moves...)
		if p.Utility() != c.utility || p.Score() != c.score || p.Reward() != c.reward {
			t.Errorf("%s: utility, score and reward are %g, %g, %g; want %g, %g, %g", c.name, p.Utility(), p.Score(), p.Reward(), c.utility, c.score, c.reward)
		}
	}
}

func TestSolverIsNotBelieved(t *testing.T) {
	for want, edit := range map[string]func(*mechanisms.Solution){
		"its plan gives 300":   func(s *mechanisms.Solution) { s.Optimum++ },
		"ended: false":         func(s *mechanisms.Solution) { s.Plan, s.Optimum = nil, 0 },
		"choose(9) is illegal": func(s *mechanisms.Solution) { s.Plan = []mechanisms.Move{move("choose", 9)} },
		"beats the optimum 20": func(s *mechanisms.Solution) { s.Plan, s.Optimum = []mechanisms.Move{move("choose", 2)}, 20 },
	} {
		_, err := withSolution(edit).Decode([]byte(three))
		wantError(t, err, want)
	}
}

func TestPlayRefuses(t *testing.T) {
	task := decode(t, search.Family, three)
	p := play(t, task)
	for want, m := range map[string]mechanisms.Move{
		`no move "peek"; the moves are inspect, choose, stop`: move("peek", 0),
		"the move is choose(candidate), not choose()":         move("choose"),
		"the move is stop(), not stop(1, 2)":                  move("stop", 1, 2),
		"no candidate 3":                                      move("choose", 3),
	} {
		_, err := p.Move(m)
		wantError(t, err, want)
	}
	if len(p.Moves()) > 0 {
		t.Errorf("refused moves were kept: %v", p.Moves())
	}
	_, err := play(t, task, move("stop")).Move(move("stop"))
	wantError(t, err, "play is over")
	_, err = task.Moves("clever", mechanisms.Hidden, 0)
	wantError(t, err, `no policy "clever"`)
	_, err = mechanisms.ParseView("open")
	wantError(t, err, `no view "open"`)
}

func TestCallersCannotChangeATaskOrAPlay(t *testing.T) {
	task := decode(t, search.Family, three)
	m := move("inspect", 2)
	p := play(t, task, m)
	fork := p.Fork()
	if _, err := fork.Move(move("choose", 1)); err != nil {
		t.Fatal(err)
	}
	byDefault, _ := task.Moves(mechanisms.Default, mechanisms.Hidden, 0)
	for _, m := range slices.Concat([]mechanisms.Move{m}, p.Moves(), task.Plan(), byDefault) {
		m.Args[0] = 99
	}
	clear(task.Size())
	clear(task.Rules())
	byDefault, _ = task.Moves(mechanisms.Default, mechanisms.Hidden, 0)
	got := fmt.Sprintln(p.Moves(), p.Done(), fork.Moves(), task.Plan(), byDefault, task.Size(), task.Rules())
	if want := "[inspect(2)] false [inspect(2) choose(1)] [choose(1)] [choose(0)] candidates=3 choice=blind,recall=free\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestSettings(t *testing.T) {
	bare := &mechanisms.Family{Name: "bare"}
	for _, c := range []struct {
		family *mechanisms.Family
		size   mechanisms.Size
		rules  mechanisms.Rules
		want   string
	}{
		{search.Family, mechanisms.Size{"candidates": 501}, nil, "search takes candidates from 2 to 500, not 501"},
		{search.Family, mechanisms.Size{"candidates": 0}, nil, "not 0"},
		{search.Family, mechanisms.Size{"boxes": 3}, nil, `no size setting "boxes"; it has candidates`},
		{search.Family, nil, mechanisms.Rules{"recall": "some"}, `recall=free or none, not "some"`},
		{search.Family, nil, mechanisms.Rules{"memory": "none"}, `no rule switch "memory"; it has choice, recall`},
		{bare, nil, mechanisms.Rules{"memory": "none"}, "it has none"},
	} {
		_, err := c.family.Task(0, c.size, c.rules)
		wantError(t, err, c.want)
	}
	want := "[choice=inspected,recall=free choice=inspected,recall=none choice=blind,recall=free choice=blind,recall=none]"
	if got := fmt.Sprint(search.Family.RuleSets()); got != want {
		t.Errorf("the rule-sets are %s, want %s", got, want)
	}
}

func TestTaskWithoutSignalIsRefused(t *testing.T) {
	f := *search.Family
	f.Draw = func(r *mechanisms.Rand, size mechanisms.Size, rules mechanisms.Rules) mechanisms.Problem {
		return edited{search.Family.Draw(r, size, rules), func(s *mechanisms.Solution) { s.Margin = math.MaxInt64 }}
	}
	_, err := f.Task(0, nil, nil)
	wantError(t, err, "the default was always near the optimum")
}

func TestDecodeRefuses(t *testing.T) {
	for _, c := range [][3]string{
		{`"search"`, `"routing"`, `of family "routing"`},
		{`"version":1`, `"version":2,"novelty":1`, "version 2, and this program has version 1"},
		{`"rules"`, `"rule"`, `unknown field "rule"`},
		{`"blind"`, `"deaf"`, `not "deaf"`},
		{`"hidden"`, `"secret"`, `needs "public" and "hidden"`},
		{`"cost"`, `"costs"`, `public values: json: unknown field "costs"`},
		{`300,20]`, `null,20]`, `hidden values: "value" has a null`},
		{`300,20]`, `300.5,20]`, "hidden values"},
		{`300,20]`, `300]`, "value must have 3 values, not 2"},
		{`20]}}`, `20]}}{}`, "not readable"},
	} {
		_, err := search.Family.Decode([]byte(strings.Replace(three, c[0], c[1], 1)))
		wantError(t, err, c[2])
	}
	for n := range len(three) {
		_, err := search.Family.Decode([]byte(three[:n]))
		wantError(t, err, "not readable")
	}
	_, err := negotiation.Family.Decode([]byte(`{"family":"negotiation","version":1,"public":{"lots":1},"hidden":{}}`))
	wantError(t, err, `"fee" is missing`)
}

func TestInstanceAsJSON(t *testing.T) {
	for _, text := range []string{three, strings.Replace(three, "[100,300,20]", "[100.0,3e2,20]", 1), "\r\n " + three + "\r\n", `{"optimum":1,"task":` + three + `}`} {
		task, err := search.Family.Instance(text, 0, mechanisms.Rules{"choice": "inspected"})
		if err != nil {
			t.Fatal(err)
		}
		if task.Optimum() != 295 {
			t.Errorf("the optimum under the rules given is %g, want 295", task.Optimum())
		}
	}
	_, err := search.Family.Instance("3 5 8", 0, nil)
	wantError(t, err, "search reads only a task as JSON")
}

func TestWorkLimit(t *testing.T) {
	var w mechanisms.Work
	wantError(t, w.Spend(math.MaxInt64), "work limit")
	wantError(t, w.Spend(-1), "work limit")
	if err := w.Spend(2_000_000_000); err != nil {
		t.Error(err)
	}
	wantError(t, w.Spend(1), "work limit")
}
