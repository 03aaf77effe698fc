package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/chat/chattest"
	"github.com/orrery/orrery/internal/testenv"
)

// amongStored moves to a copy of testdata/stored/1, with the bundles that its files name.
func amongStored(t *testing.T) {
	dir, episodes := t.TempDir(), filepath.Join(testenv.Root(t), "runtime", "episode", "testdata", "stored")
	if err := os.CopyFS(dir, os.DirFS("testdata/stored/1")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	for _, name := range []string{"2/library.orrery", "1-family-v2/knapsack-0001.orrery"} {
		testenv.Write(t, filepath.Join("envs", filepath.Base(name)), readFile(t, filepath.Join(episodes, name)))
	}
}

func TestStoredSelectionsChooseTheirTasks(t *testing.T) {
	amongStored(t)
	orrery(t, "export envs --selection selection.jsonl --split train --format trl --out train.jsonl", "", 0)
	seeds, tasks := column(t, "train.jsonl", "seed").Raw, column(t, "train.jsonl", "task").Raw
	if !strings.Contains(seeds, "3291404064980058,8927831585389962") || strings.Contains(seeds, "2710341469338331") || !sameItems(tasks, `["brief","emma"]`) {
		t.Errorf("the train split has the seeds %s and the tasks %s", seeds, tasks)
	}
	orrery(t, "rollout envs --selection selection-fresh.jsonl --tasks 3 --policy oracle --out fresh.jsonl", "", 0, "3 episodes")
}

func TestAStoredEvaluationPlaysAndPaysForNothingAgain(t *testing.T) {
	amongStored(t)
	if out := testenv.Must(process(t, "report eval --out report.html").CombinedOutput())(t); strings.Contains(string(out), "warning") {
		t.Errorf("bundles.json should lead the report to the bundle: %s", out)
	}
	line := "eval envs/library.orrery --model scripted --user-model scripted --max-calls 4 --input-price 1 --output-price 10 --out eval --base-url " + chattest.Script(t).URL
	orrery(t, line, "", 0, "0.333 [0.000, 1.000]", "13000 tokens in and 1300 out, which cost 0.026")
	orrery(t, "replay eval/episodes.jsonl --bundles envs", "", 0, "3 episodes")
}

func TestAStoredLayoutIsPulledCheckedAndPushedAsItWas(t *testing.T) {
	const digest = "@sha256:7f3ef4b790ccb50f6d1445bd3783993d9cf6ea4be3547ca8d675aadb6a849810"
	t.Setenv("ORRERY_CACHE", t.TempDir())
	amongStored(t)
	orrery(t, "pull layout:v1 --out pulled", "", 0, digest)
	orrery(t, "inspect pulled/train/library.orrery --signers allowed_signers", "", 0, "by stored@example.com")
	orrery(t, "census pulled --json", "", 0, `"listed_tasks":3`, `"rejected":1`, `"cost":0.002`)
	orrery(t, "push pulled again:v1", "", 0, digest)
}
