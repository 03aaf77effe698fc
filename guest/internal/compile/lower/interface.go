package lower

import (
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/internal/wasm"
)

// An interface value is a descriptor and a word: a pointer, map or func itself,
// or else the address of a copy that never changes. The whole program is known,
// so there are no method tables. Each method that is called, and each interface
// that is asserted, gets a function that compares the descriptor with the few it can be.

// A typeSwitch is such a function. It gains a case for each dynamic type that is found.
type typeSwitch struct {
	*function
	iface  *types.Interface
	method *types.Func // nil if it only tells whether a type implements iface
	seen   int         // how many of the dynamic types it has considered
}

type switchKey struct {
	iface  *shape
	method string
}

var oneWord = []wasm.Type{wasm.I32}

func (p *program) typeSwitch(t types.Type, method *types.Func) *typeSwitch {
	iface := t.Underlying().(*types.Interface)
	key := switchKey{iface: p.shapeOf(iface)}
	if method != nil {
		key.method = method.Id()
	}
	s := p.switchByKey[key]
	if s != nil {
		return s
	}
	s = &typeSwitch{iface: iface, method: method}
	p.switchByKey[key], p.switches = s, append(p.switches, s)
	if method == nil {
		s.function = p.newFunction("implements", oneWord, oneWord)
		return s
	}
	params := append([]wasm.Type{wasm.I32, wasm.I32}, p.typesOf(method.Signature().Params())...)
	s.function = p.newFunction("dispatch "+method.Name(), params, p.typesOf(method.Signature().Results()))
	s.forwards = true
	s.checkNil(ir.Get(s.Params[0]))
	return s
}

// dispatcher returns the function that calls a method of an interface value.
func (p *program) dispatcher(iface types.Type, method *types.Func) *ir.Func {
	return p.typeSwitch(iface, method).Func
}

// hasMethodsOf tests whether a descriptor is that of a type which implements iface.
func (f *function) hasMethodsOf(iface types.Type, descriptor *ir.Expr) *ir.Expr {
	if iface.Underlying().(*types.Interface).NumMethods() == 0 {
		return isSet(descriptor)
	}
	return f.Call(f.p.typeSwitch(iface, nil).Func, descriptor)[0]
}

// implementsAny returns the function that does the same for any interface that reflect can see.
func (p *program) implementsAny() *ir.Func {
	if p.implements == nil {
		p.implements = &typeSwitch{function: p.newFunction("Implements", []wasm.Type{wasm.I32, wasm.I32}, oneWord)}
		p.switches = append(p.switches, p.implements)
	}
	return p.implements.Func
}

// extendSwitches reports whether any switch had types to consider.
func (p *program) extendSwitches() bool {
	extended := false
	for _, s := range p.switches {
		for ; s.seen < len(p.dynamic); s.seen++ {
			s.consider(p.dynamic[s.seen])
			extended = true
		}
	}
	return extended
}

func (s *typeSwitch) consider(t *shape) {
	params := ir.GetAll(s.Params)
	isType := func(e *ir.Expr) *ir.Expr { return ir.Apply(wasm.I32Eq, e, ir.I32(t.descriptor)) }
	if s.iface == nil {
		if t.kind == reflect.Interface {
			s.If(isType(params[1]))
			s.Return(s.hasMethodsOf(t.typ, params[0]))
			s.End()
		}
		return
	}
	if t.kind == reflect.Interface || !s.p.hasMethods(t.typ) || !types.Implements(t.typ, s.iface) {
		return
	}
	s.If(isType(params[0]))
	if s.method == nil {
		s.Return(ir.I32(1))
	} else {
		callee := s.p.SSA.LookupMethod(t.typ, s.method.Pkg(), s.method.Name())
		s.Return(s.Call(s.p.function(callee).Func, append(s.unbox(t, params[1]), params[2:]...)...)...)
	}
	s.End()
}

func (p *program) closeSwitches() {
	for _, s := range p.switches {
		if s.method == nil {
			s.Return(ir.I32(0))
		}
	}
}

