package eval_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/eval"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/runtime/trace"
)

// brittle is an oracle in the hidden view, and gives up in any other.
var brittle = rollout.Player{Policy: "brittle", Play: func(ctx context.Context, ep *episode.Episode, seed uint64) (*trace.Trace, error) {
	if ep.View() != mechanisms.Hidden {
		return ep.Trace(ctx)
	}
	return rollout.Scripted(mechanisms.Oracle).Play(ctx, ep, seed)
}}

func TestAShiftIsMeasuredOnTheSameTasks(t *testing.T) {
	dir := t.TempDir()
	c := testbundle.Unruly(t)
	base := testbundle.Write(t, dir, "base", c)
	c.Manifest.Title = "shifted"
	conditions := []eval.Condition{
		{Name: "base", Bundles: base},
		{Name: "shift", Bundles: testbundle.Write(t, dir, "shifted", c), View: mechanisms.Informed, Against: "base"},
	}
	o := rollout.Options{Out: filepath.Join(dir, "a"), Player: brittle, Tasks: 4, Repeat: 2}
	rows := testenv.Must(eval.Run(t.Context(), conditions, o))(t)
	if len(rows) != 2 || rows[0].Reward.Mean != 1 || rows[0].Drop != nil || rows[0].Tasks != 4 || *rows[0].Equal != 1 {
		t.Fatalf("got %+v", rows)
	}
	if r := rows[1]; r.Reward.Mean != 0 || r.Drop == nil || r.Drop.String() != "1.000 [1.000, 1.000]" {
		t.Errorf("the shift gave %+v", r)
	}
	if s := rows[1].Scripted; len(s) != 7 || s[mechanisms.Oracle] != 1 || s[mechanisms.Default] != 0 {
		t.Errorf("the scripted policies gave %v", s)
	}

	o.Out, o.Player, o.Tasks = filepath.Join(dir, "b"), rollout.Scripted(mechanisms.Idle), 3
	testenv.Must(eval.Run(t.Context(), conditions, o))(t)
	compared := testenv.Must(eval.Compare(filepath.Join(dir, "a"), o.Out))(t)
	if c := compared[0]; len(compared) != 2 || c.Condition != "base" || c.Pairs != 3 || c.Unpaired != 1 || c.Difference.Mean != 1 || compared[1].Difference.Mean != 0 {
		t.Errorf("got %+v", compared)
	}

	o.Out, o.Seed = filepath.Join(dir, "c"), 9
	testenv.Must(eval.Run(t.Context(), conditions, o))(t)
	_, err := eval.Compare(filepath.Join(dir, "a"), o.Out)
	testenv.WantError(t, err, "share no task")
}

func TestARowSaysWhyItsRewardIsLow(t *testing.T) {
	dir := t.TempDir()
	testbundle.Write(t, filepath.Join(dir, "envs"), "bank", testbundle.Bank(t))
	testbundle.Write(t, filepath.Join(dir, "envs"), "unruly", testbundle.Unruly(t))
	stumbling := rollout.Player{Policy: "stumbling", Play: func(ctx context.Context, ep *episode.Episode, _ uint64) (*trace.Trace, error) {
		for _, tool := range []string{"no_such_tool", "crash"} {
			if _, err := ep.Call(ctx, tool, []byte("{}")); err != nil {
				return nil, err
			}
		}
		if ep.TaskID() == "" || ep.TaskID() == "brief" {
			ep.CutOff("content_filter")
		}
		played, err := ep.Trace(ctx)
		if err == nil && ep.TaskID() == "pay" {
			played.Stop = "turn_limit"
		}
		return played, err
	}}
	o := rollout.Options{Out: filepath.Join(dir, "a"), Player: stumbling}
	rows := testenv.Must(eval.Run(t.Context(), []eval.Condition{{Name: "c", Bundles: filepath.Join(dir, "envs")}}, o))(t)
	got := ""
	for _, r := range rows {
		got += fmt.Sprintln(r.Family, r.TaskSet, r.Episodes, r.Troubles, r.Unscored)
	}
	if want := "bank true 2 {2 map[quit:1 turn_limit:1] 3 6 1 map[content_filter:1]} []\n" +
		"all false 2 {2 map[quit:1 turn_limit:1] 4 8 2 map[content_filter:2]} [knapsack]\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	o.Out = filepath.Join(dir, "b")
	_, err := eval.Run(t.Context(), []eval.Condition{{Name: "c", Bundles: filepath.Join(dir, "envs", "unruly.orrery")}}, o)
	testenv.WantError(t, err, "no episode in it has a reward", "content_filter 1")
}

func TestRegretAddsUpInTheOrderOfPlay(t *testing.T) {
	dir := t.TempDir()
	write := func(name string, taskAndReward ...float64) string {
		text := ""
		for pair := range slices.Chunk(taskAndReward, 2) {
			text += fmt.Sprintf(`{"format":1,"bundle":"b","family":"f","task":%v,"score":0,"reward":%v}`+"\n", pair[0], pair[1])
		}
		return testenv.Write(t, filepath.Join(dir, name), text)
	}
	with := write("with", 1, 0, 2, 0.75, 3, 1)
	got := testenv.Must(eval.Regrets(with, write("without", 3, 0.5, 1, 0.25, 2, 0)))(t)
	if want := "[{1 f 1 0.75} {2 f 1.25 1.75} {3 f 1.25 2.25}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
	filtered := testenv.Write(t, filepath.Join(dir, "filtered"), string(testenv.Must(os.ReadFile(write("rest", 3, 0.5, 1, 0.25)))(t))+
		`{"format":2,"bundle":"b","family":"f","task":2,"end":"cut_off"}`+"\n")
	if got = testenv.Must(eval.Regrets(with, filtered))(t); fmt.Sprint(got) != "[{1 f 1 0.75} {3 f 1 1.25}]" {
		t.Errorf("with the second task cut off, got %v", got)
	}
	_, err := eval.Regrets(with, write("other", 1, 0))
	testenv.WantError(t, err, "in episode 2")
}
