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
	digests := map[string]string{
		"1":        "20c4cb5a0f9d25a977ebb2ec8f4e220fee942383497dfb45e7fa704c81c34e65",
		"go1.26.8": "6bd3baf9eb6fbe2e888a533613407511337e4b975e5d8a9a0a67ca9b839d9bf9",
	}
	source := testenv.Must(os.ReadFile("../internal/compile/testdata/guests/churn.go"))(t)
	eachKind(t, func(t *testing.T, kind Kind) {
		version := testenv.Must(Version(t.Context(), kind))(t)
		if kind == Go && digests[version] == "" {
			t.Skipf("no digest is recorded for %s", version)
		}
		wasm := testenv.Must(Compile(t.Context(), "churn.go", source, kind))(t)
		if got := fmt.Sprintf("%x", sha256.Sum256(wasm)); got != digests[version] {
			t.Errorf("version %s now gives a module with the digest %s", version, got)
		}
	})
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
			f := file{"main.go", fmt.Appendf(nil, source, c.name, c.qualifier, c.body), c.layered}
			wasm := testenv.Must(compileFile(t.Context(), f, kind))(t)
			if imports := bytes.Contains(wasm, []byte("\x09orrery_v2\x03end")); imports != (c.body != "") {
				t.Errorf("%+v: imports end is %v", c, imports)
			}
		}
	})
}
