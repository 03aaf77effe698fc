package rollout_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/runtime/trace"
)

// twelve describes a run of two bundles, three tasks and two repeats.
func twelve(t *testing.T) rollout.Options {
	dir := t.TempDir()
	c := testbundle.Unruly(t)
	testbundle.Write(t, dir, "a", c)
	c.Manifest.Title = "another"
	testbundle.Write(t, dir, "b", c)
	return rollout.Options{Bundles: dir, Out: filepath.Join(dir, "out.jsonl"), Player: rollout.Scripted(mechanisms.Random), Tasks: 3, Repeat: 2}
}

func run(t *testing.T, o rollout.Options) (rollout.Summary, []byte) {
	t.Helper()
	summary := testenv.Must(rollout.Run(t.Context(), o))(t)
	return summary, testenv.Must(os.ReadFile(o.Out))(t)
}

func TestAGroupSharesATaskAndGroupsDoNot(t *testing.T) {
	o := twelve(t)
	run(t, o)
	tasks, groups, digests := map[string]string{}, map[string]int{}, map[string]bool{}
	for record, err := range trace.Open(o.Out) {
		if err != nil {
			t.Fatal(err)
		}
		tasks[string(record.Task)] = record.Group
		groups[record.Group]++
		digests[record.Digest] = true
	}
	if len(tasks) != 6 || len(groups) != 6 || len(digests) != 12 {
		t.Errorf("%d tasks, %d groups, %d different plays", len(tasks), len(groups), len(digests))
	}
	if s, err := rollout.Replay(t.Context(), rollout.ReplayOptions{Traces: o.Out, Bundles: o.Bundles}); err != nil || s.Episodes != 12 {
		t.Errorf("replay confirmed %d episodes: %v", s.Episodes, err)
	}
}

func TestARunCutAnywhereGoesOnToTheSameFile(t *testing.T) {
	o := twelve(t)
	_, whole := run(t, o)
	first := bytes.IndexByte(whole, '\n') + 1
	for _, length := range []int{0, 4, 45, first - 1, first, first + 200, len(whole) / 2, len(whole)} {
		testenv.Write(t, o.Out, whole[:length])
		s, again := run(t, o)
		if !bytes.Equal(again, whole) || s.Episodes != 12 || s.Resumed != bytes.Count(whole[:length], []byte("\n")) {
			t.Errorf("cut at %d: %+v, same file: %t", length, s, bytes.Equal(again, whole))
		}
	}
}

func TestAnotherRunsOutputIsLeftAlone(t *testing.T) {
	o := twelve(t)
	_, whole := run(t, o)
	o.Player = rollout.Scripted(mechanisms.Oracle)
	line, _, _ := bytes.Cut(whole, []byte("\n"))
	for _, other := range [][]byte{whole, line, []byte("notes"), []byte(`{"format":"csv"}`)} {
		testenv.Write(t, o.Out, other)
		_, err := rollout.Run(t.Context(), o)
		testenv.WantError(t, err, o.Out, "already exists")
		if !bytes.Equal(testenv.Must(os.ReadFile(o.Out))(t), other) {
			t.Errorf("%.20s was overwritten", other)
		}
	}
	o.Force = true
	if s, _ := run(t, o); s.Episodes != 12 || s.MeanReward != 1 {
		t.Errorf("with force: %+v", s)
	}
}

func TestAFailingPlayerLosesNoFinishedEpisode(t *testing.T) {
	o := twelve(t)
	scripted, outage, played := o.Player.Play, errors.New("outage"), 0
	o.Player.Concurrency = 1
	o.Player.Play = func(ctx context.Context, ep *episode.Episode, seed uint64) (*trace.Trace, error) {
		if played++; played == 6 {
			return nil, outage
		}
		return scripted(ctx, ep, seed)
	}
	if s, err := rollout.Run(t.Context(), o); !errors.Is(err, outage) || s.Episodes != 5 {
		t.Fatalf("%+v, error %v", s, err)
	}
	if s, _ := run(t, o); s.Resumed != 5 || s.Episodes != 12 {
		t.Errorf("after the outage: %+v", s)
	}
}

func TestReplayNamesTheEpisode(t *testing.T) {
	o := twelve(t)
	_, whole := run(t, o)
	lines := bytes.SplitAfter(whole, []byte("\n"))
	for _, n := range []int{4, 9} {
		lines[n] = bytes.Replace(lines[n], []byte(`"move":{"name":"`), []byte(`"move":{"name":"x`), 1)
	}
	testenv.Write(t, o.Out, bytes.Join(lines, nil))
	_, err := rollout.Replay(t.Context(), rollout.ReplayOptions{Traces: o.Out, Bundles: o.Bundles})
	testenv.WantError(t, err, "out.jsonl: episode 5: step 1: move differs")

	_, err = rollout.Replay(t.Context(), rollout.ReplayOptions{Traces: o.Out, Bundles: filepath.Join(o.Bundles, "b.orrery")})
	testenv.WantError(t, err, "episode 1: its bundle", "(a) is not in")
}

// Both IDs were written by the first release: one by its command, and one by a caller who set no limits.
func TestAStoredRunIsResumed(t *testing.T) {
	o := rollout.Options{Bundles: "../episode/testdata/stored/1/inventory-0001.orrery", Out: filepath.Join(t.TempDir(), "out.jsonl"), Player: rollout.Scripted(mechanisms.Idle)}
	_, written := run(t, o)
	const byCommand, byCaller = "fbeaf4d23d933f0592cc", "1d4e7f73c6f3622e2cc3"
	if !bytes.Contains(written, []byte(byCommand)) {
		t.Errorf("the ID has moved: %.100s", written)
	}
	testenv.Write(t, o.Out, bytes.Replace(written, []byte(byCommand), []byte(byCaller), 1))
	if s, _ := run(t, o); s.Resumed != 1 || s.Episodes != 1 {
		t.Errorf("%+v", s)
	}
}
