package share

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
)

// Two of the stored bundles are cut around one pack, for which a line of text stands in.
func TestAStoredLayoutWithAPackIsPulledAndPushedAsItWas(t *testing.T) {
	const stored = "@sha256:4d2b8a272c4a9c3120514969b951082964edf82e2c04cd052d7862d48b149e3b"
	t.Setenv("ORRERY_CACHE", t.TempDir())
	layout, out := t.TempDir(), t.TempDir()
	if err := os.CopyFS(layout, os.DirFS("testdata/stored/layout-1")); err != nil {
		t.Fatal(err)
	}
	pulled := testenv.Must(Pull(t.Context(), layout+":v1", PullOptions{Out: out}))(t)
	if pulled.Bundles != 3 || !strings.Contains(tree(t, out)["train/b.orrery"], "stand in for a language pack") {
		t.Errorf("pulled %+v", pulled)
	}
	if again := push(t, out, filepath.Join(t.TempDir(), "again:v1")); !strings.HasSuffix(again.Reference, stored) {
		t.Errorf("the same files are now pushed as %s", again.Reference)
	}
}
