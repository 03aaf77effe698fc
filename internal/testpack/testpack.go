// Package testpack gives tests the language packs, which `make test` does without.
package testpack

import (
	"os"
	"testing"

	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/internal/testenv"
)

// Need returns an installed pack, or skips the test unless ORRERY_PACKS is set.
func Need(t testing.TB, name string) *pack.Pack {
	t.Helper()
	if os.Getenv("ORRERY_PACKS") == "" {
		t.Skip("it needs a language pack: run `make test-packs`")
	}
	return testenv.Must(pack.Find(name))(t)
}
