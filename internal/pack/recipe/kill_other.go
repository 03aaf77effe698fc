//go:build !unix

package recipe

import "os/exec"

// Packs are not built here.
func killWithChildren(*exec.Cmd) {}
