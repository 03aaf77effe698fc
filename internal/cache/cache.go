// Package cache says where Orrery keeps what it can make again.
package cache

import (
	"os"
	"path/filepath"
)

// Dir returns $ORRERY_CACHE, or else a folder in the user's own cache. It need not exist.
func Dir() (string, error) {
	if dir := os.Getenv("ORRERY_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "orrery"), err
}
