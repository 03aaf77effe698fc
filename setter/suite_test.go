package setter

import (
	"errors"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/bundle"
)

func TestThePaperSuiteHasThePapersSplit(t *testing.T) {
	o := GenerateOptions{Suite: "paper"}
	splits, families, names := map[string]int{}, map[string]int{}, map[string]bool{}
	inTrain := map[any]bool{}
	for _, next := range testenv.Must(o.plan(offlineSetter))(t) {
		splits[next.split]++
		families[next.Family.Name]++
		names[next.name] = true
		for _, part := range []any{next.Passage.Hash(), next.taskSeed} {
			if was, seen := inTrain[part]; seen && was != (next.split == trainSplit) {
				t.Fatalf("%s shares %v with train", next.name, part)
			}
			inTrain[part] = next.split == trainSplit
		}
	}
	if !maps.Equal(splits, map[string]int{"train": 2200, "held-out": 300, "unseen": 800}) || len(names) != 3300 || len(families) != 11 || families["lp"] != 100 {
		t.Errorf("%d names in %v and %v", len(names), splits, families)
	}
}

func TestAStoryIsNotTiedToAFamilyOrItsRules(t *testing.T) {
	o := GenerateOptions{Suite: "paper"}
	met := map[string]map[string]bool{}
	for _, next := range testenv.Must(o.plan(offlineSetter))(t) {
		key := next.split + " " + next.Family.Name
		if next.split == trainSplit {
			key += " " + next.Rules.String()
		}
		if met[key] == nil {
			met[key] = map[string]bool{}
		}
		met[key][next.Passage.ID] = true
	}
	// Train has 56 passages, and the other splits 28.
	for key, passages := range met {
		if least := 24; len(passages) < least || strings.HasPrefix(key, trainSplit) && len(passages) < 2*least {
			t.Errorf("%s meets only %d passages", key, len(passages))
		}
	}
}

func TestASuiteWithATaskOnBothSidesIsRefused(t *testing.T) {
	r := &run{GenerateOptions: GenerateOptions{Out: t.TempDir()}}
	err := r.writeSuite(nil, []*suiteEntry{{Path: "train/a", Split: "train", Task: "1"}, {Path: "held-out/b", Split: "held-out", Task: "1"}})
	testenv.WantError(t, err, "held-out/b and train/a have the same task")
}

func TestASuitesManifestListsItsFiles(t *testing.T) {
	if !testenv.Long() {
		t.Skip("the smallest suite has 33 bundles")
	}
	o := GenerateOptions{Suite: "paper", Count: paperShare}
	o.Out = mustGenerate(t, o)
	var m suiteManifest
	if err := readRecord(filepath.Join(o.Out, suiteFile), &m); err != nil || len(m.Bundles) != o.Count || m.Splits["unseen"] != 8 {
		t.Fatalf("%v: %+v", err, m)
	}
	for _, e := range m.Bundles {
		b := testenv.Must(bundle.Open(filepath.Join(o.Out, e.Path)))(t)
		if b.ID != e.Digest || b.Provenance.PassageHash != e.Passage || taskDigest(b.Task) != e.Task || !strings.HasPrefix(e.Path, e.Split+"/") {
			t.Errorf("the manifest has %+v for the bundle %s", e, b.ID)
		}
	}
	before := folder(t, o.Out)
	if s := testenv.Must(Generate(t.Context(), o))(t); s.Resumed != o.Count || !maps.Equal(folder(t, o.Out), before) {
		t.Errorf("a second run gave %+v, or other files", s)
	}
	o.Seed++
	if _, err := Generate(t.Context(), o); !errors.Is(err, files.ErrExists) {
		t.Errorf("another suite in the same folder: %v", err)
	}
}
