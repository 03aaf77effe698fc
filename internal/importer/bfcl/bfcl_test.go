package bfcl_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/importer/bfcl"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/internal/testpack"
)

// The real package is tested by `make interop-bfcl`.

const marker = "bfcl_eval/eval_checker/multi_turn_eval/multi_turn_checker.py"

func TestWrongPath(t *testing.T) {
	dir := t.TempDir()
	_, err := bfcl.Import(t.Context(), dir)
	testenv.WantError(t, err, "there is no "+marker+" under "+dir)
}

func TestPythonAnotherLayoutIsRefusedFromTheSandbox(t *testing.T) {
	testpack.Need(t, "python")
	dir := t.TempDir()
	outside := filepath.Join(dir, "written")
	testenv.Write(t, filepath.Join(dir, marker), "")
	testenv.Write(t, filepath.Join(dir, "bfcl_eval/__init__.py"), "import os\nos.makedirs('"+outside+"')\n")
	_, err := bfcl.Import(t.Context(), dir)
	testenv.WantError(t, err, "cannot be read as BFCL v4")
	if !strings.Contains(err.Error(), "cannot import name 'utils'") {
		t.Errorf("the error does not say what is missing: %v", err)
	}
	if _, err := os.Stat(outside); err == nil {
		t.Error("the package's code ran on the host")
	}
}
