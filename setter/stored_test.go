package setter_test

import (
	"path/filepath"
	"testing"

	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/internal/testpack"
	"github.com/orrery/orrery/setter"
)

// If the compiler's output changes and its version does not, honest bundles fail
// verification as if they had been tampered with.
func TestStoredBundlesNeverFailVerification(t *testing.T) { verifyStored(t, "[0-9]*") }

func TestPythonStoredBundlesNeverFailVerification(t *testing.T) {
	testpack.Need(t, pack.Python)
	verifyStored(t, "python")
}

func verifyStored(t *testing.T, pattern string) {
	folders := testenv.Must(filepath.Glob("../runtime/episode/testdata/stored/" + pattern))(t)
	if len(folders) == 0 {
		t.Fatal("no stored files")
	}
	for _, folder := range folders {
		for _, v := range testenv.Must(setter.Verify(t.Context(), folder, setter.VerifyOptions{}))(t) {
			if v.Status != setter.Verified && v.Status != setter.Unchecked {
				t.Errorf("%s is %s: %s; if the compiler changed, raise builtinVersion in guest/compiler", v.Path, v.Status, v.Reason)
			}
		}
	}
}
