package lower

import (
	"encoding/binary"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/orrery/orrery/guest/internal/compile/ir"
)

// A call of fmt whose format is constant, and whose operands are plain strings and
// numbers, needs no printer and no interfaces. Its pieces are put one after another
// at the top of the heap, and a program with only such calls leaves fmt out.

// A piece is a text or an operand.
type piece struct {
	text      string
	operand   ssa.Value
	precision int // of a float
}

// A printing is such a call.
type printing struct {
	pieces   []piece
	needless []ssa.Instruction // those that only pack the operands
}

// planPrinting finds such calls in a block, before their operands are packed.
func (f *function) planPrinting(b *ssa.BasicBlock) {
	for _, instruction := range b.Instrs {
		if call, ok := instruction.(*ssa.Call); ok {
			if plan := f.p.printingOf(call); plan != nil {
				f.skip(plan.needless...)
			}
		}
	}
}

// printingOf returns nil for any other call.
func (p *program) printingOf(call *ssa.Call) *printing {
	callee, ok := call.Call.Value.(*ssa.Function)
	if !ok || !p.tuned || callee.Pkg == nil || callee.Pkg.Pkg.Path() != "fmt" || !callee.Signature.Variadic() {
		return nil
	}
	plan, args := new(printing), call.Call.Args
	operands, ok := plan.unpack(args[len(args)-1])
	if !ok {
		return nil
	}
	switch callee.Name() {
	case "Sprintf", "Errorf", "Printf", "Fprintf":
		format := pieceOf(args[len(args)-2])
		ok = format.operand == nil && p.divideFormat(plan, format.text, operands)
	case "Sprintln", "Println", "Fprintln":
		ok = p.divideFormat(plan, strings.TrimPrefix(strings.Repeat(" %v", len(operands)), " ")+"\n", operands)
	case "Sprint", "Print", "Fprint":
		ok = p.divideFormat(plan, p.printFormat(operands), operands)
	default:
		return nil
	}
	if !ok {
		return nil
	}
	return plan
}

// printFormat is the format that Print follows: a space goes between operands that are not strings.
func (p *program) printFormat(operands []ssa.Value) string {
	var format strings.Builder
	isText := func(i int) bool { return p.shapeOf(operands[i].Type()).kind == reflect.String }
	for i := range operands {
		if i > 0 && !isText(i-1) && !isText(i) {
			format.WriteString(" ")
		}
		format.WriteString("%v")
	}
	return format.String()
}

// unpack returns the operands that SSA has put in interfaces and then in a slice, if they are all of known types.
func (plan *printing) unpack(list ssa.Value) (operands []ssa.Value, ok bool) {
	slice, ok := list.(*ssa.Slice)
	if !ok {
		return nil, isZero(list)
	}
	array, ok := slice.X.(*ssa.Alloc)
	if !ok || array.Comment != "varargs" {
		return nil, false
	}
	operands = make([]ssa.Value, arrayLength(array.Type()))
	plan.needless = append(plan.needless, array, slice)
	for _, use := range *array.Referrers() {
		address, ok := use.(*ssa.IndexAddr)
		if !ok {
			continue
		}
		store, _ := soleUse[*ssa.Store](address)
		boxed, ok := store.Val.(*ssa.MakeInterface)
		if !ok {
			return nil, false
		}
		operands[address.Index.(*ssa.Const).Int64()] = boxed.X
		if plan.needless = append(plan.needless, address, store); len(*boxed.Referrers()) == 1 {
			plan.needless = append(plan.needless, boxed)
		}
	}
	_, ok = soleUse[*ssa.Call](slice)
	return operands, ok
}

// simpleDirective matches what may follow a percent sign.
var simpleDirective = regexp.MustCompile(`^([%sdvf]|\.[0-9]f)`)

// divideFormat reports whether each directive is simple and suits its operand.
func (p *program) divideFormat(plan *printing, format string, operands []ssa.Value) bool {
	for {
		text, rest, found := strings.Cut(format, "%")
		if text != "" {
			plan.pieces = append(plan.pieces, piece{text: text})
		}
		if !found {
			return len(operands) == 0
		}
		verb := simpleDirective.FindString(rest)
		if format = rest[len(verb):]; verb == "%" {
			plan.pieces = append(plan.pieces, piece{text: verb})
			continue
		}
		if len(operands) == 0 || p.hasMethods(operands[0].Type()) {
			return false
		}
		next := piece{operand: operands[0], precision: 6}
		switch s := p.shapeOf(next.operand.Type()); {
		case s.kind == reflect.String && (verb == "s" || verb == "v"):
		case s.isInteger() && (s.isSigned() || s.size < 8) && (verb == "d" || verb == "v"):
		case s.kind == reflect.Float64 && verb == "f":
		case s.kind == reflect.Float64 && len(verb) > 1:
			next.precision = int(verb[1] - '0')
		default:
			return false
		}
		plan.pieces, operands = append(plan.pieces, next), operands[1:]
	}
}

// printInPlace lowers such a call, and reports whether it was one.
func (f *function) printInPlace(call *ssa.Call) bool {
	plan := f.p.printingOf(call)
	if plan == nil {
		return false
	}
	result := f.buildText(plan.pieces)
	switch callee := call.Call.StaticCallee(); callee.Name()[0] {
	case 'E':
		result = f.callStatic(f.p.SSA.ImportedPackage("errors").Func("New"), result)
	case 'P':
		result = f.callStatic(callee.Pkg.Func("writeStdout"), result)
	case 'F':
		result = f.callStatic(callee.Pkg.Func("write"), slices.Concat(f.value(call.Call.Args[0]), result))
	}
	f.define(call, result...)
	return true
}

func (f *function) buildText(pieces []piece) value {
	start := f.holdAll(f.callRuntime("TextStart"))
	for _, next := range pieces {
		f.put(next)
	}
	return f.holdAll(f.callRuntime("TextFrom", start...))
}

func (f *function) put(next piece) {
	if next.operand == nil {
		var word [8]byte
		if copy(word[:], next.text) < len(next.text) {
			f.callRuntime("PutText", f.p.stringValue(next.text)...)
		} else {
			f.callRuntime("putShort", ir.I64(int64(binary.LittleEndian.Uint64(word[:]))), ir.I32(len(next.text)))
		}
		return
	}
	switch s, x := f.shape(next.operand), f.value(next.operand); s.kind {
	case reflect.String:
		f.callRuntime("PutText", x...)
	case reflect.Float64:
		f.callRuntime("PutFloat", x[0], ir.I32(next.precision))
	default:
		f.callRuntime("PutInt", widen(s, x[0]))
	}
}
