package sandbox

import (
	"slices"

	"github.com/orrery/orrery/sandbox/internal/decode"
)

// The newest versions that this program knows. What is stored carries its
// module's [Versions], and never these.
const (
	ABI       = 3 // the guest's imports and exports
	FuelTable = 2 // what each instruction and import costs
)

// Versions are the lowest that a module needs.
type Versions struct{ ABI, FuelTable int }

const (
	abiModule  = "orrery_v1"
	abiModule2 = "orrery_v2"
	abiModule3 = "orrery_v3"
)

// An importModule is a name that a guest may import from, and what doing so needs.
type importModule struct {
	name  string
	needs Versions
}

// A new version is a row here, and its functions in services.
var importModules = []importModule{
	{abiModule, Versions{ABI: 1, FuelTable: 1}},
	{abiModule2, Versions{ABI: 2, FuelTable: 1}},
	{abiModule3, Versions{ABI: 3, FuelTable: 2}},
	{wasiModule, Versions{ABI: 1, FuelTable: 1}},
}

// Versions returns the lowest versions that the module needs.
func (m *Module) Versions() Versions { return m.shape.versions }

// VersionsOf returns the lowest versions that a module needs. It reads only
// as far as the imports, so [Load] may still refuse the module. Its error is a [*Refusal].
func VersionsOf(wasm []byte) (Versions, error) {
	source, err := decode.Imports(wasm)
	if err != nil {
		return Versions{}, refuse("%v", err)
	}
	_, versions, err := linkImports(source)
	return versions, err
}

// linkImports returns the service for each import, and the versions that they need.
func linkImports(source *decode.Module) (numbers []uint32, v Versions, err error) {
	v = Versions{ABI: 1, FuelTable: 1}
	for _, imp := range source.Imports {
		number, err := findService(imp, source.Types[imp.Type])
		if err != nil {
			return nil, Versions{}, err
		}
		numbers = append(numbers, number)
		needs := importModules[slices.IndexFunc(importModules, func(m importModule) bool { return m.name == imp.Module })].needs
		v = Versions{ABI: max(v.ABI, needs.ABI), FuelTable: max(v.FuelTable, needs.FuelTable)}
	}
	return numbers, v, nil
}
