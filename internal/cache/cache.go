// Package cache says where Orrery keeps what it can make again.
package cache

import (
	"fmt"
	"os"
	"path/filepath"
)

// Dir returns $ORRERY_CACHE, or else a folder in the user's own cache. It need not exist.
func Dir() (string, error) {
	if dir := os.Getenv("ORRERY_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; set ORRERY_CACHE to a folder", err)
	}
	return filepath.Join(dir, "orrery"), nil
}
