package image

import "github.com/orrery/orrery/internal/wasm"

const (
	// BlockSize is the unit in which images share memory.
	BlockSize = 1 << BlockShift
	// BlockShift is its binary logarithm.
	BlockShift = 9

	// SpanShift is the binary logarithm of the size of a span, the leaf of a tree.
	SpanShift = 12

	spanSize      = 1 << SpanShift
	blocksPerSpan = spanSize / BlockSize

	fan            = 16 // children of a node above a span
	spansPerGroup  = fan * fan
	spansPerRegion = fan * spansPerGroup

	// Bytes of heap, with 8-byte pointers.
	spanCost = 16*blocksPerSpan + 16
	listCost = 8 * blocksPerSpan
	nodeCost = 8 * fan
)

// A tree indexes blocks by address. A nil or missing part is all zeros, and
// no part changes once it is in an Image, so equal pointers mean equal bytes.
type tree struct {
	low     *group // the first, held here so that a small memory has a short path
	regions []*region
}

type (
	region [fan]*group // 16 MiB
	group  [fan]*page  // 1 MiB
	page   [fan]*span  // 64 KiB
	block  [BlockSize]byte
)

var (
	zeroTree   tree
	zeroRegion region
	zeroGroup  group
	zeroPage   page
	zeroSpan   = span{blocks: &zeroList}
	zeroList   blockList
	zeroBlock  block
	zeros      [spanSize]byte
)

func or[T any](p, zero *T) *T {
	if p == nil {
		return zero
	}
	return p
}

func (t *tree) region(r int) *region {
	if r < len(t.regions) {
		return or(t.regions[r], &zeroRegion)
	}
	return &zeroRegion
}

func (r *region) group(g int) *group { return or(r[g%fan], &zeroGroup) }
func (g *group) page(p int) *page    { return or(g[p%fan], &zeroPage) }
func (p *page) span(i int) *span     { return or(p[i%fan], &zeroSpan) }

// path returns the nodes that lead to span i.
func (t *tree) path(i int) (*region, *group, *page) {
	r, g := &zeroRegion, or(t.low, &zeroGroup)
	if i >= spansPerGroup {
		r = t.region(i / spansPerRegion)
		g = r.group(i / spansPerGroup)
	}
	return r, g, g.page(i / fan)
}

func (t *tree) span(i int) *span {
	_, _, p := t.path(i)
	return p.span(i)
}

// differences visits, in order of address, the spans that two trees do not
// share, until visit returns false. It enters no part that they do share.
func (t *tree) differences(next *tree, visit func(address int, was, now *span) bool) {
	if t.low != next.low && !or(t.low, &zeroGroup).differences(or(next.low, &zeroGroup), 0, visit) {
		return
	}
	for r := range max(len(t.regions), len(next.regions)) {
		a, b := t.region(r), next.region(r)
		if a == b {
			continue
		}
		for g := range fan {
			if a[g] != b[g] && !a.group(g).differences(b.group(g), (r*fan+g)*fan, visit) {
				return
			}
		}
	}
}

func (g *group) differences(next *group, firstPage int, visit func(int, *span, *span) bool) bool {
	for p := range fan {
		if g[p] == next[p] {
			continue
		}
		a, b := g.page(p), next.page(p)
		for i := range fan {
			if a[i] != b[i] && !visit((firstPage+p)*wasm.PageSize+i*spanSize, a.span(i), b.span(i)) {
				return false
			}
		}
	}
	return true
}

// blockDifferences is differences, a block at a time.
func (t *tree) blockDifferences(next *tree, visit func(address int, was, now cell) bool) {
	t.differences(next, func(address int, was, now *span) bool {
		for j := range blocksPerSpan {
			if a, b := was.cell(j), now.cell(j); a != b && !visit(address+j*BlockSize, a, b) {
				return false
			}
		}
		return true
	})
}
