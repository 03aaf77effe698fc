package ir

import "github.com/orrery/orrery/internal/wasm"

// A Func is a function, defined or imported.
type Func struct {
	Name    string
	Params  []*Local
	Results []wasm.Type
	Body    []Stmt
	Index   uint32 // in the module; set before any function is encoded

	Hot  bool // it is always inlined
	Cold bool // it is rarely called, so never inlined

	sites, size        int // calls of it, and its own instructions
	visited, optimised bool
}

// Type returns the signature of f.
func (f *Func) Type() wasm.FuncType {
	t := wasm.FuncType{Results: f.Results}
	for _, p := range f.Params {
		t.Params = append(t.Params, p.Type)
	}
	return t
}

// Sites returns the number of places that called f before Link inlined any.
func (f *Func) Sites() int { return f.sites }

// A Label names a block, a loop or an if.
type Label struct {
	Table    []*Label    // if it stands for the targets of a BrTable; the last is the default
	Results  []wasm.Type // what a branch to it carries
	depth    int
	clone    *Label
	branches int // to it
}

// A Stmt pushes Args, executes Op, and pops the results into Dsts. With Op Nop
// it is a parallel assignment.
type Stmt struct {
	Op     wasm.Op
	Imm    int64 // a store's offset, a global's index, or what follows Misc
	Args   []*Expr
	Dsts   []*Local
	Label  *Label
	Callee *Func
}

// Emit appends s to the body.
func (f *Func) Emit(s Stmt) { f.Body = append(f.Body, s) }

// Assign sets each local to its value, all at once.
func (f *Func) Assign(dsts []*Local, values []*Expr) {
	if len(dsts) > 0 {
		f.Emit(Stmt{Op: wasm.Nop, Dsts: dsts, Args: values})
	}
}

// Set sets one local.
func (f *Func) Set(l *Local, e *Expr) { f.Assign([]*Local{l}, []*Expr{e}) }

// Var returns a new local that holds e.
func (f *Func) Var(e *Expr) *Local {
	l := &Local{Type: e.Type}
	f.Set(l, e)
	return l
}

// Hold computes e now, and returns an expression that is cheap to repeat. The
// locals that e reads must keep their values for as long as the result is used.
func (f *Func) Hold(e *Expr) *Expr {
	if e.IsCheap() {
		return e
	}
	return Get(f.Var(e))
}

// Store writes value at address+offset.
func (f *Func) Store(op wasm.Op, address *Expr, offset uint32, value *Expr) {
	base, imm := splitAddress(address, int64(offset))
	f.Emit(Stmt{Op: op, Imm: imm, Args: []*Expr{base, value}})
}

// SetGlobal sets a 32-bit global.
func (f *Func) SetGlobal(index int, value *Expr) {
	f.Emit(Stmt{Op: wasm.GlobalSet, Imm: int64(index), Args: []*Expr{value}})
}

// Produce emits s, and returns its results, which have the given types.
func (f *Func) Produce(s Stmt, results []wasm.Type) []*Expr {
	s.Dsts = NewLocals(results)
	f.Emit(s)
	return GetAll(s.Dsts)
}

// Call calls callee.
func (f *Func) Call(callee *Func, args ...*Expr) []*Expr {
	if len(args) != len(callee.Params) {
		panic("wrong number of arguments for " + callee.Name + " in " + f.Name)
	}
	return f.Produce(Stmt{Op: wasm.Call, Callee: callee, Args: args}, callee.Results)
}

// Begin opens a Block or a Loop.
func (f *Func) Begin(op wasm.Op) *Label {
	l := new(Label)
	f.Emit(Stmt{Op: op, Label: l})
	return l
}

// If opens a block that runs when condition holds.
func (f *Func) If(condition *Expr) {
	f.Emit(Stmt{Op: wasm.If, Label: new(Label), Args: []*Expr{condition}})
}

// End closes the innermost block.
func (f *Func) End() { f.Emit(Stmt{Op: wasm.End}) }

// Br branches to l with the given values.
func (f *Func) Br(l *Label, values ...*Expr) { f.Emit(Stmt{Op: wasm.Br, Label: l, Args: values}) }

// BrIf branches to l when condition holds.
func (f *Func) BrIf(l *Label, condition *Expr) {
	f.Emit(Stmt{Op: wasm.BrIf, Label: l, Args: []*Expr{condition}})
}

// Return returns values.
func (f *Func) Return(values ...*Expr) { f.Emit(Stmt{Op: wasm.Return, Args: values}) }

// NewLocals returns a new local of each type.
func NewLocals(types []wasm.Type) []*Local {
	locals := make([]*Local, len(types))
	for i, t := range types {
		locals[i] = &Local{Type: t}
	}
	return locals
}

// GetAll reads each local.
func GetAll(locals []*Local) []*Expr {
	values := make([]*Expr, len(locals))
	for i, l := range locals {
		values[i] = Get(l)
	}
	return values
}

// Zeros returns the zero of each type.
func Zeros(types []wasm.Type) []*Expr {
	values := make([]*Expr, len(types))
	for i, t := range types {
		values[i] = Const(t, 0)
	}
	return values
}
