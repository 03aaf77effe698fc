//go:build cgo && linux && (amd64 || arm64)

package sandbox

import "github.com/bytecodealliance/wasmtime-go/v39"

func init() {
	engine := wasmtime.NewEngine()
	validElsewhere = func(module []byte) error { return wasmtime.ModuleValidate(engine, module) }
}
