// Package interop_test holds the checks of `make interop-bfcl`, on bundles made from the published package.
// It does not import the importer, so that its build for arm64 is short.
package interop_test

import (
	"flag"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/collector"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

var (
	folder = flag.String("bfcl", "", "the folder that `make interop-bfcl` fills")
	engine = flag.String("engine", string(sandbox.Wazero), "what the sample is replayed on")
)

// sampled is the set that is replayed on the slow engines, where each further one would cost an import.
const sampled = "multi_turn_miss_func"

func TestMain(m *testing.M) {
	collector.Pace()
	m.Run()
}

func place(t *testing.T, names ...string) string {
	if *folder == "" {
		t.Skip("it needs BFCL: run `make interop-bfcl`")
	}
	return filepath.Join(*folder, filepath.Join(names...))
}

func TestABundleHoldsBFCLsCodeAndNoAnswer(t *testing.T) {
	b := testenv.Must(bundle.Open(place(t, "envs", "multi_turn_base"+bundle.Extension)))(t)
	if o := b.Provenance.Origin; o.Suite != "BFCL" || o.Version != "2026.3.23" || o.Licence != "Apache-2.0" {
		t.Errorf("its origin is %+v", o)
	}
	copied := 0
	for name, content := range b.Files {
		inside, ok := strings.CutPrefix(name, "app/bfcl_eval/")
		switch {
		case !ok || path.Ext(name) == ".pyc":
		case path.Ext(name) != ".py" || strings.HasPrefix(inside, "data/"):
			t.Errorf("the tools can read %s", name)
		case string(content) != string(testenv.Must(os.ReadFile(place(t, "site", "bfcl_eval", inside)))(t)):
			t.Errorf("%s was edited", name)
		default:
			copied++
		}
	}
	if copied < 8 {
		t.Errorf("it has %d of BFCL's files", copied)
	}
}

// BFCL's checker evaluates source, and no text of the agent's may become a part of that.
func TestAnAgentsTextIsNeverCode(t *testing.T) {
	env := testenv.Must(episode.Open(t.Context(), place(t, "envs", "multi_turn_base"+bundle.Extension), episode.Options{}))(t)
	const leave = `__import__('sys').exit()` // which the checker would not survive
	ep := testenv.Must(env.Start(t.Context(), episode.Setup{TaskID: "multi_turn_base_0"}))(t)
	for _, call := range [][2]string{{leave, `{}`}, {"ls", `{"a=` + leave + `,b": 1}`}, {"ls", `{"a": "'+` + leave + `+'"}`}, {"ls", `"` + leave + `"`}} {
		testenv.Must(ep.Call(t.Context(), call[0], []byte(call[1])))(t)
	}
	if err := ep.Script(t.Context(), "oracle", 0); err != nil {
		t.Fatal(err)
	}
	if o := testenv.Must(ep.Finish(t.Context()))(t); *o.Reward != 1 || o.Fault != "" {
		t.Errorf("it earns %v: %s%s", *o.Reward, o.Reason, o.Fault)
	}
}

// The default engine boots Python and imports BFCL, which would take the interpreter minutes. Each task's
// start, its calls and its checker run on the chosen one.
func TestTheSampleReplays(t *testing.T) {
	b := testenv.Must(bundle.Open(place(t, "envs", sampled+bundle.Extension)))(t)
	env := testenv.Must(episode.Load(t.Context(), b, episode.Options{}))(t)
	env = testenv.Must(env.Twin(t.Context(), b, testenv.Must(sandbox.ParseEngine(*engine))(t)))(t)
	replayed := 0
	for record, err := range trace.Open(place(t, "sample.jsonl")) {
		if err == nil {
			err = env.Replay(t.Context(), record)
		}
		if replayed++; err != nil {
			t.Fatalf("episode %d: %v", replayed, err)
		}
	}
	if t.Logf("%d episodes on %s", replayed, *engine); replayed < 20 {
		t.Error("want at least 20")
	}
}
