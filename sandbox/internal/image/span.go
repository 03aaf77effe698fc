package image

import "encoding/binary"

// A span is its blocks, each with a patch over it. An interpreter changes a count here and a count
// there, so that a copy of each block that it wrote would hold five times what changed.
type span struct {
	blocks [blocksPerSpan]*block
	// patches is empty, or has each block's patch in turn, after a byte for its length.
	patches string
}

// A cell is one block of a span. Equal cells have equal bytes, and only the zero cell is all zeros.
type cell struct {
	block *block
	// patch lists words that replace the block's, each after a byte for its number.
	patch string
}

const (
	patchEntry = 1 + word
	// longestPatch is what its length's byte can count, which is about half of a block.
	longestPatch = 255 / patchEntry * patchEntry
)

func (s *span) cell(j int) cell {
	rest := s.patches
	if rest == "" {
		return cell{block: s.blocks[j]}
	}
	for range j {
		rest = rest[1+int(rest[0]):]
	}
	return cell{s.blocks[j], rest[1:][:rest[0]]}
}

// bytes returns the cell's bytes, which it puts in room if it has a patch.
func (c cell) bytes(room *block) *block {
	if c.patch == "" {
		return or(c.block, &zeroBlock)
	}
	c.copyTo(room)
	return room
}

func (c cell) copyTo(to *block) {
	*to = *or(c.block, &zeroBlock)
	for p := c.patch; p != ""; p = p[patchEntry:] {
		copy(to[int(p[0])*word:][:word], p[1:patchEntry])
	}
}

// appendPatch appends the patch that turns one block into another, unless it would be too long.
func appendPatch(out []byte, from, to *block) (_ []byte, fits bool) {
	le, start := binary.LittleEndian, len(out)
	for at := 0; at < BlockSize; at += word {
		if now := le.Uint64(to[at:]); now != le.Uint64(from[at:]) {
			if len(out)-start == longestPatch {
				return out[:start], false
			}
			out = le.AppendUint64(append(out, byte(at/word)), now)
		}
	}
	return out, true
}

// cost returns the bytes of heap that the span does not share with that of its floor.
func (s *span) cost(floor *span) int {
	if s == floor || s == &zeroSpan {
		return 0
	}
	n := spanCost + len(s.patches)
	for j, b := range s.blocks {
		if b != nil && b != floor.blocks[j] {
			n += BlockSize
		}
	}
	return n
}
