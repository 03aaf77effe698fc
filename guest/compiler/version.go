package compiler

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// builtinVersion goes up with each release in which some source compiles to other bytes.
const builtinVersion = "1"

// Version names the compiler that Compile would use. One source and one version
// give one module.
func Version(ctx context.Context, kind Kind) (string, error) {
	if kind != Go {
		return builtinVersion, nil
	}
	ask := exec.CommandContext(ctx, "go", "env", "GOVERSION")
	ask.Dir, ask.Env = os.TempDir(), toolchainEnvironment(os.TempDir())
	version, err := ask.Output()
	if err != nil {
		return "", fmt.Errorf("the compiler \"go\" needs Go 1.26 or later on the PATH: %w", err)
	}
	return strings.TrimSpace(string(version)), nil
}
