package image

// A span is its blocks, each with a patch over it. A guest changes a count here and a count
// there, so that a copy of each block that it wrote would hold many times what changed.
type span struct {
	blocks  *blockList // never nil; mostly the floor's
	patches [blocksPerSpan]patch
}

type blockList [blocksPerSpan]*block

// A cell is one block of a span. Equal cells have equal bytes, and only the zero cell is all zeros.
type cell struct {
	block *block
	patch patch
}

func (s *span) cell(j int) cell { return cell{s.blocks[j], s.patches[j]} }

// bytes returns the cell's bytes, which it puts in room if it has a patch.
func (c cell) bytes(room *block) *block {
	if c.patch == "" {
		return or(c.block, &zeroBlock)
	}
	c.copyTo(room)
	return room
}

func (c cell) copyTo(to *block) {
	if from := or(c.block, &zeroBlock); c.patch == "" {
		copy(to[:], from[:])
	} else {
		unpack(to, from, c.patch)
	}
}

// replace is next.copyTo, for a block that holds c. Between short patches it touches only their units.
func (c cell) replace(to *block, next cell) {
	const short = 2*maskSize + 24*unit
	if c.block != next.block || len(c.patch)+len(next.patch) > short {
		next.copyTo(to)
		return
	}
	c.patch.undo(to, or(c.block, &zeroBlock), next.patch)
	next.patch.apply(to)
}

// slight reports whether a patch of some length leaves most of a block as it is. A floor has no other
// patches, since each change to such a block repeats its patch.
func slight(under *block, length int) bool { return under != nil && length <= BlockSize/2 }

// cost returns the bytes of heap that the span does not share with that of its floor.
func (s *span) cost(floor *span) int {
	if s == floor || s == &zeroSpan {
		return 0
	}
	n := spanCost
	for j := range s.patches {
		n += len(s.patches[j])
	}
	if s.blocks == floor.blocks {
		return n
	}
	for j, b := range s.blocks {
		if b != nil && b != floor.blocks[j] {
			n += BlockSize
		}
	}
	return n + listCost
}
