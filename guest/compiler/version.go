package compiler

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/orrery/orrery/guest/internal/compile"
)

// A Recipe is all that a module depends on besides its source.
type Recipe struct {
	Kind    Kind
	Version string // as [Version] gave it
	Layered bool   // it was made by [CompileLayered]
}

// Nearest returns r if this program can follow it, and otherwise r with the version that
// [Compile] uses. The built-in compiler keeps all its older versions.
func (r Recipe) Nearest(ctx context.Context) (_ Recipe, err error) {
	if r.Kind == Go || r.builtinVersion() == 0 {
		r.Version, err = Version(ctx, r.Kind)
	}
	return r, err
}

// Compile makes a stored module again, by the [Recipe.Nearest] recipe. It is otherwise like [Compile].
func (r Recipe) Compile(ctx context.Context, filename string, source []byte) ([]byte, error) {
	return compileFile(ctx, file{Name: filename, Source: source, Layered: r.Layered, Version: r.builtinVersion()}, r.Kind)
}

// builtinVersion is 0 if the built-in compiler has no such version.
func (r Recipe) builtinVersion() int {
	for version := 1; version <= compile.Latest; version++ {
		if r.Version == strconv.Itoa(version) {
			return version
		}
	}
	return 0
}

// Version names the compiler that Compile would use. One source and one version
// give one module.
func Version(ctx context.Context, kind Kind) (string, error) {
	if kind != Go {
		return strconv.Itoa(compile.Latest), nil
	}
	ask := exec.CommandContext(ctx, "go", "env", "GOVERSION")
	ask.Dir, ask.Env = os.TempDir(), toolchainEnvironment(os.TempDir())
	version, err := ask.Output()
	if err != nil {
		return "", fmt.Errorf("the compiler \"go\" needs Go 1.26 or later on the PATH: %w", err)
	}
	return strings.TrimSpace(string(version)), nil
}
