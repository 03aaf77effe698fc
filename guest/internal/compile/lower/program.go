// Package lower turns the SSA form of a program into a Wasm module. It starts
// from the entry points, and emits only the functions, methods, types and data
// that it meets on the way.
package lower

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/guest/internal/compile/load"
	"github.com/orrery/orrery/internal/wasm"
)

// A program is the state of one compilation. Whatever decides the order of the
// output is kept in slices; maps only answer lookups.
type program struct {
	*load.Program
	runtime *ssa.Package
	reactor bool // it is a guest, which lives across calls
	tuned   bool // it gets the code that version 2 added

	features map[string]bool

	functions []*function
	lowered   int // how many of them have bodies
	bySource  map[*ssa.Function]*function
	byIR      map[*ir.Func]*function
	indirect  map[*shape]*function // for each func type, a stand-in for its values
	table     []*function
	exports   []*function

	shapes      typeutil.Map
	shapeCache  map[types.Type]*shape
	described   []*shape // those that have descriptors
	dynamic     []*shape // those that an interface may hold
	switches    []*typeSwitch
	switchByKey map[switchKey]*typeSwitch
	implements  *typeSwitch // the body of runtime.Implements

	data      data
	escaping  map[ssa.Value]bool
	reordered map[*ssa.Function]bool
	costs     map[*ssa.Function]int
	position  token.Pos // the latest that was met in the user's file
}

// A refusal is thrown when a program passes a limit.
type refusal struct{ message, hint string }

// Module returns the module for a program, or nil after adding to the report.
func Module(source *load.Program, report *load.Report) []byte {
	p := &program{
		Program:     source,
		runtime:     source.Packages[0],
		reactor:     source.SSA.ImportedPackage(load.GuestPath) != nil,
		tuned:       source.Build.Version >= 2,
		features:    findFeatures(source.File, source.Info),
		bySource:    map[*ssa.Function]*function{},
		byIR:        map[*ir.Func]*function{},
		indirect:    map[*shape]*function{},
		shapeCache:  map[types.Type]*shape{},
		switchByKey: map[switchKey]*typeSwitch{},
		data:        newData(),
		escaping:    map[ssa.Value]bool{},
		reordered:   map[*ssa.Function]bool{},
		costs:       map[*ssa.Function]int{},
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case refusal:
			report.Add(p.position, r.message, r.hint)
		default:
			panic(r)
		}
	}()
	p.addEntryPoints()
	p.reach()
	return p.link()
}

// at notes where the work is, for the sake of a refusal.
func (p *program) at(pos token.Pos) {
	if pos.IsValid() && pos <= p.File.FileEnd {
		p.position = pos
	}
}

func (p *program) addEntryPoints() {
	start := p.newFunction("_start", nil, nil)
	p.exports = append(p.exports, start)
	for _, pkg := range p.Packages {
		start.Call(p.function(pkg.Func("init")).Func)
	}
	if p.reactor {
		start.Name = "_initialize"
		start.callRuntime("endInit")
		p.exportGuest()
	} else {
		start.Call(p.function(p.Packages[len(p.Packages)-1].Func("main")).Func)
	}
	start.Return()
}

// exportGuest exports the guest package's entry point, followed by the collector.
func (p *program) exportGuest() {
	pkg := p.SSA.ImportedPackage(load.GuestPath)
	for _, name := range pkg.Pkg.Scope().Names() {
		if words := directive(pkg.Func(name), "go:wasmexport"); words != nil {
			callee := p.function(pkg.Func(name))
			f := p.newFunction(words[1], callee.Type().Params, callee.Results)
			results := f.Call(callee.Func, ir.GetAll(f.Params)...)
			f.callRuntime("endCall")
			f.Return(results...)
			p.exports = append(p.exports, f)
		}
	}
}

// reach lowers functions until none asks for another.
func (p *program) reach() {
	p.function(p.runtime.Func("lowerMark"))
	var scratch []ir.Stmt // saves growing each body by steps
	for more := true; more; {
		for ; p.lowered < len(p.functions); p.lowered++ {
			if f := p.functions[p.lowered]; f.source != nil {
				f.Body = scratch[:0]
				f.lowerBody()
				scratch, f.Body = f.Body, slices.Clone(f.Body)
			}
		}
		more = p.extendSwitches() || p.lowered < len(p.functions)
	}
	p.closeSwitches()
}

// maxFunctions limits what a module holds.
const maxFunctions = 20_000

// function returns the function for source, whose body is lowered later.
func (p *program) function(source *ssa.Function) *function {
	f := p.bySource[source]
	if f == nil {
		var params []wasm.Type
		for _, param := range source.Params {
			params = append(params, p.shapeOf(param.Type()).types()...)
		}
		f = p.newFunction(source.Name(), params, p.typesOf(source.Signature.Results()))
		p.bySource[source] = f
		if f.imported = directive(source, "go:wasmimport"); f.imported == nil {
			f.source = source
		}
	}
	return f
}

func (p *program) newFunction(name string, params, results []wasm.Type) *function {
	if len(p.functions) == maxFunctions {
		panic(refusal{
			"the program compiles to more than 20,000 functions",
			"use fewer function literals, defer statements and instances of generic code",
		})
	}
	f := p.standIn(params, results)
	f.Name = name
	p.functions = append(p.functions, f)
	return f
}

// standIn returns a function that has a signature and a place in the call graph, and is not emitted.
func (p *program) standIn(params, results []wasm.Type) *function {
	f := &function{
		Func:    &ir.Func{Params: ir.NewLocals(params), Results: results},
		p:       p,
		values:  map[ssa.Value]value{},
		pointer: &ir.Local{Type: wasm.I32},
	}
	p.byIR[f.Func] = f
	return f
}

// indirectCallee returns the stand-in for all values of a func type.
func (p *program) indirectCallee(t types.Type) *function {
	signature := t.Underlying().(*types.Signature)
	s := p.shapeOf(signature)
	if p.indirect[s] == nil {
		p.indirect[s] = p.standIn(p.typesOf(signature.Params()), p.typesOf(signature.Results()))
		p.indirect[s].forwards = true
	}
	return p.indirect[s]
}

// tableIndex returns the place of f in the table.
func (p *program) tableIndex(f *function) uint32 {
	if f.slot == 0 {
		p.table = append(p.table, f)
		f.slot = uint32(len(p.table))
		if f.source != nil {
			callee := p.indirectCallee(f.source.Signature)
			callee.targets = append(callee.targets, f)
		}
	}
	return f.slot
}
