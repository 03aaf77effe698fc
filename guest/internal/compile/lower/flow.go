package lower

import (
	"go/constant"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/internal/wasm"
)

// A node is a basic block and its place in the structured form.
//
// The method is that of Ramsey, "Beyond Relooper" (ICFP 2022): a block that one
// edge leads to is written where that edge is, and one that several lead to comes
// after a Wasm block that holds the rest of its dominator's code. Here a block
// that leaves a loop also comes after the loop, so that loops hold only themselves.
type node struct {
	*ssa.BasicBlock
	rank         int   // in reverse postorder, from 1
	loop         *node // the header of the innermost loop around it; a header's is itself
	outer        *node // for a header, that of the next loop out
	joins, exits []*node
	start, again *ir.Label // where forward and backward branches to it go
	phis         []phi
}

// A phi is set on the edges into its block. A bulky one has memory of its own.
type phi struct {
	*ssa.Phi
	locals  []*ir.Local
	address *ir.Expr
}

type flow struct {
	*function
	nodes []node // by the blocks' indices
	order []*node

	next *ir.Local // the rank of the block to run, if the graph is irreducible
}

func (f *function) lowerBlocks() {
	g := &flow{function: f, nodes: make([]node, len(f.source.Blocks))}
	g.visit(f.source.Blocks[0])
	slices.Reverse(g.order)
	for i, n := range g.order {
		n.rank = i + 1
		g.declarePhis(n)
	}
	if !g.findLoops() {
		g.emitTangled()
		return
	}
	for _, n := range g.order[1:] {
		g.place(n)
	}
	g.emitTree(g.order[0])
}

func (g *flow) node(b *ssa.BasicBlock) *node { return &g.nodes[b.Index] }

func (g *flow) visit(b *ssa.BasicBlock) {
	n := g.node(b)
	if n.BasicBlock != nil {
		return
	}
	n.BasicBlock = b
	for _, successor := range slices.Backward(b.Succs) {
		g.visit(successor)
	}
	g.order = append(g.order, n)
}

func (g *flow) declarePhis(n *node) {
	for _, instruction := range n.Instrs {
		v, ok := instruction.(*ssa.Phi)
		if !ok {
			return
		}
		p := phi{Phi: v}
		if s := g.shape(v); s.bulky {
			p.address = g.temporary(s.size)
			g.values[v] = value{p.address}
		} else {
			p.locals = ir.NewLocals(s.types())
			g.values[v] = ir.GetAll(p.locals)
		}
		n.phis = append(n.phis, p)
	}
}

// findLoops finds the natural loops, inner ones first. It reports whether there are no others.
func (g *flow) findLoops() bool {
	for _, header := range slices.Backward(g.order) {
		var work []*ssa.BasicBlock
		for _, from := range header.Preds {
			if g.node(from).rank >= header.rank {
				if !header.Dominates(from) {
					return false
				}
				header.loop, work = header, append(work, from)
			}
		}
		for len(work) > 0 {
			n := g.node(work[len(work)-1])
			work = work[:len(work)-1]
			if n.loop == nil {
				n.loop, work = header, append(work, n.Preds...)
				continue
			}
			for n = n.loop; n.outer != nil; {
				n = n.outer
			}
			if n != header {
				n.outer, work = header, append(work, n.Preds...)
			}
		}
	}
	return true
}

func (n *node) isIn(loop *node) bool {
	for l := n.loop; l != nil; l = l.outer {
		if l == loop {
			return true
		}
	}
	return false
}

func (g *flow) place(n *node) {
	dominator := g.node(n.Idom())
	var left *node
	for l := dominator.loop; l != nil && !n.isIn(l); l = l.outer {
		left = l
	}
	forward := 0
	for _, from := range n.Preds {
		if g.node(from).rank < n.rank {
			forward++
		}
	}
	if left != nil {
		left.exits, n.start = append(left.exits, n), new(ir.Label)
	} else if forward > 1 {
		dominator.joins, n.start = append(dominator.joins, n), new(ir.Label)
	}
}

func (g *flow) emitTree(n *node) {
	g.open(n.exits)
	if n.loop == n {
		n.again = g.Begin(wasm.Loop)
	}
	g.emitBlock(n.BasicBlock)
	g.open(n.joins)
	g.emitBranch(n)
	g.close(n.joins)
	if n.loop == n {
		g.End()
	}
	g.close(n.exits)
}

func (g *flow) open(followers []*node) {
	for _, n := range slices.Backward(followers) {
		g.Emit(ir.Stmt{Op: wasm.Block, Label: n.start})
	}
}

func (g *flow) close(followers []*node) {
	for _, n := range followers {
		g.End()
		g.emitTree(n)
	}
}

