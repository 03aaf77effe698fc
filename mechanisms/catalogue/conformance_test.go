package catalogue_test

import (
	"flag"
	"path/filepath"
	"slices"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
	"github.com/orrery/orrery/mechanisms/familytest"
)

var update = flag.Bool("update", false, "write the golden digests")

func builtIn() []*mechanisms.Family {
	return slices.DeleteFunc(catalogue.All(), func(f *mechanisms.Family) bool { return f == wells })
}

func TestConformance(t *testing.T) {
	for _, f := range builtIn() {
		t.Run(f.Name, func(t *testing.T) {
			familytest.Run(t, f, familytest.Options{
				Long:   testenv.Long(),
				Golden: filepath.Join("testdata", f.Name+".golden"),
				Update: *update,
			})
		})
	}
}

func BenchmarkDrawAndSolve(b *testing.B) {
	for _, f := range builtIn() {
		b.Run(f.Name, func(b *testing.B) { familytest.Benchmark(b, f) })
	}
}
