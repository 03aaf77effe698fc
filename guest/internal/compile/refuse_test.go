package compile_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orrery/orrery/guest/internal/compile"
)

func refuse(t *testing.T, source string) []compile.Diagnostic {
	t.Helper()
	wasm, diagnostics, err := compile.Compile("main.go", []byte(source))
	if err != nil || wasm != nil || len(diagnostics) == 0 {
		t.Fatalf("got %d bytes, %v and error %v, want a refusal", len(wasm), diagnostics, err)
	}
	return diagnostics
}

// Each refused line ends in a comment: want PART OF THE MESSAGE; PART OF THE HINT.
func TestDiagnostics(t *testing.T) {
	const marker = "// want "
	paths, _ := filepath.Glob("testdata/refused/*.go")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source := string(read(t, path))
			lines := strings.Split(source, "\n")
			met := map[int]bool{}
			for _, d := range refuse(t, source) {
				_, want, ok := strings.Cut(lines[d.Line-1], marker)
				message, hint, _ := strings.Cut(want, "; ")
				if !ok || d.Source != lines[d.Line-1] || !strings.Contains(d.Message, message) || !strings.Contains(d.Hint, hint) {
					t.Errorf("%s (%s), want %q", d, d.Hint, want)
				}
				met[d.Line] = true
			}
			if want := strings.Count(source, marker); len(met) != want {
				t.Errorf("only lines %v were refused, want %d lines", met, want)
			}
		})
	}
}

// doubling returns first, and then n declarations that each use the one before.
func doubling(first, format string, n int) string {
	source := "package main\n" + first + "\n"
	for i := range n {
		source += fmt.Sprintf(format+"\n", i+1, i)
	}
	return source
}

func TestExplosionsAreRefused(t *testing.T) {
	for want, source := range map[string]string{
		"larger than 256 KiB":     "package main\n" + strings.Repeat("//\n", 100_000),
		"nested more than":        "package main\nvar x = " + strings.Repeat("(", 5000) + "1" + strings.Repeat(")", 5000),
		"s22 is too large":        doubling(`const s0 = "ab"`, "const s%d = s%d + s%[2]d", 60) + "var n = len(s60)",
		"constant multiplication": doubling(`const n0 = 3`, "const n%d = n%d * n%[2]d", 60) + "func main() {}",
		"instantiation cycle":     "package main\nfunc f[T any]() { f[[]T]() }\nfunc main() { f[int]() }",
		"generic code":            doubling("func f0[T any]() {}", "func f%d[T any]() { f%d[[]T](); f%[2]d[*T]() }", 40) + "func main() { f40[int]() }",
		"type is larger":          doubling("type t0 [64]int", "type t%d [2]t%d", 60) + "var v t60\nfunc main() { println(&v) }",
		"t16 is too large":        doubling("type t0 = int", "type t%d = struct{ a, b *t%d }", 60) + "func main() { println(any(t60{})) }",
	} {
		t.Run(want, func(t *testing.T) {
			if d := refuse(t, source)[0]; !strings.Contains(d.Message, want) {
				t.Errorf("got %s", d)
			}
		})
	}
}

func TestSourceAsEditorsSaveIt(t *testing.T) {
	const clean = "package main\n\nfunc main() {\n\tprintln(`a\nb`)\n}\n"
	want := string(build(t, []byte(clean)))
	for _, source := range []string{"\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.TrimSpace(clean)} {
		if string(build(t, []byte(source))) != want {
			t.Errorf("%q gives another module", source)
		}
	}
	if d := refuse(t, strings.ReplaceAll(clean, "\n", "\r"))[0]; !strings.Contains(d.Message, "carriage returns") {
		t.Errorf("got %s", d)
	}
}
