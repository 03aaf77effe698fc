package serve

import (
	"os"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
)

// The files in testdata/stored are never rewritten. These come from one server of this bundle,
// on which an agent had greeted the visitor of the task "any" and lent them the right book.
func storedLibrary() Options {
	return Options{Bundles: "../episode/testdata/stored/2/library.orrery"}
}

func stored(t *testing.T, name string) string {
	return string(testenv.Must(os.ReadFile("testdata/stored/" + name))(t))
}

func TestAStoredSealedSnapshotGoesOn(t *testing.T) {
	o := storedLibrary()
	o.SnapshotKey = "a key for the stored snapshot"
	f := newFixture(t, o)
	path := pathOf(f.ok("POST /v1/restore", object{"snapshot": stored(t, "sealed-1.snapshot")}))
	has(t, f.ok("POST "+path+"/call", object{"say": "Here."}), "user", `"Thank you."`)
	has(t, f.ok("POST "+path+"/outcome", nil), "reward", "1", "calls", "3")
}

func TestAStoredCurriculumIsRestoredWhole(t *testing.T) {
	f, saved := newFixture(t, storedLibrary()), stored(t, "curriculum-1.json")
	f.ok("PUT /v1/curricula/kept", saved)
	equal(t, "the curriculum", f.ok("GET /v1/curricula/kept", nil).Raw, saved)
}

// It has the records that journal-1 lacks: a curriculum, groups, words to a user and a restored snapshot.
func TestAStoredJournalOfAMixGoesOn(t *testing.T) {
	o := storedLibrary()
	o.Journal = t.TempDir()
	if err := os.CopyFS(o.Journal, os.DirFS("testdata/stored/journal-1-mix")); err != nil {
		t.Fatal(err)
	}
	f := newFixture(t, o)
	has(t, f.ok("POST /v1/picks", object{"mix": "library", "group": "open"}), "task", `"emma"`)
	// A group that had been forgotten would have been counted again.
	equal(t, "the curriculum", f.ok("GET /v1/curricula/default", nil).Raw, stored(t, "curriculum-1.json"))

	open := f.ok("GET /v1/episodes", nil).Get("episodes").Array()
	equal(t, "open episodes", len(open), 2)
	for _, e := range open {
		has(t, f.ok("POST /v1/episodes/"+e.Get("episode").Str+"/outcome", nil), "reward", "1")
	}
}
