package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/internal/testpack"
)

func packFile(t *testing.T, name, wasm string) []byte {
	return testenv.Must(pack.Encode(pack.Info{Name: name, Version: "1"}, []byte(wasm), nil, nil))(t)
}

// emptyModule is the least that the sandbox loads: a memory, and a _start that does nothing.
const emptyModule = "\x00asm\x01\x00\x00\x00" + "\x01\x04\x01\x60\x00\x00" + "\x03\x02\x01\x00" + "\x05\x03\x01\x00\x01" +
	"\x07\x13\x02\x06memory\x02\x00\x06_start\x00\x00" + "\x0a\x04\x01\x02\x00\x0b"

func TestABadPackIsRefusedAndNotInstalled(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("ORRERY_CACHE", "cache")
	sound := packFile(t, pack.Python, emptyModule)
	testenv.Write(t, "short.pack", sound[:len(sound)/2])
	testenv.Write(t, "path.pack", packFile(t, "../python", emptyModule))
	testenv.Write(t, "text.pack", packFile(t, pack.Python, "no module"))
	for args, says := range map[string]string{
		"ruby":                   "give a pack's file, or python or python-full",
		"short.pack":             "short.pack: not a language pack",
		"path.pack":              "with a name and a version",
		"text.pack":              "text.pack: ",
		"text.pack --sources=..": "--sources is for building",
	} {
		orrery(t, "languages install "+args, "", exitRefused, says)
	}
	if _, err := os.Stat("cache/packs"); err == nil {
		t.Error("something was installed")
	}
}

func TestAStrangePackIsInstalledWithAWarning(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("ORRERY_CACHE", "cache")
	orrery(t, "languages", "", 0, "python-full", "not installed")
	testenv.Write(t, "own.pack", packFile(t, pack.Python, emptyModule))
	orrery(t, "languages install own.pack", "", 0, "warning: this is not a pack", "unknown")

	var rows []packRow
	if err := json.Unmarshal([]byte(orrery(t, "languages --json", "", 0)), &rows); err != nil || len(rows) != 2 || !rows[0].Installed || rows[1].Installed {
		t.Fatalf("got %+v, %v", rows, err)
	}
	testenv.Write(t, rows[0].Path, packFile(t, pack.PythonFull, emptyModule))
	orrery(t, "languages", "", 0, "damaged")
	testenv.Write(t, "a.py", "")
	orrery(t, "exec a.py", "", exitRefused, "install it again")
}

func TestPythonPackFromAReadyFile(t *testing.T) {
	p := testpack.Need(t, pack.Python)
	t.Chdir(t.TempDir())
	t.Setenv("ORRERY_CACHE", "cache")
	testenv.Write(t, "ready", p.Bytes())
	orrery(t, "languages install ready", "", 0, " known ", filepath.Join("cache/packs", p.FileName()))

	// Asking for it by name puts it before a later one, and builds nothing.
	testenv.Write(t, "own.pack", packFile(t, pack.Python, emptyModule))
	orrery(t, "languages install own.pack", "", 0)
	orrery(t, "languages install python --sources=.", "", 0, p.FileName())
	if first := testenv.Must(pack.Find(pack.Python))(t); first.Digest != p.Digest {
		t.Errorf("the first pack is %s", first.Digest)
	}
}

func TestABuildSaysHowLongItTakesAndHowFarItIs(t *testing.T) {
	cmd, printed := captured(t)
	begin := stages(cmd)
	if printed.Len() > 0 {
		t.Errorf("with nothing to build it says %s", printed)
	}
	begin("unpacking", 1)()
	step := begin("compiling C", 100)
	for range 100 {
		step()
	}
	if want := buildTime + "\nunpacking\ncompiling C\ncompiling C: 25 of 100\ncompiling C: 50 of 100\ncompiling C: 75 of 100\n"; printed.String() != want {
		t.Errorf("got %s", printed)
	}
}
