package ir

import "github.com/orrery/orrery/internal/wasm"

// effects is a set of the kinds of state that can change.
type effects uint8

const (
	memory    = iota
	globals   // Wasm globals
	variables // locals that are set more than once
	effectKinds
)

// maxReach bounds how deep the trees grow, and with them the engine's stack.
const maxReach = 64

// optimise drops assignments that nothing reads, and puts each value that is
// read once in the place where it is read.
func (f *Func) optimise() {
	f.countUses()
	var m mover
	for i := range f.Body {
		m.now = i + 1
		m.visit(&f.Body[i])
	}
	f.simplifyControl()
	f.countUses() // the assignments whose values have moved are now dead
}

// countUses counts the reads and writes of each local, and removes dead assignments.
func (f *Func) countUses() {
	for _, s := range f.Body {
		for _, l := range s.Dsts {
			*l = Local{Type: l.Type, sources: l.sources[:0]}
		}
	}
	for _, p := range f.Params {
		*p = Local{Type: p.Type, sets: 1}
	}
	var live []*Expr
	for _, s := range f.Body {
		for i, l := range s.Dsts {
			l.sets++
			if s.Op == wasm.Nop {
				l.sources = append(l.sources, s.Args[i])
			}
		}
		if s.Op != wasm.Nop {
			live = append(live, s.Args...)
		}
	}
	for len(live) > 0 {
		e := live[len(live)-1]
		live = append(live[:len(live)-1], e.Args...)
		if l := e.Local; l != nil {
			if l.gets++; l.gets == 1 {
				live = append(live, l.sources...)
			}
		}
	}
	body := f.Body[:0]
	for _, s := range f.Body {
		if s.Op == wasm.Nop {
			if s = liveAssignments(s); len(s.Dsts) == 0 {
				continue
			}
		}
		body = append(body, s)
	}
	f.Body = body
}

func liveAssignments(s Stmt) Stmt {
	if len(s.Dsts) == 1 && s.Dsts[0].gets > 0 {
		return s
	}
	live := Stmt{Op: wasm.Nop}
	for i, l := range s.Dsts {
		if l.gets > 0 {
			live.Dsts, live.Args = append(live.Dsts, l), append(live.Args, s.Args[i])
		}
	}
	return live
}

// A mover walks a body in order. Control only goes backwards at loops, so a
// value may move down to its use if no loop begins, and nothing that it reads is
// written, in the text between.
type mover struct {
	now     int
	barrier int
	written [effectKinds]int
	reads   effects // of the statement in hand
}

func (m *mover) visit(s *Stmt) {
	m.reads = 0
	s.Args = m.rewriteAll(s.Args)
	switch s.Op {
	case wasm.Nop:
		if l := s.Dsts[0]; len(s.Dsts) == 1 && l.sets == 1 {
			l.value, l.setAt, l.reads = s.Args[0], m.now, m.reads
			if depth(l.value, maxReach) == maxReach {
				l.value = nil
			}
		}
	case wasm.Loop:
		m.barrier = m.now
	case wasm.End, wasm.Block, wasm.If, wasm.Else, wasm.Br, wasm.BrIf, wasm.BrTable, wasm.Return, wasm.Unreachable:
	case wasm.GlobalSet:
		m.written[globals] = m.now
	case wasm.Call, wasm.CallIndirect:
		m.written[globals], m.written[memory] = m.now, m.now
	default:
		m.written[memory] = m.now
	}
	for _, l := range s.Dsts {
		if l.sets > 1 {
			m.written[variables] = m.now
		}
	}
}

func depth(e *Expr, limit int) int {
	deepest := 0
	for _, arg := range e.Args {
		if limit > 1 {
			deepest = max(deepest, depth(arg, limit-1))
		}
	}
	return deepest + 1
}

// rewriteAll returns its argument itself if nothing changes.
func (m *mover) rewriteAll(list []*Expr) []*Expr {
	copied := false
	for i, e := range list {
		if r := m.rewrite(e); r != e {
			if !copied {
				list, copied = append([]*Expr(nil), list...), true
			}
			list[i] = r
		}
	}
	return list
}

func (m *mover) rewrite(e *Expr) *Expr {
	switch {
	case e.Local != nil:
		if l := e.Local; m.canMove(l) {
			m.reads |= l.reads
			return l.value
		}
		if e.Local.sets > 1 {
			m.reads |= 1 << variables
		}
	case e.Op == wasm.GlobalGet:
		m.reads |= 1 << globals
	case e.isLoad() || e.Op == wasm.MemorySize:
		m.reads |= 1 << memory
	}
	if len(e.Args) == 0 {
		return e
	}
	args := m.rewriteAll(e.Args)
	switch {
	case &args[0] == &e.Args[0]:
		return e
	case e.isLoad():
		return Load(e.Op, e.Type, args[0], uint32(e.Imm))
	case e.Op == wasm.Select:
		return Select(args[2], args[0], args[1])
	case e.Op == wasm.Misc:
		return Saturate(e.Imm, e.Type, args[0])
	}
	return Apply(e.Op, args...)
}

func (m *mover) canMove(l *Local) bool {
	if l.value == nil {
		return false
	}
	if len(l.value.Args) == 0 && l.reads == 0 {
		return true // a constant, or a copy of a local that never changes
	}
	if l.gets > 1 || m.barrier > l.setAt {
		return false
	}
	for kind, at := range m.written {
		if l.reads&(1<<kind) != 0 && at > l.setAt {
			return false
		}
	}
	return true
}
