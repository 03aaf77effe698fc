//go:build !wasip1

package guest

import (
	"embed"
	"io/fs"
)

//go:embed guest.go schema.go serve.go end.go end_wasm.go checker.go
//go:embed base.go patch.go fields.go serve_layered.go build_*.go heap_*.go
var source embed.FS

// Source returns the files of this package that are compiled into a guest.
func Source() fs.FS { return source }

// hostMove refuses every move: a native build, which serves to vet a guest, has no referee.
func hostMove([]byte) []byte { return []byte(`"there is no referee outside the sandbox"`) }

// hostEnd does nothing: a native build has no episode.
func hostEnd() {}
