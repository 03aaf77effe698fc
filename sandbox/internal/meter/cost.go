package meter

import (
	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/decode"
)

// This file is the instructions' half of the fuel table, which
// docs/sandbox.md specifies. Stored traces depend on every figure.

// ByteShift is the binary logarithm of the bytes that one unit of fuel moves.
const ByteShift = 3

// cost returns the fuel for executing an instruction, apart from its length
// if it is a bulk one.
func cost(in *decode.Instr) int64 {
	switch op := in.Op; {
	case op == wasm.Block, op == wasm.Else, op == wasm.End:
		return 0
	case op == wasm.Call, op == wasm.BrTable,
		op >= wasm.I32DivS && op <= wasm.I32RemU, op >= wasm.I64DivS && op <= wasm.I64RemU,
		op == wasm.F32Div, op == wasm.F64Div, op == wasm.F32Sqrt, op == wasm.F64Sqrt:
		return 8
	case op == wasm.CallIndirect, op == wasm.Misc && in.Misc >= wasm.MemoryInit:
		return 16
	}
	return 1
}

// entryCost returns the fuel for setting up a function's variables.
func entryCost(f *decode.Func, t wasm.FuncType) int64 {
	return int64(len(f.Locals)+len(t.Results)) / 8
}

// weight returns the depth that a function's frame takes. Length counts
// because an optimiser may keep any intermediate value in the frame, and
// because the frames on the stack can all run to their ends with no test.
//
// Version 2 counts length for less, or an interpreter could enter its own loop only sixty times.
func weight(f *decode.Func, fuelTable int) int64 {
	perSlot := 8
	if fuelTable >= 2 {
		perSlot = 64
	}
	return 1 + int64(len(f.Locals)+f.Stack+len(f.Instrs)/perSlot)/128
}
