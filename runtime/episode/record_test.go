package episode_test

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

// The stored traces have every kind of bundle, view, user and wrong call.
func TestAShedEpisodeGivesWhatAWholeOneDoes(t *testing.T) {
	smaller := 0
	for _, path := range testenv.Must(filepath.Glob("testdata/stored/*/traces.jsonl"))(t) {
		library := testenv.Must(episode.OpenLibrary(filepath.Dir(path), 16))(t)
		for record, err := range trace.Open(path) {
			record = testenv.Must(record, err)(t)
			env := testenv.Must(library.Load(t.Context(), record.Bundle, episode.Options{Limits: record.Limits}))(t)
			whole := testenv.Must(env.Resume(t.Context(), record, len(record.Steps)/3))(t)
			shed := whole.Fork()
			shed.Shed()
			for _, s := range record.Steps[whole.Calls():] {
				if got, want := testenv.Must(shed.Repeat(t.Context(), s))(t), testenv.Must(whole.Repeat(t.Context(), s))(t); !reflect.DeepEqual(got, want) {
					t.Fatalf("%s, episode %s: a call gave %+v, not %+v", path, record.ID, got, want)
				}
			}
			size := shed.Size()
			if size < whole.Size() {
				smaller++
			}
			if !bytes.Equal(testenv.Must(shed.Snapshot())(t), testenv.Must(whole.Snapshot())(t)) || shed.Size() != size {
				t.Errorf("%s, episode %s: the snapshots differ, or taking one undid the shedding", path, record.ID)
			}
			if !reflect.DeepEqual(shed.Fork().Steps(), whole.Steps()) || shed.Instruction() != whole.Instruction() {
				t.Errorf("%s, episode %s: the steps or the instructions differ", path, record.ID)
			}
			if whole.Task() != nil && !reflect.DeepEqual(practised(t, shed), practised(t, whole)) {
				t.Errorf("%s, episode %s: the practice forks differ", path, record.ID)
			}
			if got, want := testenv.Must(shed.Trace(t.Context()))(t), testenv.Must(whole.Trace(t.Context()))(t); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: the trace is\n%+v, not\n%+v", path, got, want)
			}
		}
	}
	if smaller == 0 {
		t.Error("no episode became smaller")
	}
}

func practised(t *testing.T, ep *episode.Episode) *trace.Trace {
	return testenv.Must(testenv.Must(ep.Practice(1))(t).Trace(t.Context()))(t)
}

func TestResultsThatCannotBeMadeAgainAreNoReward(t *testing.T) {
	ep := start(t, load(t, testbundle.Unruly(t), episode.Options{}))
	ep.Shed()
	call(t, ep, "touch", "{}")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if o, err := ep.Finish(cancelled); !errors.Is(err, context.Canceled) || o.Reward != nil || ep.Done() {
		t.Fatalf("got %+v and %v, and done is %t", o, err, ep.Done())
	}
	if finish(t, ep).Reward == nil {
		t.Error("the episode was lost")
	}
}
