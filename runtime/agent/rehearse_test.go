package agent_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"reflect"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/chat/chattest"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/agent"
	"github.com/orrery/orrery/runtime/export"
	"github.com/orrery/orrery/runtime/rehearsal"
)

func TestAttemptsLeaveTheRealEpisodeUntouched(t *testing.T) {
	plain, _ := once(t, agent.Options{}, take(0, 2), next)
	for _, sequential := range []bool{false, true} {
		record, requests := once(t, agent.Options{Rehearse: 2, Sequential: sequential},
			take(1), say("999"), say("done"), say("first verdict"),
			take(0), say("888"), say("done"), say("second verdict"),
			say("the lesson"), take(0, 2), next)
		if record.Digest != plain.Digest || *record.Reward != 1 {
			t.Errorf("rehearsal changed the real episode: %+v", record.Outcome)
		}
		if !holds(requests[1], `"sticker":[500,400,300]`) || requests[1].Tools != nil || requests[2].Last().Content != "999" {
			t.Error("the rehearser is not grounded in the public reads, or its result was not used")
		}
		if holds(requests[4], "first verdict") != sequential {
			t.Errorf("with sequential %t, the second attempt was told %q", sequential, requests[4].Messages[0].Content)
		}
		if !holds(requests[8], "first verdict") || !holds(requests[8], "second verdict") || !holds(requests[9], "> the lesson") || holds(requests[9], "verdict") {
			t.Error("the real run is not given the condensed memory alone")
		}
		for _, r := range requests[:10] {
			if holds(r, "410") || holds(r, "230") || holds(r, "430") {
				t.Errorf("request %d holds a hidden value", r.Index)
			}
		}
		if r := record.Rehearsal; len(r.Attempts) != 2 || r.Attempts[1].Assessment != "second verdict" || r.Memory != "the lesson" || record.Tokens.Output != 110 {
			t.Errorf("recorded %+v and %v", r, record.Tokens)
		}
	}
}

func TestPracticeHasRealDynamicsAndReportsUtility(t *testing.T) {
	record, requests := once(t, agent.Options{Rehearse: 1, Sandbox: true}, take(0, 1, 2), next, say("verdict"), say("lesson"), take(0, 2), next)
	results := requests[1].Messages[2:]
	var first, second float64
	if _, err := fmt.Sscan(results[0].Content+" "+results[1].Content, &first, &second); err != nil {
		t.Fatal(err)
	}
	if first == 410 || second == 230 || results[2].Content[:6] != "Error:" {
		t.Errorf("practice showed %+v", results)
	}
	if *record.Rehearsal.Attempts[0].Utility != first+second || !holds(requests[2], fmt.Sprint("utility was ", first+second)) || holds(requests[2], "reward") {
		t.Errorf("the assessment was asked for with %q", requests[2].Last().Content)
	}
	if *record.Reward != 1 || len(record.Steps) != 3 {
		t.Errorf("the real run gave %+v", record.Outcome)
	}
}

func TestFidelityTakesOnlyTheAttemptsThatTheModelWrote(t *testing.T) {
	after := []chattest.Response{say("verdict"), say("lesson"), take(0, 2), next}
	// The third item does not fit, which the model gets wrong.
	o := plan(t, chattest.Script(t, append([]chattest.Response{take(0, 1, 2), say("1"), say("2"), say("3"), say("done")}, after...)...), profits, agent.Options{Rehearse: 1})
	run(t, o)
	rows := testenv.Must(rehearsal.Measure(t.Context(), o.Out, o.Bundles))(t)
	if want := (rehearsal.Fidelity{Kind: "all", Results: 3, Exact: 2, Fields: 1, Unknowable: 2}); rows[len(rows)-1] != want {
		t.Errorf("got %+v, want %+v", rows, want)
	}

	o = plan(t, chattest.Script(t, append([]chattest.Response{take(0, 1), next}, after...)...), profits, agent.Options{Rehearse: 1, Sandbox: true})
	run(t, o)
	_, err := rehearsal.Measure(t.Context(), o.Out, o.Bundles)
	testenv.WantError(t, err, "holds no rehearsed result")
}

