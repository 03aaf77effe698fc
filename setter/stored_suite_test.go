package setter

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
)

// Users' scripts read suite.json, so no key of it may be lost, renamed or respelt.
func TestAStoredSuiteManifestIsReadAndWrittenUnchanged(t *testing.T) {
	stored, again := "testdata/stored/1/"+suiteFile, filepath.Join(t.TempDir(), suiteFile)
	var m suiteManifest
	if err := readRecord(stored, &m); err != nil || len(m.Bundles) != 33 || m.Splits[trainSplit] != 22 {
		t.Fatalf("%d bundles in the splits %v: %v", len(m.Bundles), m.Splits, err)
	}
	if err := writeRecord(again, m); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(testenv.Must(os.ReadFile(again))(t), testenv.Must(os.ReadFile(stored))(t)) {
		t.Errorf("%s is written differently now", stored)
	}
}
