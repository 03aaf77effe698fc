package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	userCache "github.com/orrery/orrery/internal/cache"
	"github.com/orrery/orrery/sandbox/internal/engine"
)

const (
	// leastPack is the size of metered code from which compiling takes a second or more.
	leastPack = 2 << 20
	// leastKept is the size below which compiling is as quick as reading a file.
	leastKept = 16 << 10
	// manyModules is the number of compiled modules from which a runtime may soon have to drop some.
	manyModules = 64
	// mostKept bounds the bytes on disk, of which a generated environment takes about 400 KiB.
	mostKept   = 4 << 30
	trimPeriod = time.Minute
)

// native has an engine compile a module, or read its code from disk.
func (c *cache) native(e *engine.Engine, s *shape, m engine.Module) (engine.Code, error) {
	m.Urgent = s.entries[entryCall] < 0 || len(m.Wasm) >= leastPack
	if c.worthKeeping(s, m.Wasm) {
		m.Folder = codeFolder()
	}
	code, err := c.compiler(e)(m)
	if folder := m.Folder; err != nil && folder != "" {
		m.Folder = ""
		if code, err = c.compiler(e)(m); err == nil {
			trim(folder, 0) // a file is damaged, and the engine does not say which; or the disk is full
		}
	}
	return code, err
}

// worthKeeping reports whether compiled code goes to disk: that of a language's interpreter,
// and that of any guest in a runtime that holds many.
func (c *cache) worthKeeping(s *shape, metered []byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return s.versions.ABI >= 3 && len(metered) >= leastPack ||
		s.entries[entryCall] >= 0 && len(metered) >= leastKept && len(c.pools) >= manyModules
}

// codeFolder returns where an engine may keep compiled code, or "". That code runs outside
// the sandbox, so no other user may be able to write there.
func codeFolder() string {
	root, err := userCache.Dir()
	if err != nil {
		return ""
	}
	folder := filepath.Join(root, "code")
	if os.MkdirAll(folder, 0o700) != nil || !onlyOurs(folder) {
		return ""
	}
	// The folder's own time says when it was last trimmed, since files come and go only in those below it.
	if info, err := os.Stat(folder); err == nil && time.Since(info.ModTime()).Abs() > trimPeriod {
		_ = os.Chtimes(folder, time.Time{}, time.Now())
		trim(folder, mostKept)
	}
	return folder
}

// trim removes the oldest files below a folder, until the rest fit. What it fails to remove only takes room.
func trim(folder string, room int64) {
	type file struct {
		path string
		fs.FileInfo
	}
	var kept []file
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				kept = append(kept, file{path, info})
			}
		}
		return nil
	})
	slices.SortFunc(kept, func(a, b file) int { return b.ModTime().Compare(a.ModTime()) })
	for _, f := range kept {
		if room -= f.Size(); room < 0 {
			_ = os.Remove(f.path)
		}
	}
}
