// Package compiler turns one file of Go into a WebAssembly module: a guest if
// it imports the guest package, and otherwise a program.
//
// Source is untrusted, and Go's type checker cannot be interrupted, so the work
// is done in another process. That process is the running executable, started
// again: this package's initialiser takes it over before main begins. A program
// need only import the package.
package compiler

import (
	"context"
	"fmt"
	"os"
)

// A Kind names a compiler. The zero value means Builtin.
type Kind string

const (
	// Builtin is Orrery's own compiler. It takes the subset of Go that Subset
	// describes, makes small modules and needs nothing installed.
	Builtin Kind = "builtin"
	// Go is the Go toolchain on the PATH, with its whole standard library.
	Go Kind = "go"
)

const maxSource = 256 << 10

// roleVariable tells a copy of the executable what it was started for.
const (
	roleVariable = "ORRERY_COMPILER_ROLE"
	roleWorker   = "worker"
	roleTool     = "tool"
)

func init() {
	switch os.Getenv(roleVariable) {
	case roleWorker:
		serve()
		os.Exit(0)
	case roleTool:
		fmt.Fprintln(os.Stderr, becomeTool(os.Args[1:]))
		os.Exit(1)
	}
}

// Compile returns the module for source. The same source and compiler give the
// same bytes. If the source is at fault, the error is a Diagnostics, in which
// filename labels the positions. Compile is safe for concurrent use.
func Compile(ctx context.Context, filename string, source []byte, kind Kind) ([]byte, error) {
	return compileFile(ctx, file{Name: filename, Source: source}, kind)
}

// CompileLayered is Compile for the guest or the checker of a task set. The module
// also answers the requests load, begin and check of docs/abi.md, so that many
// episodes can share one large state.
func CompileLayered(ctx context.Context, filename string, source []byte, kind Kind) ([]byte, error) {
	return compileFile(ctx, file{Name: filename, Source: source, Layered: true}, kind)
}

func compileFile(ctx context.Context, f file, kind Kind) ([]byte, error) {
	if kind != "" && kind != Builtin && kind != Go {
		return nil, fmt.Errorf("unknown compiler %q: use %s or %s", kind, Builtin, Go)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(f.Source) > maxSource {
		return nil, f.refuse(fmt.Sprintf("the source is larger than %d KiB", maxSource>>10), "build long tables in a loop")
	}
	if kind == Go {
		return buildWithToolchain(ctx, f)
	}
	return compileInWorker(ctx, f)
}
