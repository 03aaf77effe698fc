package decode

import "github.com/orrery/orrery/internal/wasm"

// An engine's compiler cannot be interrupted, and parts of it are quadratic or
// worse: 50 KB of valid code can keep it busy for minutes. So the effort is
// estimated and bounded first. The weights were fitted to the slowest shapes
// found for wazero and Cranelift, on which a unit takes up to 100 ns. The
// largest functions in Go's standard library need a quarter of the first limit.
const (
	maxFuncEffort   = 1 << 26
	maxModuleEffort = 1 << 29
)

// weigh refuses the function if it would take an engine too long to compile.
func (v *validator) weigh() {
	joins, accesses, calls := int64(1+len(v.Targets)/8), int64(0), int64(0)
	for i := range v.Instrs {
		switch op := v.Instrs[i].Op; {
		case op == wasm.Loop:
			joins += 4 // with its test of fuel
		case op == wasm.Block, op == wasm.If, op == wasm.Br, op == wasm.BrIf:
			joins++
		case op == wasm.Call, op == wasm.CallIndirect, op == wasm.MemoryGrow, op == wasm.Misc:
			calls++
		case op >= wasm.I32Load && op <= wasm.I64Store32:
			accesses++
		}
	}
	globals := int64(len(v.module.Globals))
	variables := int64(len(v.Locals)+v.Stack) + globals
	effort := joins*(joins+accesses+variables*(32+variables/32)) + 16*(calls+1)*globals
	if effort > maxFuncEffort {
		v.fail("a function is too complex to compile, with %d variables, %d branches and %d calls: split it", variables, joins, calls)
	}
	if v.effort += effort; v.effort > maxModuleEffort {
		v.fail("the module is too complex to compile")
	}
}
