// Package std holds the standard library that guests are compiled against.
//
// Each folder is the package of that import path. The packages also build
// natively, where their imports are Go's own packages, and ../stdtest compares
// them with Go's. A guest has one thread, so they keep scratch space in package
// variables. What they do not implement is absent, so that its use is refused.
package std

import "embed"

// FS is the source of the library, with paths such as "fmt/print.go".
//
//go:embed *
var FS embed.FS
