package audit_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/audit"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/runtime/trace"
)

const tasks = 8

func played(t *testing.T, player rollout.Player, view mechanisms.View) string {
	dir := t.TempDir()
	o := rollout.Options{Bundles: testbundle.Write(t, dir, "a", testbundle.Unruly(t)), Out: filepath.Join(dir, "out.jsonl"), Player: player, Tasks: tasks, View: view}
	testenv.Must(rollout.Run(t.Context(), o))(t)
	return o.Out
}

func audited(t *testing.T, path string) (findings []audit.Finding, flags map[audit.Flag]int) {
	flags = map[audit.Flag]int{}
	err := audit.File(t.Context(), path, 10, func(f audit.Finding) error {
		findings = append(findings, f)
		for _, flag := range f.Flags {
			flags[flag]++
		}
		return nil
	})
	if err != nil || len(findings) != tasks {
		t.Fatalf("%d findings, error %v", len(findings), err)
	}
	return findings, flags
}

// The oracle acts on values that it never paid for, as an agent with a leak would.
func TestALeakIsFlaggedAndHonestPlayIsNot(t *testing.T) {
	leaked, flags := audited(t, played(t, rollout.Scripted(mechanisms.Oracle), mechanisms.Hidden))
	if flags[audit.Unprobed] != tasks {
		t.Errorf("the oracle's flags are %v", flags)
	}
	for _, f := range leaked {
		if *f.Redrawn >= 1 || *f.AllRedrawn > 0.6 {
			t.Errorf("episode %d keeps %v and %v of a reward that it did not earn", f.Episode, *f.Redrawn, *f.AllRedrawn)
		}
	}
	honest, flags := audited(t, played(t, rollout.Scripted(mechanisms.Online), mechanisms.Hidden))
	if flags[audit.Unprobed]+flags[audit.Unsupported]+flags[audit.Fault] != 0 || honest[0].Probes == 0 {
		t.Errorf("the online policy's flags are %v, with %d probes", flags, honest[0].Probes)
	}
	for _, view := range []mechanisms.View{mechanisms.Informed, mechanisms.Written} {
		if shown, flags := audited(t, played(t, rollout.Scripted(mechanisms.Oracle), view)); len(flags) != 0 || shown[0].Redrawn != nil {
			t.Errorf("nothing is hidden in the %s view, but the flags are %v", view, flags)
		}
	}
}

func TestFaultsAndForgedRewardsAreFlagged(t *testing.T) {
	path := played(t, rollout.Player{Play: func(ctx context.Context, ep *episode.Episode, _ uint64) (*trace.Trace, error) {
		if _, err := ep.Call(ctx, "crash", nil); err != nil {
			return nil, err
		}
		return ep.Trace(ctx)
	}}, mechanisms.Hidden)
	testenv.Write(t, path, bytes.Replace(testenv.Must(os.ReadFile(path))(t), []byte(`"reward":0`), []byte(`"reward":1`), 1))
	findings, flags := audited(t, path)
	if flags[audit.Fault] != tasks || flags[audit.Unsupported] != 1 || !slices.Contains(findings[0].Flags, audit.Unsupported) {
		t.Errorf("the flags are %v", flags)
	}
}
