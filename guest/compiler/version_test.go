package compiler

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
)

// A stored bundle is verified by compiling its source again.
func TestAVersionKeepsItsBytes(t *testing.T) {
	const churn, desk = "../internal/compile/testdata/guests/churn.go", "../examples/desk/main.go"
	const coders, shortcuts = "../internal/compile/testdata/programs/coders.go", "../internal/compile/testdata/programs/shortcuts.go"
	pinned := map[string]bool{}
	for _, c := range []struct {
		recipe       Recipe
		path, digest string
	}{
		{Recipe{Builtin, "1", false}, churn, "20c4cb5a0f9d25a977ebb2ec8f4e220fee942383497dfb45e7fa704c81c34e65"},
		{Recipe{Builtin, "1", true}, desk, "82f552daaf1a814b35993b89ca18ad12d386a50c2cad42c5217655bed1800aee"},
		{Recipe{Builtin, "1", false}, coders, "ee3a43820f607cc87267fb91d244c43d17b38c5711c0368d945ba7e3db029de2"},
		{Recipe{Builtin, "1", false}, shortcuts, "521dd791e697d99d09b3340cc015522f35541328510d61cfdca0680f1163cdec"},
		{Recipe{Builtin, "2", false}, churn, "52855f789cd67ab8c599c3cce706dad5fbb71da38b44a8c170e04efb3c9c650f"},
		{Recipe{Builtin, "2", true}, desk, "67bed9c02403ccbfff79cfb6fde5be231a88775b89ea1a9f1f93e066332ee88a"},
		{Recipe{Builtin, "2", false}, shortcuts, "33fc054baed52d292b764b9bddd8d1105c59dfcf905c385023c07b79cd6d0313"},
		{Recipe{Go, "go1.26.8", false}, churn, "6bd3baf9eb6fbe2e888a533613407511337e4b975e5d8a9a0a67ca9b839d9bf9"},
	} {
		pinned[c.recipe.Version] = true
		t.Run(c.recipe.Version+"/"+c.path, func(t *testing.T) {
			if nearest, err := c.recipe.Nearest(t.Context()); c.recipe.Kind == Go && (err != nil || nearest != c.recipe) {
				t.Skipf("the toolchain is %q: %v", nearest.Version, err)
			}
			wasm := testenv.Must(c.recipe.Compile(t.Context(), "main.go", testenv.Must(os.ReadFile(c.path))(t)))(t)
			if got := fmt.Sprintf("%x", sha256.Sum256(wasm)); got != c.digest {
				t.Errorf("the module now has the digest %s, not %s", got, c.digest)
			}
		})
	}
	if latest := testenv.Must(Version(t.Context(), Builtin))(t); !pinned[latest] {
		t.Errorf("no digest is recorded for version %s", latest)
	}
}

func TestAnUnknownVersionGivesWayToTheLatest(t *testing.T) {
	for version, want := range map[string]string{"1": "1", "2": "2", "": "2", "0": "2", "01": "2", "3": "2"} {
		if got := testenv.Must(Recipe{Version: version}.Nearest(t.Context()))(t); got.Version != want {
			t.Errorf("version %q gives way to %q, want %q", version, got.Version, want)
		}
	}
}

func TestOnlyAGuestThatEndsImportsEnd(t *testing.T) {
	const source = `package main
import %s "github.com/orrery/orrery/guest"
func init() { %sTool("stop", "read", "Stops.", func(struct{}) (int, error) { %s; return 0, nil }) }
func main() {}`
	eachKind(t, func(t *testing.T, kind Kind) {
		for _, c := range []struct {
			layered               bool
			name, qualifier, body string
		}{
			{false, "", "guest.", "guest.End()"},
			{false, "g", "g.", "g.End()"},
			{false, ".", "", "End()"},
			{false, "", "guest.", ""},
			{true, "", "guest.", "guest.End()"},
			{true, "", "guest.", ""},
		} {
			f := file{Name: "main.go", Source: fmt.Appendf(nil, source, c.name, c.qualifier, c.body), Layered: c.layered}
			wasm := testenv.Must(compileFile(t.Context(), f, kind))(t)
			if imports := bytes.Contains(wasm, []byte("\x09orrery_v2\x03end")); imports != (c.body != "") {
				t.Errorf("%+v: imports end is %v", c, imports)
			}
		}
	})
}
