package setter_test

import (
	"testing"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/setter"
)

// If the compiler's output changes and its version does not, honest bundles fail
// verification as if they had been tampered with.
func TestStoredBundlesNeverFailVerification(t *testing.T) {
	for _, v := range testenv.Must(setter.Verify(t.Context(), "../runtime/episode/testdata/stored", setter.VerifyOptions{}))(t) {
		if v.Status != setter.Verified && v.Status != setter.Unchecked {
			t.Errorf("%s is %s: %s; if the compiler changed, raise builtinVersion in guest/compiler", v.Path, v.Status, v.Reason)
		}
	}
}
