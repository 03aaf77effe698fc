package setter_test

import (
	"testing"

	"github.com/orrery/orrery/setter"
)

// BenchmarkGenerate renders, compiles, admits and writes one bundle an operation,
// taking all the families in turn.
func BenchmarkGenerate(b *testing.B) {
	s, err := setter.Generate(b.Context(), setter.GenerateOptions{Out: b.TempDir(), Count: b.N, Seed: uint64(b.N)})
	if err != nil || s.Admitted != b.N {
		b.Fatal(s, err)
	}
}
