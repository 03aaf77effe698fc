//go:build wasip1 && orrery

package guest

import "github.com/orrery/orrery/guest/internal/std/runtime"

// beginLoad makes whatever outlives this call the base, which the collector then leaves alone.
func beginLoad() { runtime.BeginLoad() }

func endLoad() {}
