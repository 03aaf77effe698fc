// Package importertest unpacks the fixtures of importers, and plays what they import.
package importertest

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/orrery/orrery/internal/importer"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

// Unpack writes the files of a txtar archive to a temporary folder, and returns that.
func Unpack(t *testing.T, archive string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, testenv.Must(txtar.FS(testenv.Must(txtar.ParseFile(archive))(t)))(t)); err != nil {
		t.Fatal(err)
	}
	return dir
}

// Load builds an environment as a thin bundle, and loads it.
func Load(t *testing.T, e importer.Environment) (*episode.Environment, bundle.Admission) {
	t.Helper()
	e.Python.Thin = true
	b := testenv.Must(bundle.Decode(testenv.Must(e.Build(t.Context(), nil))(t)))(t)
	return testenv.Must(episode.Load(t.Context(), b, episode.Options{}))(t), b.Admission
}

// WantLines fails the test unless each line begins as the wanted one does.
func WantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	for i := range max(len(got), len(want)) {
		if len(got) != len(want) || !strings.HasPrefix(got[i], want[i]) {
			t.Errorf("got %q, want %q", got, want)
			return
		}
	}
}

// A Play is an episode and what must come of it.
type Play struct {
	Name, Task string
	// Each step is `TOOL ARGUMENTS`, `say WORDS`, or `bye WORDS`, after which the user leaves.
	// It may end with ` => RESULT`, or with ` => START…`.
	Steps  []string
	End    trace.End
	Reward float64
}

// Check plays each one, and replays its trace.
func Check(t *testing.T, env *episode.Environment, plays []Play) {
	for _, p := range plays {
		t.Run(p.Name, func(t *testing.T) {
			ep := testenv.Must(env.Start(t.Context(), episode.Setup{TaskID: p.Task}))(t)
			for _, line := range p.Steps {
				do(t, ep, line)
			}
			got := testenv.Must(ep.Trace(t.Context()))(t)
			if *got.Reward != p.Reward || got.Fault != "" || p.End != "" && got.End != p.End {
				t.Errorf("reward %v, end %s, reason %q, fault %q; want %v %s", *got.Reward, got.End, got.Reason, got.Fault, p.Reward, p.End)
			}
			if err := env.Replay(t.Context(), got); err != nil {
				t.Error(err)
			}
		})
	}
}

func do(t *testing.T, ep *episode.Episode, line string) {
	action, want, checked := strings.Cut(line, " => ")
	verb, rest, _ := strings.Cut(action, " ")
	if verb == "say" || verb == "bye" {
		testenv.Must(ep.Say(t.Context(), rest, &episode.Answer{Text: "I see.", Ends: verb == "bye"}))(t)
		return
	}
	step := testenv.Must(ep.Call(t.Context(), verb, []byte(rest)))(t)
	start, open := strings.CutSuffix(want, "…")
	if got := step.Text(); checked && got != want && (!open || !strings.HasPrefix(got, start)) {
		t.Errorf("%s gave %q, want %q", action, got, want)
	}
}
