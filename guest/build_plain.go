//go:build !layered

package guest

// layered guards what only compiler.CompileLayered builds in. For a plain module
// both compilers cut out each such statement, so that it changes no byte.
const layered = false
