package setter_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms/catalogue"
	"github.com/orrery/orrery/setter"
)

// These guests owe nothing to the offline setter, so they hold the compiler and the
// gates to Go as a model writes it.
func TestModelWrittenGuestsAreAdmitted(t *testing.T) {
	for _, family := range catalogue.All() {
		t.Run(family.Name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join("testdata", "model-written", family.Name+".go")
			o := setter.BuildOptions{Filename: path, Source: testenv.Must(os.ReadFile(path))(t), Task: testenv.Must(family.Task(0, nil, nil))(t)}
			if _, err := setter.Build(t.Context(), o); err != nil {
				t.Error(err)
			}
		})
	}
}
