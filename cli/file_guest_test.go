package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms/catalogue"
)

func TestABundleOutlivesItsFamilyFile(t *testing.T) {
	inFolder(t)
	text := strings.Replace(testenv.Must(catalogue.Lookup("orienteering"))(t).File, "name: orienteering", "name: my_rounds", 1)
	testenv.Write(t, "mine.family", text)
	orrery(t, "prompt mine.family", "", 0, "call_at(site)", "which is not Go's", "--family mine.family")
	orrery(t, "generate --family mine.family --count 1 --out envs", "", 0, "1 bundle admitted", "run `orrery families check FILE` for my_rounds\n")
	if err := os.Remove("mine.family"); err != nil {
		t.Fatal(err)
	}
	const made = "envs/my_rounds-0001.orrery"
	orrery(t, "inspect --family-file "+made, "", 0, text)
	orrery(t, "inspect --family-file a.orrery", "", exitRefused, "no family file")
	orrery(t, "verify envs", "", 0, "verified")
	orrery(t, "play "+made, "", 0, "field sales agent")
	orrery(t, "rollout envs --policy oracle --tasks 2 --out oracle.jsonl", "", 0, "mean reward 1.000")
	orrery(t, "replay oracle.jsonl --bundles envs", "", 0, "2 episodes")
	orrery(t, "audit oracle.jsonl --redraws 2", "", 0, "unprobed_win")
	orrery(t, "report oracle.jsonl --out report.html", "", 0, "report.html")
}
