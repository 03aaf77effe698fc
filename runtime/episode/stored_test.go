package episode_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

// The files in testdata/stored are the proof that what a release stored keeps opening.
// Never change one: a new format adds a folder. Each snapshot was taken in the middle
// of the episode whose ID it is named for.
func TestStoredFilesOpenAndReplay(t *testing.T) {
	traces := testenv.Must(filepath.Glob("testdata/stored/*/traces.jsonl"))(t)
	if len(traces) == 0 {
		t.Fatal("no stored files")
	}
	for _, path := range traces {
		dir := filepath.Dir(path)
		library := testenv.Must(episode.OpenLibrary(dir, 16))(t)
		snapshots := testenv.Must(filepath.Glob(filepath.Join(dir, "*.snapshot")))(t)
		for _, engine := range sandbox.Engines() {
			resumed := 0
			for record, err := range trace.Open(path) {
				record = testenv.Must(record, err)(t)
				env := testenv.Must(library.Load(t.Context(), record.Bundle, episode.Options{Engine: engine, Limits: record.Limits}))(t)
				if err := env.Replay(t.Context(), record); err != nil {
					t.Errorf("%s, episode %s, on %s: %v", path, record.ID, engine, err)
				}
				for _, snapshot := range snapshots {
					if strings.TrimSuffix(filepath.Base(snapshot), ".snapshot") == record.ID {
						resumeTo(t, env, snapshot, record)
						resumed++
					}
				}
			}
			if resumed == 0 || resumed != len(snapshots) {
				t.Errorf("%s: resumed %d of %d snapshots", dir, resumed, len(snapshots))
			}
			t.Logf("%s: confirmed on %s", dir, engine)
		}
	}
}

func resumeTo(t *testing.T, env *episode.Environment, snapshot string, record *trace.Trace) {
	ep := testenv.Must(env.Restore(t.Context(), testenv.Must(os.ReadFile(snapshot))(t)))(t)
	for _, s := range record.Steps[ep.Calls():] {
		call(t, ep, s.Tool, string(s.Arguments))
	}
	if got := finish(t, ep).Digest; got != record.Digest {
		t.Errorf("%s ends with the digest %s, want %s", snapshot, got, record.Digest)
	}
}
