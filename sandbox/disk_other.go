//go:build !unix

package sandbox

// onlyOurs cannot tell who may write to a folder here.
func onlyOurs(string) bool { return false }
