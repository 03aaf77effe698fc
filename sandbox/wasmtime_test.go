//go:build cgo && linux && (amd64 || arm64)

package sandbox

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/bytecodealliance/wasmtime-go/v39"
)

func init() {
	engine := wasmtime.NewEngine()
	validElsewhere = func(module []byte) error { return wasmtime.ModuleValidate(engine, module) }
}

// The test runs itself again, since the size of a thread's stack is fixed at the start.
func TestSmallThreadStackIsAnError(t *testing.T) {
	const role = "ORRERY_TEST_SMALL_STACK"
	if os.Getenv(role) == "" {
		cmd := exec.Command("sh", "-c", `ulimit -s 512 && exec "$0" -test.run "$1"`, must(os.Executable()), t.Name())
		cmd.Env = append(os.Environ(), role+"=1")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%.500s", err, out)
		}
		return
	}
	r, err := load(t, fatRecursion(70), Wasmtime, Limits{}).Run(t.Context(), nil, nil)
	if err == nil || !strings.Contains(err.Error(), "the engine failed") {
		t.Errorf("got %s and %v, want a failure of the host", outcome(r), err)
	}
}
