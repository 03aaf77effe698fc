// Package compile turns one file of Go into a small WebAssembly module.
// docs/compiler.md describes how.
package compile

import (
	"fmt"
	"runtime/debug"

	"github.com/orrery/orrery/guest/internal/compile/load"
	"github.com/orrery/orrery/guest/internal/compile/lower"
)

// A Diagnostic is one reason why a source file is refused.
type Diagnostic = load.Diagnostic

// A Build names a version of the compiler, and says whether the guest can load a base state.
type Build = load.Build

// Latest is the newest version. Every version from 1 on can be built.
const Latest = load.Latest

// MaxSource is the size of the largest source file, in bytes.
const MaxSource = load.MaxSource

// Compile returns the module for source, or the diagnostics that refuse it. An
// error is a bug in the compiler. The module depends on nothing but source, and
// calls may be concurrent.
//
// Type checking cannot be interrupted, so compile a stranger's source in a
// process whose time and memory are limited.
func Compile(filename string, source []byte) (wasm []byte, diagnostics []Diagnostic, err error) {
	return With(Build{Version: Latest}, filename, source)
}

// With is Compile for any build.
func With(build Build, filename string, source []byte) (wasm []byte, diagnostics []Diagnostic, err error) {
	defer func() {
		if r := recover(); r != nil {
			wasm, diagnostics, err = nil, nil, fmt.Errorf("compiler bug: %v\n%s", r, debug.Stack())
		}
	}()
	program, report, err := load.Load(filename, source, build)
	if err != nil {
		return nil, nil, fmt.Errorf("compiler bug: %w", err)
	}
	if program != nil {
		wasm = lower.Module(program, report)
	}
	return wasm, report.Diagnostics(), nil
}
