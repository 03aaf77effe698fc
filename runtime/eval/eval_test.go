package eval_test

import (
	"context"
	"path/filepath"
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
	if s := rows[1].Scripted; len(s) != 6 || s[mechanisms.Oracle] != 1 || s[mechanisms.Default] != 0 {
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
