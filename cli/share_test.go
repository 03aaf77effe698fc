package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/share/registrytest"
	"github.com/orrery/orrery/internal/signature/keytest"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/bundle"
)

func TestAReferenceServesWhereverAPathDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	r := registrytest.New(t)
	tag := r.Ref("v1")
	orrery(t, "generate --out envs/train --count 2 --family knapsack", "", 0)
	pin := gjson.Get(orrery(t, "push envs "+tag+" --json", "", 0), "reference").Str
	orrery(t, "push envs "+tag, "", 0, "uploaded 0 of 2 layers", pin)
	orrery(t, "rollout "+tag+" --policy oracle --out shared.jsonl", "", 0, "using "+pin, "2 episodes")
	orrery(t, "inspect "+tag, "", exitRefused, "such as "+tag+"/train/knapsack-0001")
	r.Close()

	orrery(t, "rollout envs --policy oracle --out own.jsonl", "", 0)
	if shared := readFile(t, "shared.jsonl"); strings.Count(shared, pin) != 2 || strings.ReplaceAll(shared, `"source":"`+pin+`",`, "") != readFile(t, "own.jsonl") {
		t.Error("the source should be all that tells a run of a reference from a run of its folder")
	}
	for _, c := range []struct{ line, says string }{
		{"rollout envs --policy oracle --out shared.jsonl", "2 episodes"},
		{"replay shared.jsonl", "confirmed"},
		{"replay own.jsonl --bundles REF", "confirmed"},
		{"inspect REF/train/knapsack-0002", pin},
		{"play REF/train/knapsack-0002 --out played.jsonl", `"reward"`},
		{"replay played.jsonl", "confirmed"},
		{"play REF --from own.jsonl --step 0", `"reward"`},
		{"verify REF/train", "2 verified"},
		{"export REF --format verl --out rows.jsonl", "2 rows"},
		{"report own.jsonl --bundles REF --out report.html", "report.html"},
		{"report shared.jsonl --out sourced.html", "sourced.html"},
		{"eval REF --policy oracle --out run --json", `"source":"` + pin},
		{"eval splits REF --policy oracle --out splits --json", `"source":"` + pin},
		{"push REF ./layout:v1", pin[strings.Index(pin, "@"):]},
		{"pull layout:v1 --out pulled", "2 bundles"},
	} {
		orrery(t, strings.ReplaceAll(c.line, "REF", pin), "", 0, c.says)
	}
	if strings.Contains(readFile(t, "sourced.html"), "No bundle was found") {
		t.Error("the report did not follow its traces' source")
	}
	orrery(t, "replay own.jsonl", "", exitRefused, "records no source", "--bundles")
	orrery(t, "sign "+pin+" --key absent", "", exitRefused, "pull the bundles")
}

func TestSigningAndClaims(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("ORRERY_CACHE", t.TempDir())
	ada, eve, path := keytest.New(t, "ada@example.com"), keytest.New(t, "eve"), filepath.Join("envs", "knapsack-0001.orrery")
	const generate = "generate --out envs --count 1 --family knapsack --license MIT --version 1.2 --description Hampers --author "
	orrery(t, generate+"Ada\x1b[2J\u202e", "", 0)
	orrery(t, generate+"Eve", "", exitRefused, "--force")
	orrery(t, generate+strings.Repeat("x", 300), "", exitRefused, "at most 256 characters")
	orrery(t, "verify envs --signers "+ada.Signers, "", exitFailed, "it is not signed")
	orrery(t, "verify envs --signers=", "", exitRefused, "give the path")
	orrery(t, "sign envs --key "+ada.Path, "", 0, "1 bundle signed by ssh-ed25519 SHA256:")
	orrery(t, "sign envs --key "+ada.Path, "", 0, "1 from before")
	orrery(t, "sign envs --key "+eve.Path, "", exitRefused, "another key's", "--force")
	orrery(t, "verify envs --signers "+ada.Signers, "", 0, "1 verified, 1 signed by ada@example.com")
	orrery(t, "inspect "+path, "", 0, "claimed author", `Ada\u001b[2J\u202e`, "claimed licence", "MIT", "claimed version", "Hampers", "by the key ssh-ed25519")
	orrery(t, "inspect "+path+" --signers "+ada.Signers, "", 0, "by ada@example.com")
	orrery(t, "inspect "+path+" --signers "+eve.Signers, "", exitFailed, "does not list")
	orrery(t, "push envs layout", "", 0, "1 signature")
	orrery(t, "pull layout --out pulled --signers "+eve.Signers, "", exitFailed, "does not list")
	orrery(t, "pull layout --out pulled --signers "+ada.Signers, "", 0, "signed by ada@example.com")

	b := testenv.Must(bundle.Open(path))(t)
	b.Manifest.About.Author = "Eve"
	testenv.Write(t, path, testenv.Must(bundle.Encode(b.Contents))(t))
	orrery(t, "verify envs --signers "+ada.Signers, "", exitFailed, "its signature does not match")
	orrery(t, "inspect "+path, "", 0, "not valid")
	orrery(t, "sign envs --key "+eve.Path+" --force", "", 0)
	orrery(t, "verify envs --signers "+eve.Signers, "", 0, "signed by eve")
}
