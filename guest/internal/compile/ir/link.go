package ir

import (
	"slices"

	"github.com/orrery/orrery/internal/wasm"
)

// A metered call costs as much as dozens of instructions, and engines take more
// than linear time over a large function. These sizes are in instructions.
const (
	tiny      = 12  // inlined everywhere
	small     = 45  // inlined in loops
	maxMerged = 700 // a function grows no further by inlining
)

// Link inlines and optimises, and returns the functions that are still reached
// from the roots. A function without a body is an import.
func Link(roots []*Func) []*Func {
	for _, f := range reached(roots) {
		for _, s := range f.Body {
			if s.Op == wasm.Call {
				s.Callee.sites++
			}
		}
	}
	for _, f := range roots {
		f.sites++
	}
	for _, f := range roots {
		f.improve()
	}
	return reached(roots)
}

func reached(roots []*Func) []*Func {
	var list []*Func
	seen := map[*Func]bool{}
	add := func(f *Func) {
		if !seen[f] {
			seen[f], list = true, append(list, f)
		}
	}
	for _, f := range roots {
		add(f)
	}
	for i := 0; i < len(list); i++ {
		for j := range list[i].Body {
			if s := &list[i].Body[j]; s.Op == wasm.Call {
				add(s.Callee)
			}
		}
	}
	return list
}

// improve deals with the callees of f, and then with f.
func (f *Func) improve() {
	if f.visited || f.Body == nil {
		return
	}
	f.visited = true
	f.optimise()
	for _, s := range f.Body {
		if s.Op == wasm.Call {
			s.Callee.improve()
		}
	}
	f.measure()
	if calls := f.callsToInline(); calls != nil {
		room := len(f.Body)
		for _, i := range calls {
			callee := f.Body[i].Callee
			room += len(callee.Body) + len(callee.Params) + 2*len(callee.Results) + 2
		}
		body, next := make([]Stmt, 0, room), 0
		for _, i := range calls {
			body, next = appendInlined(append(body, f.Body[next:i]...), f.Body[i]), i+1
		}
		f.Body = append(body, f.Body[next:]...)
		f.optimise()
		f.measure()
	}
	f.optimised = true
}

// callsToInline returns their places in the body.
func (f *Func) callsToInline() []int {
	var calls []int
	var open []wasm.Op
	for i, s := range f.Body {
		switch s.Op {
		case wasm.Block, wasm.If, wasm.Loop:
			open = append(open, s.Op)
		case wasm.End:
			open = open[:len(open)-1]
		case wasm.Call:
			if f.shouldInline(s, slices.Contains(open, wasm.Loop)) {
				calls, f.size = append(calls, i), f.size+s.Callee.size
			}
		}
	}
	return calls
}

func (f *Func) measure() {
	var count func([]*Expr)
	count = func(list []*Expr) {
		for _, e := range list {
			f.size++
			count(e.Args)
		}
	}
	f.size = len(f.Body)
	for i := range f.Body {
		count(f.Body[i].Args)
	}
}

func (f *Func) shouldInline(call Stmt, inLoop bool) bool {
	callee := call.Callee
	if !callee.optimised || callee.Cold || len(call.Args) != len(callee.Params) {
		return false // it is an import or recursive, or its arguments are on the stack
	}
	return callee.Hot || callee.size <= tiny || f.size+callee.size <= maxMerged && (callee.sites == 1 || inLoop && callee.size <= small)
}

// appendInlined appends a copy of the body that call runs.
func appendInlined(body []Stmt, call Stmt) []Stmt {
	callee, end := call.Callee, new(Label)
	for _, p := range callee.Params {
		p.clone = Get(&Local{Type: p.Type})
	}
	for _, s := range callee.Body {
		for _, l := range s.Dsts {
			l.clone = Get(&Local{Type: l.Type})
		}
		if s.Op == wasm.Block || s.Op == wasm.Loop || s.Op == wasm.If {
			s.Label.clone = &Label{Results: s.Label.Results}
		}
	}
	assign := func(dsts []*Local, values []*Expr) {
		for i := range dsts {
			body = append(body, Stmt{Op: wasm.Nop, Dsts: dsts[i : i+1], Args: values[i : i+1]})
		}
	}
	assign(cloneLocals(callee.Params), call.Args)
	body = append(body, Stmt{Op: wasm.Block, Label: end})
	for _, s := range callee.Body {
		s.Args, s.Dsts = cloneAll(s.Args), cloneLocals(s.Dsts)
		if s.Op == wasm.BrTable {
			table := new(Label)
			for _, l := range s.Label.Table {
				table.Table = append(table.Table, l.clone)
			}
			s.Label = table
		} else if s.Label != nil {
			s.Label = s.Label.clone
		}
		if s.Op == wasm.Return {
			assign(call.Dsts, s.Args)
			s = Stmt{Op: wasm.Br, Label: end}
		}
		body = append(body, s)
	}
	return append(body, Stmt{Op: wasm.End})
}

func cloneLocals(list []*Local) []*Local {
	clones := make([]*Local, len(list))
	for i, l := range list {
		clones[i] = l.clone.Local
	}
	return clones
}

func cloneAll(list []*Expr) []*Expr {
	clones := make([]*Expr, len(list))
	for i, e := range list {
		switch {
		case e.Local != nil:
			e = e.Local.clone
		case e.Args != nil:
			e = &Expr{Op: e.Op, Type: e.Type, Imm: e.Imm, Args: cloneAll(e.Args)}
		}
		clones[i] = e
	}
	return clones
}
