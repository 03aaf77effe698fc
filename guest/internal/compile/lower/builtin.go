package lower

import (
	"fmt"
	"go/constant"
	"go/token"
	"reflect"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/internal/wasm"
)

func (f *function) builtin(name string, args []ssa.Value) value {
	switch name {
	case "len", "cap":
		return value{f.length(name, args[0])}
	case "append":
		return f.appendTo(args)
	case "copy":
		to, from := f.value(args[0]), f.value(args[1])
		n := f.Hold(ir.Select(ir.Apply(wasm.I32LtU, to[1], from[1]), to[1], from[1]))
		if elem := f.p.elem(f.shape(args[0])); f.p.tuned && elem.size == 1 {
			f.callRuntime("moveBytes", to[0], from[0], n)
		} else {
			f.move(to[0], from[0], scale(n, elem))
		}
		f.barrier(f.p.elem(f.shape(args[0])), to[0], n)
		return value{extend(n)}
	case "delete":
		return f.mapOperation("deleteKey", args[0], args[1])
	case "clear":
		s, x := f.shape(args[0]), f.value(args[0])
		if s.kind == reflect.Map {
			return f.callRuntime("clearMap", x...)
		}
		f.fill(x[0], scale(x[1], f.p.elem(s)))
	case "min", "max":
		return f.extreme(name == "min", args)
	case "print", "println":
		f.print(args, name == "println")
	case "recover":
		return f.callRuntime("recoverPanic", f.offered)
	case "panic": // deferred
		return f.callRuntime("throw", f.value(args[0])...)
	case "ssa:deferstack":
		if f.frame == nil {
			return value{ir.I32(0)}
		}
		return value{f.frame}
	case "ssa:wrapnilchk":
		receiver, method := constant.StringVal(args[1].(*ssa.Const).Value), constant.StringVal(args[2].(*ssa.Const).Value)
		_, bare, _ := strings.Cut(receiver, ".")
		text := fmt.Sprintf("value method %s.%s called using nil *%s pointer", receiver, method, bare)
		f.panicIf(ir.Not(f.scalar(args[0])), "panicPlain", f.p.stringValue(text)...)
		f.learn(fact{local: f.scalar(args[0]).Local})
		return f.value(args[0])
	case "SliceData", "StringData":
		return value{f.scalar(args[0])}
	case "String":
		return value{f.scalar(args[0]), wrap(f.integer(args[1]))}
	case "Slice":
		return value{f.scalar(args[0]), wrap(f.integer(args[1])), wrap(f.integer(args[1]))}
	default:
		panic(refusal{name + " is not supported", ""})
	}
	return nil
}

func (f *function) length(name string, v ssa.Value) *ir.Expr {
	switch kind := f.shape(v).kind; {
	case kind == reflect.Map: // a nil one reads as zero
		return extend(f.Hold(ir.Load(wasm.I32Load, wasm.I32, f.scalar(v), 0)))
	case kind == reflect.Array || kind == reflect.Pointer:
		return ir.I64(arrayLength(v.Type()))
	case name == "cap":
		return extend(f.value(v)[2])
	}
	return extend(f.value(v)[1])
}

func (f *function) extreme(least bool, args []ssa.Value) value {
	operator, floatOp := token.GTR, wasm.F32Max
	if least {
		operator, floatOp = token.LSS, wasm.F32Min
	}
	s, best := f.shape(args[0]), f.value(args[0])
	for _, arg := range args[1:] {
		x := f.value(arg)
		if s.isFloat() {
			best = value{f.Hold(ir.Apply(sized(floatOp, x[0].Type), best[0], x[0]))}
			continue
		}
		better, next := f.Hold(f.order(operator, s, x, best)), value{}
		for i := range x {
			next = append(next, f.Hold(ir.Select(better, x[i], best[i])))
		}
		best = next
	}
	return best
}

func (f *function) print(args []ssa.Value, line bool) {
	for i, arg := range args {
		if line && i > 0 {
			f.callRuntime("printString", f.p.stringValue(" ")...)
		}
		f.callRuntime("printString", f.format(f.shape(arg), f.value(arg))...)
	}
	if line {
		f.callRuntime("printString", f.p.stringValue("\n")...)
	}
}

func (f *function) format(s *shape, x value) value {
	switch {
	case s.kind == reflect.String:
		return x
	case s.kind == reflect.Bool:
		return f.callRuntime("formatBool", x...)
	case s.isSigned():
		return f.callRuntime("itoa", widen(s, x[0]))
	case s.isInteger():
		return f.callRuntime("utoa", widen(s, x[0]))
	case s.kind == reflect.Float32:
		return f.callRuntime("formatFloat", ir.Apply(wasm.F64PromoteF32, x[0]), ir.I32(32))
	case s.kind == reflect.Float64:
		return f.callRuntime("formatFloat", x[0], ir.I32(64))
	case s.kind == reflect.Slice:
		return f.callRuntime("formatSlice", x...)
	case s.kind == reflect.Interface:
		return f.callRuntime("formatInterface", x...)
	case s.kind == reflect.Array || s.kind == reflect.Struct:
		panic(refusal{"print and println do not take arrays or structs", "use fmt.Println"})
	}
	return f.callRuntime("formatPointer", x...)
}

// instructions are the intrinsics that are one numeric instruction.
var instructions = map[string]wasm.Op{
	"math.Abs":                  wasm.F64Abs,
	"math.Ceil":                 wasm.F64Ceil,
	"math.Copysign":             wasm.F64Copysign,
	"math.Float32bits":          wasm.I32ReinterpretF32,
	"math.Float32frombits":      wasm.F32ReinterpretI32,
	"math.Float64bits":          wasm.I64ReinterpretF64,
	"math.Float64frombits":      wasm.F64ReinterpretI64,
	"math.Floor":                wasm.F64Floor,
	"math.RoundToEven":          wasm.F64Nearest,
	"math.Sqrt":                 wasm.F64Sqrt,
	"math.Trunc":                wasm.F64Trunc,
	"math/bits.LeadingZeros64":  wasm.I64Clz,
	"math/bits.OnesCount64":     wasm.I64Popcnt,
	"math/bits.TrailingZeros64": wasm.I64Ctz,
	"runtime.floatBits":         wasm.I64ReinterpretF64,
	"runtime.leadingZeros":      wasm.I64Clz,
	"runtime.onesCount":         wasm.I64Popcnt,
	"runtime.trailingZeros":     wasm.I64Ctz,
}

// intrinsic is the body of a library function that is marked //orrery:intrinsic.
func (f *function) intrinsic(callee *ssa.Function, args value) value {
	name := packagePath(callee) + "." + callee.Name()
	if op, ok := instructions[name]; ok {
		return value{ir.Apply(op, args...)}
	}
	switch name {
	case "runtime.Move":
		f.move(args[0], args[1], args[2])
	case "runtime.Clear":
		f.fill(args[0], args[1])
	case "runtime.growMemory":
		return f.Produce(ir.Stmt{Op: wasm.MemoryGrow, Args: args}, []wasm.Type{wasm.I32})
	case "runtime.global":
		return value{ir.Global(int(args[0].Imm))}
	case "runtime.setGlobal":
		f.SetGlobal(int(args[0].Imm), args[1])
	case "runtime.Pack", "runtime.Unpack":
		return args
	case "runtime.Implements":
		return f.Call(f.p.implementsAny(), args...)
	case "runtime.callDeferred":
		callee := f.p.standIn(nil, nil)
		callee.mayPanic = true
		f.callClosure(callee, args[0], nil)
	default:
		panic("no intrinsic " + name)
	}
	return nil
}
