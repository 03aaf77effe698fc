//go:build wasip1 && !orrery

package guest

import "runtime"

func beginLoad() {}

// endLoad collects once for all episodes, which puts off the collection that each would make.
func endLoad() { runtime.GC() }
