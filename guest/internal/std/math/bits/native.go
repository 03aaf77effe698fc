//go:build !orrery

package bits

import "math/bits"

func LeadingZeros64(x uint64) int  { return bits.LeadingZeros64(x) }
func TrailingZeros64(x uint64) int { return bits.TrailingZeros64(x) }
func OnesCount64(x uint64) int     { return bits.OnesCount64(x) }
