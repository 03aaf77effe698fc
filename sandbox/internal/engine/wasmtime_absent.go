//go:build !cgo || !((linux || darwin) && (amd64 || arm64)) || android || ios

package engine

// Wasmtime is nil in this build.
var Wasmtime *Engine
