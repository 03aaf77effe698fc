package report_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/eval"
	"github.com/orrery/orrery/runtime/report"
	"github.com/orrery/orrery/runtime/rollout"
)

var (
	totalsTable = regexp.MustCompile(`(?s)class="totals.*?</table>`)
	playerCell  = regexp.MustCompile(`<th scope="row"><a [^>]*>([^<]*)`)
)

// write returns a page, the names of its players and its warnings.
func write(t *testing.T, o report.Options, paths ...string) (page, players, warnings string) {
	o.Warn = func(err error) { warnings += err.Error() }
	page = readFile(t, fixture{t: t, dir: t.TempDir()}.page("page", o, paths...))
	for _, cell := range playerCell.FindAllStringSubmatch(strings.Join(totalsTable.FindAllString(page, -1), ""), -1) {
		players += cell[1] + "; "
	}
	return page, players, warnings
}

func TestAnEvaluationsFolder(t *testing.T) {
	dir := t.TempDir()
	bank := testbundle.Write(t, filepath.Join(dir, "envs"), "bank", testbundle.Bank(t))
	for _, out := range []string{"a", "b"} {
		o := rollout.Options{Out: filepath.Join(dir, "runs", out), Player: rollout.Scripted(mechanisms.Idle), Repeat: 2}
		testenv.Must(eval.Run(t.Context(), []eval.Condition{{Name: "held-out", Bundles: bank}}, o))(t)
	}
	// The folder finds its bundles wherever the two are moved together.
	moved := filepath.Join(t.TempDir(), "moved")
	if err := os.Rename(dir, moved); err != nil {
		t.Fatal(err)
	}
	a, b := filepath.Join(moved, "runs/a"), filepath.Join(moved, "runs/b")
	testenv.Write(t, filepath.Join(a, "unseen.jsonl"), "")
	page, players, warnings := write(t, report.Options{}, a, b)
	if want := "idle, a; idle, b; "; players != want || warnings != "" {
		t.Errorf("got the players %q, want %q; warnings: %s", players, want, warnings)
	}
	if !strings.Contains(page, "21 episodes from a, b.") || strings.Count(page, ">oracle <strong>1.000<") != 1 ||
		!strings.Contains(page, "Any task set") || !strings.Contains(page, "pass^k") || strings.Contains(page, "not scored on the same tasks") {
		t.Errorf("the overview is wrong:\n%s", totalsTable.FindString(page))
	}
	if again, _, _ := write(t, report.Options{}, a, b); again != page {
		t.Error("the same traces gave another page")
	}
	testenv.WantError(t, report.Write(t.Context(), io.Discard, []string{moved}, nil), "holds no .jsonl files")
	testenv.Write(t, filepath.Join(a, "bundles.json"), "{}")
	testenv.WantError(t, report.Write(t.Context(), io.Discard, []string{a}, nil), "bundles.json", "list of the paths")
}

func TestRunsOfOneTaskStayApart(t *testing.T) {
	dir := t.TempDir()
	file := func(name string, task int) string {
		return testenv.Write(t, filepath.Join(dir, name), fmt.Sprintf(`{"format":1,"id":"same","bundle":"b","policy":"p","task":%d,"score":0,"reward":0}`, task))
	}
	hot, cold := file("hot.jsonl", 1), file("cold.jsonl", 1)
	if _, players, _ := write(t, report.Options{}, hot, cold, file("hot2.jsonl", 2), file("cold2.jsonl", 2)); players != "p, hot; p, cold; " {
		t.Errorf("got the players %q", players)
	}
}

func TestABestPlayIsNotShownCutShort(t *testing.T) {
	f, bundle := fixture{t: t, dir: t.TempDir()}, stored+"/1/inventory-0001.orrery"
	var o rollout.Options
	o.Sandbox.Limits.Calls = 2
	if _, _, warnings := write(t, report.Options{Bundles: bundle}, f.play("short", bundle, rollout.Scripted(mechanisms.Blind), o)); !strings.Contains(warnings, "needs more calls") {
		t.Errorf("it warned: %s", warnings)
	}
}

func TestBundlesComeFromATracesSource(t *testing.T) {
	const source = "oci://registry.invalid/envs@sha256:0"
	traces := testenv.Write(t, filepath.Join(t.TempDir(), "t.jsonl"), strings.ReplaceAll(readFile(t, stored+"/2/traces.jsonl"), `{"format"`, `{"source":"`+source+`","format"`))
	var asked []string
	found := report.Options{Fetch: func(source string) (string, error) { asked = append(asked, source); return stored + "/2", nil }}
	if _, _, warnings := write(t, found, traces); warnings != "" || len(asked) != 1 || asked[0] != source {
		t.Errorf("it asked for %q, and warned: %s", asked, warnings)
	}
	down := report.Options{Fetch: func(string) (string, error) { return "", errors.New("the registry is down") }}
	if _, _, warnings := write(t, down, traces); !strings.Contains(warnings, "8 of 8 episodes have no best play") || !strings.Contains(warnings, "is down") {
		t.Errorf("it warned: %s", warnings)
	}
	if _, _, warnings := write(t, report.Options{Bundles: stored + "/2/library.orrery"}, traces); !strings.Contains(warnings, "no bundle was found for 4 of 8 episodes") {
		t.Errorf("it warned: %s", warnings)
	}
}
