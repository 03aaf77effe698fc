package compiler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	module    = "github.com/orrery/orrery"
	guestPath = module + "/guest"

	// mainPackage is what the toolchain calls a package that is given as a file.
	// Building it that way also overrides a "//go:build ignore" line.
	mainPackage = "command-line-arguments"

	// What the toolchain's compiler, and then its linker, may spend on that package.
	toolSeconds = 10
	toolMemory  = 1 << 30
)

func buildWithToolchain(ctx context.Context, f file) ([]byte, error) {
	isGuest, refusals := readImports(f)
	if refusals != nil {
		return nil, refusals
	}
	dir, err := os.MkdirTemp("", "orrery-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	err = errors.Join(
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module "+module+"\n\ngo 1.26\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "main.go"), f.Source, 0o600),
		writeGuestPackage(filepath.Join(dir, "guest"), f))
	if err != nil {
		return nil, err
	}

	args := []string{"build", "-o", "main.wasm", "-trimpath", "-buildvcs=false", "-pgo=off", "-gcflags=-e", "-ldflags=-s -w -buildid="}
	if isGuest {
		args = append(args, "-buildmode=c-shared")
	}
	if f.Layered {
		args = append(args, "-tags=layered")
	}
	if canLimitTools {
		executable, err := os.Executable()
		if err != nil {
			return nil, err
		}
		args = append(args, "-toolexec", `"`+executable+`"`)
	}
	build := exec.CommandContext(ctx, "go", append(args, "main.go")...)
	build.Dir, build.Env, build.WaitDelay = dir, toolchainEnvironment(dir), time.Second
	output, err := build.CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("the compiler \"go\" needs Go 1.26 or later on the PATH: %w", err)
	case err != nil:
		if refusals := readFailure(f, string(output)); refusals != nil {
			return nil, refusals
		}
		return nil, fmt.Errorf("the Go toolchain failed (%w): %s", err, shorten(strings.TrimSpace(string(output))))
	}
	return os.ReadFile(filepath.Join(dir, "main.wasm"))
}

// toolchainEnvironment drops every setting that could change the module or reach the network.
func toolchainEnvironment(dir string) []string {
	kept := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "GO") && !slices.Contains([]string{"GOROOT", "GOPATH", "GOCACHE", "GOMAXPROCS"}, name)
	})
	return append(kept, "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GOENV=off", "GOWORK=off",
		"GOPROXY=off", "GOTOOLCHAIN=local", "GOTMPDIR="+dir, "PWD="+dir, roleVariable+"="+roleTool)
}

// readImports refuses what the toolchain must not see, or would explain badly.
func readImports(f file) (isGuest bool, refusals Diagnostics) {
	files := token.NewFileSet()
	syntax, err := parser.ParseFile(files, "", f.Source, parser.ImportsOnly|parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return false, Diagnostics{f.diagnose(list[0].Pos.Line, list[0].Pos.Column, list[0].Msg, "")}
	}
	refuse := func(pos token.Pos, message, hint string) {
		if at := files.PositionFor(pos, false); len(refusals) < maxDiagnostics {
			refusals = append(refusals, f.diagnose(at.Line, at.Column, message, hint))
		}
	}
	if syntax.Name.Name != "main" {
		refuse(syntax.Name.Pos(), "the package is not main", "begin the file with: package main")
	}
	for _, spec := range syntax.Imports {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		switch first, _, _ := strings.Cut(path, "/"); {
		case path == guestPath:
			isGuest = true
		case path == "C":
			refuse(spec.Path.Pos(), "cgo is not supported", "write the code in Go")
		case path == "embed":
			refuse(spec.Path.Pos(), "files cannot be embedded", "put the data in a string constant")
		case first == "" || strings.Contains(first, "."):
			refuse(spec.Path.Pos(), fmt.Sprintf("package %q is not available", path), "import only the standard library and "+guestPath)
		}
	}
	return isGuest, refusals
}

var positioned = regexp.MustCompile(`(?m)^(?:\t|\./)?main\.go:(\d+)(?::(\d+))?: (.*(?:\n\t.*)*)`)

// readFailure turns the toolchain's output into diagnostics, if the source is at fault.
func readFailure(f file, output string) (refusals Diagnostics) {
	if exhausted(output) {
		return f.tooCostly("memory")
	}
	for _, match := range positioned.FindAllStringSubmatch(output, maxDiagnostics) {
		line, _ := strconv.Atoi(match[1])
		column, _ := strconv.Atoi(match[2])
		refusals = append(refusals, f.diagnose(line, max(column, 1), strings.ReplaceAll(match[3], "./main.go", f.Name), ""))
	}
	if refusals != nil {
		slices.SortStableFunc(refusals, func(a, b Diagnostic) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
		return refusals
	}
	if strings.HasPrefix(output, mainPackage+": ") && strings.Contains(output, "signal: killed") {
		return f.tooCostly("time")
	}
	if _, cause, ok := strings.Cut(output, "# "+mainPackage+"\n"); ok {
		return f.refuse(shorten(strings.TrimSpace(cause)), "")
	}
	return nil
}
