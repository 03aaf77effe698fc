// Package image holds copies of a guest's memory as immutable values that
// share whatever they have in common.
package image

import "github.com/orrery/orrery/internal/wasm"

// An Image is the size and contents of a memory. It lies over a floor: an
// earlier image, whose blocks it uses wherever its own would equal them.
type Image struct {
	Pages uint32
	tree  tree
	floor *tree
	own   int
}

// New returns a floor of zeros with the segments written over them in turn.
// They must lie within its pages.
func New(pages uint32, segments []wasm.Segment) Image {
	var w writer
	w.begin(Image{Pages: pages})
	for _, s := range segments {
		w.write(int(s.Offset), s.Data)
	}
	return w.flush().AsFloor()
}

// AsFloor returns the same memory as its own floor, and so as the floor of
// the images that are made from it.
func (m Image) AsFloor() Image {
	var e editor
	e.begin(m)
	or(m.floor, &zeroTree).differences(&m.tree, func(address int, _, now *span) bool {
		e.unpackSpan(address/spanSize, now)
		return true
	})
	return Image{Pages: m.Pages, tree: e.tree, floor: new(e.tree)}
}

// Own returns about the bytes of heap that the image does not share with its floor.
func (m Image) Own() int { return m.own }

// Size returns the bytes in the image's blocks, shared or not.
func (m Image) Size() (n int) {
	zeroTree.blockDifferences(&m.tree, func(int, cell, cell) bool {
		n += BlockSize
		return true
	})
	return n
}

// Near reports whether two images share all but a number of blocks, and costs no more than that number.
func (m Image) Near(other Image, blocks int) bool {
	m.tree.blockDifferences(&other.tree, func(int, cell, cell) bool {
		blocks--
		return blocks >= 0
	})
	return blocks >= 0
}

// Capture returns the image of memory, which equals m, extended with zeros,
// except where it is dirty. It copies only the blocks that differ.
func (m Image) Capture(memory []byte, dirty Dirty) Image {
	return m.CaptureBeside(Image{}, memory, dirty)
}

// CaptureBeside is Capture, but shares with another image whatever comes out equal. Episodes of one
// guest make many of the same changes, and a switch between them passes over what they share.
func (m Image) CaptureBeside(other Image, memory []byte, dirty Dirty) Image {
	var e editor
	e.begin(m)
	e.beside = other.tree
	e.Pages = uint32(len(memory) / wasm.PageSize)
	dirty.each(memory, e.put)
	return e.Image
}

// Revert undoes the dirty writes to a memory that held m.
func (m Image) Revert(memory []byte, dirty Dirty) {
	var room block
	dirty.each(memory, func(i, j int, data []byte) {
		for s := m.tree.span(i); len(data) > 0; j, data = j+1, data[BlockSize:] {
			if now, was := (*block)(data), s.cell(j).bytes(&room); *now != *was {
				copy(data, was[:])
			}
		}
	})
}
