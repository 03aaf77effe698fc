package bundle

import (
	"archive/zip"
	"bytes"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
)

var sample = Contents{
	Manifest: Manifest{Format: 1, ABI: 1, FuelTable: 1, Family: "knapsack", Rules: map[string]string{"b": "1", "a": "2"}},
	Source:   []byte("package main"), Wasm: []byte("\x00asm"), Task: []byte(`{"a": 1}`),
	Provenance: Provenance{Setter: "build"}, Admission: Admission{Gates: []Gate{{Name: "runs", Passed: true}}},
}

func TestABundleComesBackWhole(t *testing.T) {
	b := testenv.Must(Decode(testenv.Must(Encode(sample))(t)))(t)
	if !reflect.DeepEqual(b.Contents, sample) {
		t.Errorf("got %+v", b.Contents)
	}
	// The ID must not move with the clock, the machine or the Go release.
	if want := "e870aba3baedf32978b3bc2a478ef0ba9d9eeebfa029aa2e7a599158f1c68c9b"; b.ID != want {
		t.Errorf("the ID is %s, want %s", b.ID, want)
	}
}

// zipped takes names and contents in turn.
func zipped(t testing.TB, entries ...string) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for i := 0; i < len(entries); i += 2 {
		testenv.Must(testenv.Must(w.Create(entries[i]))(t).Write([]byte(entries[i+1])))(t)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestABadBundleIsNamedWithItsCause(t *testing.T) {
	const manifest = `{"format":1,"abi":1,"fuel_table":1}`
	good := testenv.Must(Encode(sample))(t)
	flipped := bytes.Clone(good)
	flipped[60] ^= 0xff
	path := filepath.Join(t.TempDir(), "bad.orrery")
	_, err := Open(path)
	testenv.WantError(t, err, path, "no such file")
	for want, file := range map[string][]byte{
		"not a zip file":                     nil,
		"cut short":                          good[:len(good)-10],
		"manifest.json is damaged":           flipped,
		"holds no manifest.json":             zipped(t, "readme", ""),
		"manifest.json is not readable":      zipped(t, "manifest.json", "{"),
		"version 9 of the bundle format":     zipped(t, "manifest.json", `{"format":9,"family":{"new":"shape"}}`),
		"version 7 of the fuel table":        zipped(t, "manifest.json", `{"format":1,"abi":1,"fuel_table":7}`),
		"holds no guest.wasm":                zipped(t, "manifest.json", manifest),
		`"guest.wasm" twice`:                 zipped(t, "manifest.json", manifest, "guest.wasm", "a", "guest.wasm", "b"),
		"guest.wasm unpacks past the limit ": zipped(t, "manifest.json", manifest, "guest.wasm", strings.Repeat("\x00", 16<<20+1)),
		"task.json is not JSON":              zipped(t, "manifest.json", manifest, "guest.wasm", "a", "task.json", "{", "provenance.json", "{}", "admission.json", "{}"),
	} {
		_, err := Open(testenv.Write(t, path, file))
		testenv.WantError(t, err, path, want)
	}
}

func TestListFindsBundlesBelowAFolder(t *testing.T) {
	dir := t.TempDir()
	_, err := List(dir)
	testenv.WantError(t, err, "holds no .orrery files")
	for _, name := range []string{"b.orrery", "a/c.orrery", "._b.orrery", ".git/d.orrery", "notes.txt"} {
		testenv.Write(t, filepath.Join(dir, name), "")
	}
	if found := testenv.Must(List(dir))(t); len(found) != 2 || found[0].Name != "a/c" || found[1].Name != "b" {
		t.Errorf("found %v", found)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(testenv.Must(Encode(sample))(f))
	f.Fuzz(func(t *testing.T, file []byte) {
		b, err := Decode(file)
		if err != nil {
			return
		}
		again := testenv.Must(Decode(testenv.Must(Encode(b.Contents))(t)))(t)
		if !bytes.Equal(again.Wasm, b.Wasm) || !bytes.Equal(again.Source, b.Source) || !bytes.Equal(again.Task, b.Task) {
			t.Error("the bundle changed when it was written again")
		}
	})
}
