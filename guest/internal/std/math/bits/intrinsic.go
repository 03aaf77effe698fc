//go:build orrery

package bits

//orrery:intrinsic
func LeadingZeros64(x uint64) int

//orrery:intrinsic
func TrailingZeros64(x uint64) int

//orrery:intrinsic
func OnesCount64(x uint64) int
