package image

import "bytes"

// An editor makes an image from another, copying each node at most once.
type editor struct {
	Image
	from   tree
	copied bool  // whether the list of regions is the editor's own
	room   block // for a block with its patch
}

func (m Image) edit() editor { return editor{Image: m, from: m.tree} }

// put makes span i hold data, which is whole blocks from block first on.
func (e *editor) put(i, first int, data []byte) {
	was := e.tree.span(i)
	// A guest's stack, and the heap above its last object, are written and then cleared.
	if was == &zeroSpan && bytes.Equal(data, zeros[:len(data)]) {
		return
	}
	var changed [blocksPerSpan]*block
	for j := first; len(data) > 0; j, data = j+1, data[BlockSize:] {
		if now := (*block)(data); *now != *was.cell(j).bytes(&e.room) {
			changed[j] = now
		}
	}
	if changed == [blocksPerSpan]*block{} {
		return
	}
	floor := or(e.floor, &zeroTree).span(i)
	next, slot := revise(was, floor, &changed), e.slot(i)
	switch next {
	case zeroSpan:
		*slot = nil
	case *floor:
		*slot = floor
	default:
		*slot = new(next)
	}
	e.own += or(*slot, &zeroSpan).cost(floor) - was.cost(floor)
}

// revise returns a span with other bytes in some blocks. Where it can, it patches the floor's.
func revise(was, floor *span, changed *[blocksPerSpan]*block) (next span) {
	patches := make([]byte, 0, BlockSize)
	for j, now := range changed {
		patches = append(patches, 0)
		start, fits := len(patches), false
		switch under := floor.blocks[j]; {
		case now == nil:
			c := was.cell(j)
			next.blocks[j], patches = c.block, append(patches, c.patch...)
		case *now == zeroBlock:
		default:
			if under != nil {
				patches, fits = appendPatch(patches, under, now)
			}
			if next.blocks[j] = under; !fits {
				next.blocks[j] = (*block)(bytes.Clone(now[:])) // which, unlike new, does not clear it first
			}
		}
		patches[start-1] = byte(len(patches) - start)
	}
	if len(patches) > blocksPerSpan {
		next.patches = string(patches)
	}
	return next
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
