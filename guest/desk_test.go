//go:build !wasip1

package guest_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	"github.com/orrery/orrery/guest"
	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/deskdata"
	"github.com/orrery/orrery/internal/testenv"
)

type deskTask struct {
	guest.Task[json.RawMessage]
	Patch json.RawMessage
	User  []string
}

func deskTasks(t testing.TB) (tasks []deskTask) {
	for line := range bytes.Lines(deskdata.Tasks()) {
		var task guest.Task[json.RawMessage]
		var rest struct {
			Patch json.RawMessage
			User  []string
		}
		decode(t, line, &task)
		decode(t, line, &rest)
		tasks = append(tasks, deskTask{task, rest.Patch, rest.User})
	}
	return tasks
}

func buildDesk(t testing.TB) instance {
	return build(t, read(t, "examples/desk/main.go"), compiler.Builtin)
}

func TestDeskSolutions(t *testing.T) {
	loaded := buildDesk(t).ask(opLoad, string(deskdata.State(0)))
	checker := build(t, read(t, "examples/desk/checker/main.go"), compiler.Builtin)
	verdict := func(task deskTask, steps []guest.Step, matches bool) (v guest.Verdict) {
		input := testenv.Must(json.Marshal(guest.Episode[struct{}, json.RawMessage]{Task: task.Task, Steps: steps, Matches: matches}))(t)
		decode(t, checker.ask(opCheck, string(input)).Output, &v)
		return v
	}
	splits, ids, ended := map[string]int{}, map[string]bool{}, 0
	for _, task := range deskTasks(t) {
		splits[task.Split]++
		ids[task.ID] = true
		in := loaded.ask(opBegin, string(task.Patch))
		first, turns := in.state(), 0
		for _, step := range task.Solution {
			if in.Ended || turns > len(task.User) {
				t.Fatalf("%s goes on after its end", task.ID)
			}
			if step.Tool == "" {
				turns++
			} else {
				in = in.call(step.Tool, string(step.Arguments))
			}
		}
		if in.Ended {
			ended++
		}
		if in.state() == first {
			t.Errorf("%s changes nothing", task.ID)
		}
		if v := verdict(task, task.Solution, true); v.Reward != 1 {
			t.Errorf("the solution of %s gets %+v", task.ID, v)
		}
		if v := verdict(task, task.Solution, false); v.Reward != 0 || v.Parts["told"] != 1 {
			t.Errorf("%s with another database gets %+v", task.ID, v)
		}
		if v := verdict(task, nil, true); (v.Reward == 1) != (string(task.Expect) == `{"said":[]}`) || v.Parts["database"] != 1 {
			t.Errorf("%s in silence gets %+v", task.ID, v)
		}
	}
	if len(ids) != 50 || splits["train"] != 40 || splits["test"] != 10 || ended != 20 {
		t.Errorf("%d ids, splits %v, and %d end in a transfer", len(ids), splits, ended)
	}
}

func TestAStatelessCheckerSaysSo(t *testing.T) {
	checker := build(t, read(t, "examples/desk/checker/main.go"), compiler.Builtin)
	if got := string(checker.ask(opDescribe, "{}").Output); got != `{"tools":[],"layered":true,"checker":true,"stateless":true}` {
		t.Errorf("got %s", got)
	}
}

func TestDeskDatabasesGrowByAddingRecords(t *testing.T) {
	var small, large map[string]any
	decode(t, deskdata.State(0), &small)
	text := deskdata.State(100_000)
	if decode(t, text, &large); len(text) > 100_000 || len(text) < 98_000 {
		t.Errorf("asked for 100,000 bytes, and got %d", len(text))
	}
	for _, table := range []string{"customers", "emails", "orders", "products"} {
		for id, record := range small[table].(object) {
			if other := large[table].(object)[id]; !reflect.DeepEqual(record, other) {
				t.Errorf("%s is %v, and in a larger database %v", id, record, other)
			}
		}
	}
	var written map[string]any
	if decode(t, []byte(buildDesk(t).ask(opLoad, string(text)).ask(opBegin, "{}").state()), &written); !reflect.DeepEqual(written, large) {
		t.Error("the desk does not write back the database that it loaded")
	}
}
