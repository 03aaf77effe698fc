package python_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/archive"
	"github.com/orrery/orrery/internal/python"
	"github.com/orrery/orrery/internal/testenv"
)

func names(files python.Files) string { return strings.Join(slices.Sorted(maps.Keys(files)), " ") }

func TestReadFolder(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a.py", "data/b.csv", ".env", ".git/x", "__pycache__/a.pyc", "env/pyvenv.cfg", "env/c.py", "answers.json"} {
		testenv.Write(t, filepath.Join(dir, name), "\xff\xfex\x00")
	}
	got := testenv.Must(python.ReadFolder(dir, func(name string) bool { return name != "answers.json" }))(t)
	if names(got) != "a.py data/b.csv" || string(got["a.py"]) != "x" || len(got["data/b.csv"]) != 4 {
		t.Errorf("it read %q", got)
	}
	if err := os.Symlink(testenv.Write(t, filepath.Join(t.TempDir(), "secret"), "x"), filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	_, err := python.ReadFolder(dir, nil)
	testenv.WantError(t, err, "link: it is not a regular file within the folder")
}

func TestRequireTakesPureWheelsAndRunsNothing(t *testing.T) {
	testenv.Program(t, "python3")
	dir := t.TempDir()
	t.Setenv("PIP_NO_INDEX", "1")
	t.Setenv("PIP_FIND_LINKS", dir)
	wheel := func(name, tag, needs string) {
		info := name + "-1.dist-info/"
		testenv.Write(t, filepath.Join(dir, name+"-1-"+tag+".whl"), testenv.Must(archive.Pack(python.Files{
			name + ".py": nil, name + "-1.data/scripts/run": nil,
			info + "METADATA": []byte("Metadata-Version: 2.1\nName: " + name + "\nVersion: 1\n" + needs),
			info + "WHEEL":    []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: " + tag + "\n"),
		}))(t))
	}
	ran := filepath.Join(dir, "ran")
	// Its own build backend, so that pip needs nothing more to run it.
	source := filepath.Dir(testenv.Write(t, filepath.Join(dir, "source", "backend.py"), "open('"+ran+"', 'w')"))
	testenv.Write(t, filepath.Join(source, "pyproject.toml"), "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n")
	wheel("top", "py3-none-any", "Requires-Dist: under\n")
	wheel("under", "py3-none-any", "")
	wheel("fast", "cp313-cp313-manylinux2014_x86_64", "")
	wheel("sly", "py3-none-any", "Requires-Dist: built @ file://"+source+"\n")

	got := testenv.Must(python.Require(t.Context(), "top"))(t)
	if names(got) != "top-1.dist-info/METADATA top-1.dist-info/WHEEL top.py under-1.dist-info/METADATA under-1.dist-info/WHEEL under.py" {
		t.Errorf("it gives %s", names(got))
	}
	for _, name := range []string{"fast", "sly"} {
		_, err := python.Require(t.Context(), name)
		testenv.WantError(t, err, "no pure-Python wheels for "+name)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("a package's code ran")
	}
}
