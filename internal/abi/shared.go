package abi

import (
	"crypto/sha256"
	"runtime"
	"sync"
	"weak"
)

// heldFiles has a weak.Pointer[[]byte] for the SHA-256 of each file that a loaded guest holds.
var heldFiles sync.Map

// share returns the files with the contents that other guests hold already, since many bundles
// carry the same packages. Later guests find these for as long as the pointers are kept.
func share(files map[string][]byte) (shared map[string][]byte, kept []*[]byte) {
	shared = make(map[string][]byte, len(files))
	for name, content := range files {
		var one *[]byte
		sum := sha256.Sum256(content)
		if held, ok := heldFiles.Load(sum); ok {
			one = held.(weak.Pointer[[]byte]).Value()
		}
		if one == nil {
			one = new(content)
			held := weak.Make(one)
			heldFiles.Store(sum, held)
			runtime.AddCleanup(one, func(sum [sha256.Size]byte) { heldFiles.CompareAndDelete(sum, held) }, sum)
		}
		shared[name], kept = *one, append(kept, one)
	}
	return shared, kept
}
