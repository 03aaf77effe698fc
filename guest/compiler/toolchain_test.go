package compiler

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
)

func TestToolchainRunsWiderPrograms(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "programs/wider"), "*.go"))
	if len(paths) == 0 {
		t.Fatal("no programs")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := os.ReadFile(path)
			want, wantErr := os.ReadFile(strings.TrimSuffix(path, ".go") + ".out")
			if err := errors.Join(err, wantErr); err != nil {
				t.Fatal(err)
			}
			expectOutput(t, string(source), Go, string(want))
		})
	}
}

func TestToolchainIgnoresItsSurroundings(t *testing.T) {
	first, err := Compile(t.Context(), "one.go", []byte(hello), Go)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOFLAGS", "-gcflags=-N")
	t.Setenv("GOEXPERIMENT", "nosuchexperiment")
	t.Setenv("TMPDIR", t.TempDir())
	second, err := Compile(t.Context(), "elsewhere/two_test.go", []byte(hello), Go)
	if err != nil || !bytes.Equal(first, second) {
		t.Fatalf("the second build differs (error %v)", err)
	}
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("left %v behind", left)
	}
}

func TestToolchainRefusals(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{"package main\nimport \"C\"", "test.go:2:8: cgo is not supported"},
		{"package main\nimport _ \"embed\"\n//go:embed go.mod\nvar s string", "test.go:2:10: files cannot be embedded"},
		{"package main\nimport \"example.com/x\"", `test.go:2:8: package "example.com/x" is not available`},
		{"package main\nimport \"../x\"", `test.go:2:8: package "../x" is not available`},
		{"package main\nimport \"nosuch\"", "test.go:2:8: package nosuch is not in std"},
		{"package main\nimport _ \"internal/abi\"\nfunc main() {}", "test.go:2:8: use of internal package"},
		{"package main\nfunc main() { f(1) }\nfunc f() {}", "have (number)"},
	} {
		if got := refusal(t, c.source, Go).Error(); !strings.Contains(got, c.want) {
			t.Errorf("%q gave\n%s\nwant %s", c.source, got, c.want)
		}
	}
}

func TestMissingToolchainIsNoRefusal(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := Compile(t.Context(), "test.go", []byte(hello), Go)
	if _, refused := errors.AsType[Diagnostics](err); err == nil || refused || !strings.Contains(err.Error(), "on the PATH") {
		t.Fatalf("got %v", err)
	}
}
