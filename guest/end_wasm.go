//go:build wasip1

package guest

//go:wasmimport orrery_v2 end
func hostEnd()
