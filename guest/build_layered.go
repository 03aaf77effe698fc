//go:build layered

package guest

const layered = true