func (f *function) makeInterface(v *ssa.MakeInterface) {
	s := f.shape(v.X)
	f.define(v, ir.I32(f.p.dynamicDescriptor(s)), f.box(s, f.value(v.X)))
}

func (f *function) box(s *shape, x value) *ir.Expr {
	if s.isDirect() {
		return x[0]
	}
	if image, ok := staticBytes(s, x); ok {
		return ir.I32(f.p.data.constant(string(image)))
	}
	switch {
	case s.kind == reflect.String:
		return f.callRuntime("boxPair", x...)[0]
	case s.kind == reflect.Float64:
		return f.callRuntime("box64", ir.Apply(wasm.I64ReinterpretF64, x[0]))[0]
	case s.isInteger() && s.size == 8:
		return f.callRuntime("box64", x...)[0]
	case s.isInteger() || s.kind == reflect.Bool:
		return f.callRuntime("box32", x...)[0]
	}
	address := f.callRuntime("Alloc", ir.I32(s.size))[0]
	f.writeValue(s, address, x)
	return address
}

func (f *function) unbox(s *shape, data *ir.Expr) value {
	if s.isDirect() {
		return value{data}
	}
	return f.read(s, data)
}

func (f *function) assert(v *ssa.TypeAssert) {
	x, want := f.value(v.X), f.p.shapeOf(v.AssertedType)
	if want.kind == reflect.Interface {
		f.assertInterface(v, x, want)
		return
	}
	descriptor := ir.I32(f.p.namedDescriptor(want))
	ok := f.Hold(ir.Apply(wasm.I32Eq, x[0], descriptor))
	if !v.CommaOk {
		f.panicIf(ir.Not(ok), "panicAssert", x[0], descriptor, ir.I32(f.p.namedDescriptor(f.shape(v.X))))
		f.define(v, f.unbox(want, x[1])...)
		return
	}
	absent := ir.I32(0)
	if want.bulky {
		absent = f.p.zeroValue(want)[0]
	}
	f.define(v, append(f.unbox(want, f.Hold(ir.Select(ok, x[1], absent))), ok)...)
}

func (f *function) assertInterface(v *ssa.TypeAssert, x value, want *shape) {
	iface := want.typ.Underlying().(*types.Interface)
	var ok *ir.Expr
	certain := types.Implements(v.X.Type(), iface)
	if certain {
		ok = f.Hold(isSet(x[0]))
	} else {
		ok = f.Hold(f.hasMethodsOf(iface, x[0]))
	}
	if v.CommaOk {
		f.define(v, ir.Select(ok, x[0], ir.I32(0)), ir.Select(ok, x[1], ir.I32(0)), ok)
		return
	}
	f.values[v] = x
	if certain && isMethodValue(f.ahead()) {
		f.checkNil(x[0])
		return
	}
	f.If(ir.Not(ok))
	for method := range iface.Methods() {
		missing := ir.I32(1)
		if method != iface.Method(iface.NumMethods()-1) {
			signature := method.Signature()
			bare := types.NewSignatureType(nil, nil, nil, signature.Params(), signature.Results(), signature.Variadic())
			alone := types.NewInterfaceType([]*types.Func{types.NewFunc(0, method.Pkg(), method.Name(), bare)}, nil)
			missing = ir.Not(f.hasMethodsOf(alone.Complete(), x[0]))
		}
		f.panicIf(missing, "panicMissing", append(value{x[0], ir.I32(f.p.namedDescriptor(want))}, f.p.stringValue(method.Name())...)...)
	}
	f.panicIf(ir.I32(1), "panicMissing", x[0], ir.I32(f.p.namedDescriptor(want)), ir.I32(0), ir.I32(0))
	f.End()
}

// isMethodValue reports whether an assertion is only SSA's nil check for the method value that follows.
func isMethodValue(following []ssa.Instruction) bool {
	for _, instruction := range following[:min(2, len(following))] {
		if closure, ok := instruction.(*ssa.MakeClosure); ok {
			return isWrapper(closure.Fn.(*ssa.Function))
		}
	}
	return false
}
