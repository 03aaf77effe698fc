// Package stdtest compares guests with Go: the library on seeded random inputs,
// and the language on seeded random programs.
package stdtest

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/guest/internal/std"
	"github.com/orrery/orrery/sandbox"
)

func write(t *testing.T, name, text string) string {
	name = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func goRun(t *testing.T, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "go", append([]string{"run"}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("go run: %v\n%s", err, output[max(0, len(output)-3000):])
	}
	return string(output)
}

// underGo runs a program natively, with Go's own library.
func underGo(t *testing.T, source string) string {
	return goRun(t, "-gcflags=-N -l", write(t, "main.go", source))
}

// withOurLibrary runs a program natively, with the imports of the program and of
// the library turned to the library. What fails here is not the compiler's fault.
func withOurLibrary(t *testing.T, source string) string {
	redirect := func(source string) string {
		return importLine.ReplaceAllStringFunc(source, func(line string) string {
			lead, quoted, _ := strings.Cut(line, `"`)
			if name := strings.TrimSuffix(quoted, `"`); name == "reflect" || name == "unsafe" {
				return line
			}
			return lead + `"github.com/orrery/orrery/guest/internal/std/` + quoted
		})
	}
	overlay := map[string]string{"probe/main.go": write(t, "main.go", redirect(source))}
	err := fs.WalkDir(std.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		if top, _, nested := strings.Cut(name, "/"); nested && top != "runtime" && top != "reflect" && !entry.IsDir() && entry.Name() != "native.go" {
			overlay[path.Join("../std", name)] = write(t, entry.Name(), redirect(string(must(std.FS.ReadFile(name)))))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return goRun(t, "-overlay", write(t, "overlay.json", string(must(json.Marshal(map[string]any{"Replace": overlay})))), "./probe")
}

func inSandbox(t *testing.T, source string, kind compiler.Kind) string {
	t.Helper()
	wasm, err := compiler.Compile(t.Context(), "main.go", []byte(source), kind)
	if err != nil {
		t.Fatal(err)
	}
	module, err := sandbox.Load(wasm, sandbox.Wazero, sandbox.Limits{Fuel: 10 * sandbox.ProgramFuel, Memory: 1 << 30, Output: 64 << 20})
	if err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	result, err := module.Run(t.Context(), &output, &output)
	if err != nil || result.Trap != "" {
		t.Errorf("error %v, trap %q %s", err, result.Trap, result.Detail)
	}
	return output.String()
}

// compare reports the first few lines that differ for each word that lines begin with.
func compare(t *testing.T, got, want string, tolerated func(got, want string) bool) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	reported := map[string]int{}
	for i := range min(len(gotLines), len(wantLines)) {
		if g, w := gotLines[i], wantLines[i]; g != w && (tolerated == nil || !tolerated(g, w)) {
			name, _, _ := strings.Cut(w, " ")
			if reported[name]++; reported[name] <= 3 && len(reported) <= 20 {
				t.Errorf("line %d\n got %.900s\nwant %.900s", i+1, g, w)
			}
		}
	}
	if len(gotLines) != len(wantLines) || len(wantLines) < 2 {
		t.Errorf("got %d lines, want %d", len(gotLines), len(wantLines))
	}
	t.Logf("%d lines compared", len(wantLines)-1)
}