// emitTangled handles a goto into a loop, with one loop around a switch on the next block.
func (g *flow) emitTangled() {
	first := len(g.Body)
	g.next = g.Var(ir.I32(0))
	again := g.Begin(wasm.Loop)
	var labels []*ir.Label
	for _, n := range g.order {
		n.start, n.again = new(ir.Label), again
		labels = append(labels, n.start)
	}
	g.open(g.order)
	g.Emit(ir.Stmt{Op: wasm.BrTable, Args: value{ir.Get(g.next)}, Label: &ir.Label{Table: labels}})
	for _, n := range g.order {
		g.End()
		g.emitBlock(n.BasicBlock)
		g.emitBranch(n)
	}
	g.End()

	// Any local may live around the loop. Setting each beforehand tells the optimiser so.
	var settings []ir.Stmt
	for _, s := range g.Body[first:] {
		for _, l := range s.Dsts {
			settings = append(settings, ir.Stmt{Op: wasm.Nop, Dsts: []*ir.Local{l}, Args: value{ir.Const(l.Type, 0)}})
		}
	}
	g.Body = slices.Insert(g.Body, first, settings...)
}

func (f *function) emitBlock(b *ssa.BasicBlock) {
	f.cursor.block = b
	f.learnFromBranch(b)
	f.lowerInstructions(b)
}

func (g *flow) emitBranch(n *node) {
	switch last := n.Instrs[len(n.Instrs)-1].(type) {
	case *ssa.Jump:
		g.jump(n, g.node(n.Succs[0]))
	case *ssa.If:
		condition, yes, no := g.scalar(last.Cond), g.node(n.Succs[0]), g.node(n.Succs[1])
		if g.plainLabel(n, yes) == nil && g.plainLabel(n, no) != nil {
			condition, yes, no = ir.Not(condition), no, yes
		}
		if label := g.plainLabel(n, yes); label != nil {
			g.BrIf(label, condition)
		} else {
			g.If(condition)
			g.jump(n, yes)
			g.End()
		}
		g.jump(n, no)
	case *ssa.Return:
		g.emitReturn(last)
	case *ssa.Panic:
		g.emitPanic(last)
		g.Emit(ir.Stmt{Op: wasm.Unreachable})
	}
}

// plainLabel returns the label for an edge that needs nothing but a branch, or nil.
func (g *flow) plainLabel(from, to *node) *ir.Label {
	switch {
	case len(to.phis) > 0:
		return nil
	case to.rank > from.rank:
		return to.start
	case g.next == nil:
		return to.again
	}
	return nil
}

func (g *flow) jump(from, to *node) {
	g.setPhis(to, slices.Index(to.Preds, from.BasicBlock))
	switch {
	case to.rank <= from.rank:
		if g.next != nil {
			g.Set(g.next, ir.I32(to.rank-1))
		}
		g.Br(to.again)
	case to.start != nil:
		g.Br(to.start)
	default:
		g.emitTree(to)
	}
}

// setPhis sets all the phis of n at once, as one may be another's source.
func (g *flow) setPhis(n *node, edge int) {
	var locals []*ir.Local
	var leaves, sources value
	var bulky []phi
	for _, p := range n.phis {
		switch source := p.Edges[edge]; {
		case source == p.Phi:
		case p.address != nil:
			bulky, sources = append(bulky, p), append(sources, g.scalar(source))
		default:
			locals, leaves = append(locals, p.locals...), append(leaves, g.value(source)...)
		}
	}
	for i := 1; i < len(bulky); i++ {
		sources[i] = g.snapshot(g.shape(bulky[i]), sources[i])
	}
	for i, p := range bulky {
		g.copyValue(g.shape(p), p.address, sources[i])
	}
	g.Assign(locals, leaves)
}

func (f *function) emitReturn(r *ssa.Return) {
	if f.frame != nil {
		// SSA forgets to run deferred calls that all come from the bodies of loops over functions.
		if b := f.source.Recover; r.Block() != b && !slices.ContainsFunc(r.Block().Instrs, isA[*ssa.RunDefers]) {
			f.callRuntime("runDeferred", f.frame)
			f.lowerInstructions(b)
			r = b.Instrs[len(b.Instrs)-1].(*ssa.Return)
		}
		f.callRuntime("leaveFrame", f.frame)
	}
	f.Return(f.valuesOf(r.Results)...)
}

func (f *function) emitPanic(p *ssa.Panic) {
	// SSA panics with strings of its own where a loop over a function goes wrong.
	if x, ok := p.X.(*ssa.MakeInterface); ok && !p.Pos().IsValid() {
		if constant.StringVal(x.X.(*ssa.Const).Value) == "iterator call did not preserve panic" {
			f.callRuntime("panicSwallowed")
		} else {
			test := p.Block().Preds[0].Instrs
			f.callRuntime("panicYield", f.scalar(test[len(test)-1].(*ssa.If).Cond.(*ssa.BinOp).X))
		}
		return
	}
	f.callRuntime("throw", f.value(p.X)...)
}
