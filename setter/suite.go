package setter

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/setting"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/setter/internal/corpus"
)

const (
	suiteFile   = "suite.json"
	suiteFormat = 1
	trainSplit  = "train"
	// The paper's suite is a hundred of these shares: 22 to train, 3 held out and 8 unseen.
	paperShare, paperCount = 33, 3300
)

func (o *GenerateOptions) suiteSplits(passages []corpus.Passage) ([]split, error) {
	count := cmp.Or(o.Count, paperCount)
	switch {
	case o.Suite != "paper":
		return nil, fmt.Errorf("there is no suite %q; the only one is paper", o.Suite)
	case len(o.Families) > 0 || o.Instance != "":
		return nil, setting.Error("a suite has its own families and tasks, so it takes no family or instance", "family", "instance")
	case count%paperShare != 0:
		return nil, fmt.Errorf("the paper suite has %d bundles; a smaller or larger one keeps its proportions, so its count is a multiple of %d", paperCount, paperShare)
	case len(passages) < 2:
		return nil, fmt.Errorf("%s: a suite needs two or more different passages, since train shares none with the rest", o.Corpus)
	}
	shares, trained := count/paperShare, []string{"inventory", "routing", "negotiation"}
	train, rest := passages[:len(passages)*2/3], passages[len(passages)*2/3:]
	// The last split starts where the one before it stopped, to use as many passages as it can.
	turned := 3 * shares % len(rest)
	return []split{
		{trainSplit, 22 * shares, trained, train},
		{"held-out", 3 * shares, trained, rest},
		{"unseen", 8 * shares, []string{"knapsack", "lp", "qp", "stopping", "search", "facility", "scheduling", "tardiness"}, slices.Concat(rest[turned:], rest[:turned])},
	}, nil
}

// A suiteManifest lists a suite's bundles by split.
type suiteManifest struct {
	Format  int            `json:"format"`
	Suite   string         `json:"suite"`
	Seed    uint64         `json:"seed"`
	Request string         `json:"request"`
	Splits  map[string]int `json:"splits"`
	Bundles []*suiteEntry  `json:"bundles"`
}

type suiteEntry struct {
	Path   string `json:"path"`
	Split  string `json:"split"`
	Family string `json:"family"`
	// Digest is the SHA-256 of the file. Task and Passage are those of its pinned task and its passage.
	Digest  string `json:"digest"`
	Task    string `json:"task"`
	Passage string `json:"passage"`
}

func newSuiteEntry(o *order, id string, task []byte) *suiteEntry {
	return &suiteEntry{o.name + bundle.Extension, o.split, o.Family.Name, id, taskDigest(task), o.Passage.Hash()}
}

func taskDigest(task []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(jsontext.Canonical(task)))
}

func suiteRequest(orders []*order) string {
	requests := make([]any, len(orders))
	for i, o := range orders {
		requests[i] = o.request
	}
	return digest(requests...)
}

func (r *run) checkSuiteFile(orders []*order) error {
	var old suiteManifest
	path := filepath.Join(r.Out, suiteFile)
	err := readRecord(path, &old)
	if err == nil && old.Request == suiteRequest(orders) {
		return nil
	}
	return r.mayReplace(path, err)
}

func (r *run) writeSuite(orders []*order, entries []*suiteEntry) error {
	slices.SortFunc(entries, func(a, b *suiteEntry) int { return cmp.Compare(a.Path, b.Path) })
	m := suiteManifest{suiteFormat, r.Suite, r.Seed, suiteRequest(orders), map[string]int{}, entries}
	first := map[string]*suiteEntry{}
	for _, e := range entries {
		m.Splits[e.Split]++
		// Seeds differ, but at a very small size two of them can draw one task.
		if other := first[e.Task]; other == nil {
			first[e.Task] = e
		} else if (other.Split == trainSplit) != (e.Split == trainSplit) {
			return fmt.Errorf("%s and %s have the same task, so this is no suite; use a larger size", other.Path, e.Path)
		}
	}
	return writeRecord(filepath.Join(r.Out, suiteFile), m)
}
