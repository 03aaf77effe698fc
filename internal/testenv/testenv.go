// Package testenv tells tests where their data is and how thorough to be.
package testenv

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Long reports whether the slow, exhaustive form of a test was asked for.
func Long() bool { return os.Getenv("ORRERY_LONG") != "" }

// Root returns the top folder of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			t.Fatal("no go.mod above the test's folder")
		}
		dir = parent
	}
}

// Shared returns the path of test data that is kept beside the checkout, in
// ../shared. Without it the test is skipped, except in CI, where it fails.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("test data is required in CI: %v", err)
		}
		t.Skipf("test data is absent: %v", err)
	}
	return path
}

// Must takes a call's two results, and gives the value or fails the test:
//
//	data := testenv.Must(os.ReadFile(path))(t)
func Must[V any](v V, err error) func(testing.TB) V {
	return func(t testing.TB) V {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

// WantError fails the test unless err says all of the given things.
func WantError(t testing.TB, err error, says ...string) {
	t.Helper()
	for _, part := range says {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one that says %q", err, part)
		}
	}
}

// Program returns the path of the first of the named programs that is installed.
// Without one the test is skipped, except in CI, where it fails.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is required in CI", names[0])
	}
	t.Skipf("%s is not installed", names[0])
	return ""
}

// Write writes a file, with its folder, and returns its path.
func Write[T string | []byte](t testing.TB, path string, data T) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(data), 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}
