package checkout_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/importer/checkout"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/bundle"
)

func tree(t *testing.T, files map[string]string) string {
	dir := testenv.Must(filepath.EvalSymlinks(t.TempDir()))(t)
	for name, text := range files {
		testenv.Write(t, filepath.Join(dir, name), text)
	}
	return dir
}

func TestPackageIsTheNearestCopy(t *testing.T) {
	dir := tree(t, map[string]string{
		"one/suite/envs/base.py": "", "one/build/lib/suite/envs/base.py": "", "one/.cache/envs/base.py": "",
		"two/suite/envs/base.py": "", "three/.venv/lib/suite/envs/base.py": "",
		"none/.old/suite/envs/base.py": "", "none/mysuite/envs/base.py": "",
	})
	find := func(path string) (string, error) {
		return checkout.Package(filepath.Join(dir, path), "suite/envs/base.py")
	}
	for path, want := range map[string]string{"one": "one/suite", "one/suite": "one/suite", "three": "three/.venv/lib/suite"} {
		if got, err := find(path); err != nil || got != filepath.Join(dir, want) {
			t.Errorf("under %s: got %q, %v; want %s", path, got, err, want)
		}
	}
	for path, says := range map[string]string{
		"": "more than one copy", "none": "there is no suite/envs/base.py", "absent": "absent", "one/suite/envs/base.py": "not a folder",
	} {
		_, err := find(path)
		testenv.WantError(t, err, says)
	}
}

func TestOrigin(t *testing.T) {
	id := strings.Repeat("ab", 20)
	for name, c := range map[string]struct {
		files map[string]string
		want  bundle.Origin
	}{
		"branch": {
			map[string]string{".git/HEAD": "ref: refs/heads/main\n", ".git/refs/heads/main": id + "\n", "LICENSE": "MIT License\n\nText.\n"},
			bundle.Origin{Version: id, Licence: "MIT", LicenceText: "MIT License\n\nText."},
		},
		"packed":   {map[string]string{".git/HEAD": "ref: refs/heads/main", ".git/packed-refs": "# x\n" + id + " refs/heads/main\n"}, bundle.Origin{Version: id}},
		"detached": {map[string]string{".git/HEAD": id, "setup.py": `version="1"`}, bundle.Origin{Version: id}},
		"archive":  {map[string]string{"pyproject.toml": "[project]\nversion = \"1.2\"", "LICENSE": "Ours."}, bundle.Origin{Version: "1.2", LicenceText: "Ours."}},
		"installed": {
			map[string]string{"suite-0.3.dist-info/licenses/LICENSE": "MIT License", "LICENSE": "Another package's."},
			bundle.Origin{Version: "0.3", Licence: "MIT", LicenceText: "MIT License"},
		},
		"bare": {},
	} {
		if got := checkout.Origin(tree(t, c.files), "suite"); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestLicenceIsNotReadThroughALinkOut(t *testing.T) {
	dir := tree(t, map[string]string{"notes.txt": "Private.", "suite/setup.py": ""})
	if err := os.Symlink("../notes.txt", filepath.Join(dir, "suite/LICENSE")); err != nil {
		t.Skip(err)
	}
	if got := checkout.Origin(filepath.Join(dir, "suite"), "suite").LicenceText; got != "" {
		t.Errorf("the licence is %q", got)
	}
}

func TestTopStaysWithinTheGivenFolder(t *testing.T) {
	dir := tree(t, map[string]string{"suite/LICENSE": "Ours.", "suite/data/a.json": ""})
	file := filepath.Join(dir, "suite/data/a.json")
	for given, want := range map[string]string{"": "suite", "suite": "suite", "suite/data": "suite/data"} {
		if got := checkout.Top(filepath.Join(dir, given), file); got != filepath.Join(dir, want) {
			t.Errorf("given %q: got %s, want %s", given, got, want)
		}
	}
}
