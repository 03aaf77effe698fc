//go:build unix

package sandbox

import (
	"os"
	"syscall"
)

// onlyOurs reports whether no other user can change what is in a folder.
func onlyOurs(folder string) bool {
	info, err := os.Stat(folder)
	return err == nil && info.Mode().Perm()&0o022 == 0 && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}
