// Package bundlefiles keeps a command's output off the bundles that it reads.
package bundlefiles

import (
	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/runtime/bundle"
)

// Spare is [files.Spare] for the bundles of a folder.
func Spare(out string, bundles []bundle.File) error {
	paths := make([]string, len(bundles))
	for i, f := range bundles {
		paths[i] = f.Path
	}
	return files.Spare(out, paths...)
}
