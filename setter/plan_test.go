package setter

import (
	"slices"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms/catalogue"
)

func TestOnlyFilesThatAreNotBuiltInAreTheUsersOwn(t *testing.T) {
	text := testenv.Must(catalogue.Lookup("orienteering"))(t).File
	t.Chdir(t.TempDir())
	testenv.Write(t, "copy.family", text)
	testenv.Write(t, "edited.family", text+"# edited\n")
	for family, want := range map[string][]string{"routing": nil, "orienteering": nil, "copy.family": nil, "edited.family": {"orienteering"}} {
		o := GenerateOptions{Families: []string{family}, Count: 3}
		if got := ownFiles(testenv.Must(o.plan(offlineSetter))(t)); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", family, got, want)
		}
	}
}
