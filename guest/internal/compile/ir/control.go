package ir

import "github.com/orrery/orrery/internal/wasm"

// simplifyControl settles constant tests, and removes code that cannot run,
// branches to the next instruction, and blocks that no branch leaves.
func (f *Func) simplifyControl() {
	body := f.Body[:0]
	var open []int // where each block begins in body
	dead, skipped := false, 0
	for _, s := range f.Body {
		opens := s.Op == wasm.Block || s.Op == wasm.Loop || s.Op == wasm.If
		switch {
		case opens && (dead || skipped > 0 || s.Op == wasm.If && s.Args[0].Is(0)):
			skipped++
			continue
		case s.Op == wasm.End && skipped > 0:
			skipped--
			continue
		case skipped > 0, dead && s.Op != wasm.End, s.Op == wasm.BrIf && s.Args[0].Is(0):
			continue
		case s.Op == wasm.If && s.Args[0].IsConst():
			s.Op, s.Args = wasm.Block, nil
		case s.Op == wasm.BrIf && s.Args[0].IsConst():
			s.Op, s.Args = wasm.Br, nil
		}
		switch s.Op {
		case wasm.Block, wasm.Loop, wasm.If:
			s.Label.branches, open = 0, append(open, len(body))
		case wasm.Br, wasm.BrIf:
			s.Label.branches++
		case wasm.BrTable:
			for _, l := range s.Label.Table {
				l.branches++
			}
		case wasm.End:
			opener := &body[open[len(open)-1]]
			open = open[:len(open)-1]
			if last := body[len(body)-1]; last.Op == wasm.Br && last.Label == opener.Label && opener.Op != wasm.Loop && len(last.Args) == 0 {
				body, dead = body[:len(body)-1], false
				opener.Label.branches--
			}
			if opener.Op != wasm.If && opener.Label.branches == 0 {
				*opener = Stmt{Op: wasm.Nop} // an empty assignment, which goes later
				continue
			}
		}
		body = append(body, s)
		dead = s.Op == wasm.Br || s.Op == wasm.BrTable || s.Op == wasm.Return || s.Op == wasm.Unreachable
	}
	f.Body = body
}
