package abi

import (
	"crypto/sha256"

	"github.com/orrery/orrery/internal/inuse"
)

// heldFiles has the files that loaded guests hold, by SHA-256.
var heldFiles inuse.Table[[sha256.Size]byte, []byte]

// share returns the files with the contents that other guests hold already, since many bundles
// carry the same packages. Later guests find these for as long as the pointers are kept.
func share(files map[string][]byte) (shared map[string][]byte, kept []*[]byte) {
	shared = make(map[string][]byte, len(files))
	for name, content := range files {
		one, _ := heldFiles.Share(sha256.Sum256(content), func() (*[]byte, error) { return new(content), nil })
		shared[name], kept = *one, append(kept, one)
	}
	return shared, kept
}