func exported(t *testing.T, traces, format string) []gjson.Result {
	out := traces + "." + format
	testenv.Must(export.Run(t.Context(), export.Options{Format: format, Path: traces, Out: out}))(t)
	var rows []gjson.Result
	for line := range bytes.Lines(testenv.Must(os.ReadFile(out))(t)) {
		rows = append(rows, gjson.ParseBytes(line))
	}
	return rows
}

func TestRehearsingEveryResult(t *testing.T) {
	server := chattest.Script(t,
		// Reward 1, from two act rows and two rehearse rows.
		take(0, 2), say("500"), say("Error: too heavy"), say("done"),
		// Reward 0.1, from four act rows and four rehearse rows. The read has the budget wrong.
		chattest.Call("given", ""), say("```json\n"+`{"scale":1,"budget":99,"fee":1.0,"period":[0,0,0],"weight":[10,10,10],"sticker":[500,400,300]}`+"\n```"),
		take(1, 2), say("1"), say("2"), take(0), say("Error: no budget"), say("done"))
	o := plan(t, server, profits, agent.Options{RehearseAll: true})
	o.Repeat = 2
	traces, requests := run(t, o), server.Requests()
	if *traces[0].Reward != 1 || *traces[1].Reward != 0.1 || traces[0].Steps[1].Text() != "430" || requests[3].Last().Content != "Error: too heavy" {
		t.Fatalf("rewards %v and %v", *traces[0].Reward, *traces[1].Reward)
	}

	// Both roles have the mean (2×1 + 4×0.1) / 6 = 0.4, which is not the episodes' mean of 0.55.
	rows := exported(t, o.Out, "rehearsal")
	roles := ""
	for i, row := range rows {
		roles += row.Get("role").Str[:1]
		if want := map[bool]float64{true: 0.6, false: -0.3}[i < 4]; math.Abs(row.Get("advantage").Num-want) > 1e-12 {
			t.Errorf("row %d has the advantage %v, want %v", i, row.Get("advantage").Num, want)
		}
		var sent []any
		for _, m := range requests[i].Messages {
			sent = append(sent, m.Content)
		}
		if !reflect.DeepEqual(row.Get("prompt.#.content").Value(), sent) || int(row.Get("tools.#").Int()) != len(requests[i].Tools) {
			t.Errorf("row %d does not hold the prompt that was sent", i)
		}
	}
	if roles != "arraararrara" || rows[1].Get("completion.0.content").Str != "500" || rows[0].Get("completion.0.tool_calls.1.function.arguments.item").Int() != 2 {
		t.Errorf("the roles are %s, and the first rows %v", roles, rows[:2])
	}

	// The four profits could not be known, so any number is exact, but a refusal is not a
	// profit. The real refusal is one field, matched. The read has 12 fields, 11 matched.
	want := `[{"kind":"decision","results":5,"exact":4,"fields":1,"matched":1,"unknowable":4},` +
		`{"kind":"read","results":1,"exact":0,"fields":12,"matched":11,"unknowable":0},` +
		`{"kind":"all","results":6,"exact":4,"fields":13,"matched":12,"unknowable":4}]`
	if got := testenv.Must(json.Marshal(testenv.Must(rehearsal.Measure(t.Context(), o.Out, o.Bundles))(t)))(t); string(got) != want {
		t.Errorf("fidelity:\n got %s\nwant %s", got, want)
	}

	world := exported(t, o.Out, "world")
	if last := world[1]; len(world) != 6 || last.Get("history.0.result").Str != "410" || last.Get("call.arguments.item").Int() != 2 || last.Get("result").Str != "430" {
		t.Errorf("%d true rows, the second %s", len(world), last.Raw)
	}
}

func TestAdvantagesAreTakenRoleByRole(t *testing.T) {
	o := plan(t, chattest.Script(t, take(0, 2), say("1"), say("2"), say("done"), say("done")), profits, agent.Options{RehearseAll: true})
	o.Repeat = 2
	run(t, o)
	// The act rows have the rewards 1, 1 and 0; both rehearse rows have 1.
	got := ""
	for _, row := range exported(t, o.Out, "rehearsal") {
		got += fmt.Sprintf("%s %.3f, ", row.Get("role").Str, row.Get("advantage").Num)
	}
	if want := "act 0.333, rehearse 0.000, rehearse 0.000, act 0.333, act -0.667, "; got != want {
		t.Errorf("got %s", got)
	}
}
