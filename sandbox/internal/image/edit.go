package image

import "bytes"

// packedPages is the largest memory in which a block is held as a patch whenever that is shorter.
// A larger one may become a floor, and then could not afford to have them all unpacked.
const packedPages = 16

// An editor makes an image from another, copying each node at most once.
type editor struct {
	Image
	from   tree
	beside tree // of an image whose parts are used wherever they would be equal
	copied bool // whether the list of regions is the editor's own
	room   patchRoom
}

func (e *editor) begin(m Image) { e.Image, e.from = m, m.tree }

// put makes span i hold data, which is whole blocks from block first on.
func (e *editor) put(i, first int, data []byte) {
	was := e.tree.span(i)
	// A guest's stack, and the heap above its last object, are written and then cleared.
	if was == &zeroSpan && bytes.Equal(data, zeros[:len(data)]) {
		return
	}
	floor, beside := or(e.floor, &zeroTree).span(i), e.beside.span(i)
	next, blocks, revised := *was, *was.blocks, false
	for j := first; len(data) > 0; j, data = j+1, data[BlockSize:] {
		if c, changed := e.revise(was.cell(j), floor.blocks[j], (*block)(data), &beside.patches[j]); changed {
			blocks[j], next.patches[j], revised = c.block, c.patch, true
		}
	}
	if revised {
		e.set(i, was, floor, &next, &blocks)
	}
}

// revise returns the cell for a block's new bytes. Where it can, it patches the floor's block.
func (e *editor) revise(was cell, under, now *block, beside *patch) (_ cell, changed bool) {
	if was.patch == "" && *now == *or(was.block, &zeroBlock) {
		return was, false
	}
	switch p := diff(&e.room, or(under, &zeroBlock), now); {
	case was.block == under && string(was.patch) == string(p):
		return was, false
	case *now == zeroBlock:
		return cell{}, true
	case slight(under, len(p)) || e.Pages <= packedPages && len(p) <= BlockSize:
		if string(*beside) == string(p) {
			return cell{under, *beside}, true
		}
		return cell{under, patch(p)}, true
	}
	return cell{block: (*block)(bytes.Clone(now[:]))}, true // which, unlike new, does not clear it first
}

// set puts a span with the given blocks in the place of span i, sharing what it can.
func (e *editor) set(i int, was, floor, next *span, blocks *blockList) {
	switch *blocks {
	case *was.blocks:
	case *floor.blocks:
		next.blocks = floor.blocks
	case zeroList:
		next.blocks = &zeroList
	default:
		next.blocks = new(*blocks)
	}
	var made *span
	switch beside := e.beside.span(i); {
	case *next.blocks == zeroList && next.patches == zeroSpan.patches:
	case *next == *floor:
		made = floor
	case *next == *beside:
		made = beside
	default:
		made = new(*next)
	}
	*e.slot(i) = made
	e.own += or(made, &zeroSpan).cost(floor) - was.cost(floor)
}

// unpackSpan gives span i whole blocks in place of the patches that are not slight.
func (e *editor) unpackSpan(i int, was *span) {
	next, blocks := *was, *was.blocks
	for j, p := range was.patches {
		if p != "" && !slight(blocks[j], len(p)) {
			blocks[j], next.patches[j] = was.cell(j).bytes(new(block)), ""
		}
	}
	if blocks != *was.blocks {
		e.set(i, was, or(e.floor, &zeroTree).span(i), &next, &blocks)
	}
}

// slot returns the place of span i, in nodes that no other image has.
func (e *editor) slot(i int) **span {
	wasRegion, wasGroup, wasPage := e.from.path(i)
	floorRegion, floorGroup, floorPage := or(e.floor, &zeroTree).path(i)
	place := &e.tree.low
	if i >= spansPerGroup {
		at := i / spansPerRegion
		if !e.copied || at >= len(e.tree.regions) {
			regions := make([]*region, max(at+1, len(e.tree.regions)))
			copy(regions, e.tree.regions)
			e.tree.regions, e.copied = regions, true
		}
		place = &private(&e.tree.regions[at], wasRegion, floorRegion, &e.own)[i/spansPerGroup%fan]
	}
	g := private(place, wasGroup, floorGroup, &e.own)
	p := private(&g[i/fan%fan], wasPage, floorPage, &e.own)
	return &p[i%fan]
}

// private returns the node in a slot, which it first copies if it is still
// the one that the edit began with.
func private[T any](slot **T, was, floor *T, own *int) *T {
	if *slot == nil || *slot == was {
		if *slot == nil || was == floor {
			*own += nodeCost
		}
		*slot = new(*was)
	}
	return *slot
}

// A writer takes writes at any address, and gathers those that follow each
// other in a span, so that many short ones copy no block twice.
type writer struct {
	editor
	open   bool
	at     int // the span in buffer
	buffer [spanSize]byte
}

func (w *writer) write(address int, data []byte) {
	for len(data) > 0 {
		if i := address / spanSize; !w.open || i != w.at {
			w.flush()
			w.open, w.at = true, i
			for j, s := 0, w.tree.span(i); j < blocksPerSpan; j++ {
				s.cell(j).copyTo((*block)(w.buffer[j*BlockSize:]))
			}
		}
		n := copy(w.buffer[address%spanSize:], data)
		address, data = address+n, data[n:]
	}
}

// flush returns the image with all that has been written.
func (w *writer) flush() Image {
	if w.open {
		w.put(w.at, 0, w.buffer[:])
	}
	return w.Image
}
