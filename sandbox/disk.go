package sandbox

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	userCache "github.com/orrery/orrery/internal/cache"
)

const (
	// leastKept is the size from which compiling takes a second or more.
	leastKept = 2 << 20
	// mostKept is the number of modules whose code stays on disk.
	mostKept = 8
)

// codeFolder returns where an engine may keep the compiled code of a language's interpreter,
// or "". That code runs outside the sandbox, so only the user may write there.
func codeFolder(s *shape, metered []byte) string {
	root, err := userCache.Dir()
	if err != nil || s.versions.ABI < 3 || len(metered) < leastKept {
		return ""
	}
	root = filepath.Join(root, "code")
	folder := filepath.Join(root, fmt.Sprintf("%.16x", sha256.Sum256(metered)))
	if os.MkdirAll(folder, 0o700) != nil || os.Chtimes(folder, time.Time{}, time.Now()) != nil {
		return ""
	}
	if info, err := os.Stat(root); err != nil || info.Mode().Perm()&0o022 != 0 {
		return ""
	}
	dropOldest(root)
	return folder
}

func dropOldest(root string) {
	entries, _ := os.ReadDir(root)
	var kept []os.FileInfo
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			kept = append(kept, info)
		}
	}
	slices.SortFunc(kept, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range kept[min(len(kept), mostKept):] {
		_ = os.RemoveAll(filepath.Join(root, old.Name())) // it only takes room
	}
}
