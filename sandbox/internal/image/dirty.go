package image

import (
	"math"
	"math/bits"
)

// Dirty lists where memory may have been written. Its stretches may overlap,
// and may pass the end of memory.
type Dirty []stretch

// A stretch is the blocks from one number up to another.
type stretch struct{ from, to int32 }

// Everything is the Dirty that rules out nothing.
var Everything = Dirty{{0, math.MaxInt32}}

// AddCard adds the ith stretch of 1<<shift bytes and the first block after it, so that a
// short write is covered by the card of its base address. A card is at least a block.
func (d Dirty) AddCard(i, shift int) Dirty {
	blocks := 1 << shift / BlockSize
	s := stretch{int32(i * blocks), int32((i+1)*blocks + 1)}
	if n := len(d) - 1; n >= 0 && d[n].from <= s.from && s.from <= d[n].to && d[n].to <= s.to {
		d[n].to = s.to
		return d
	}
	return append(d, s)
}

// AddMask adds every card of a memory whose number, modulo 64, is that of a bit in mask.
func (d Dirty) AddMask(mask uint64, shift int, memory []byte) Dirty {
	for first := 0; mask != 0 && first<<shift < len(memory); first += 64 {
		for rest := mask; rest != 0; rest &= rest - 1 {
			d = d.AddCard(first+bits.TrailingZeros64(rest), shift)
		}
	}
	return d
}

// each visits the dirty part of memory a span at a time, giving the number of
// the span, that of its first dirty block, and the bytes from there on.
func (d Dirty) each(memory []byte, visit func(i, j int, data []byte)) {
	for _, s := range d {
		for at, end := int(s.from), min(int(s.to), len(memory)/BlockSize); at < end; {
			i := at / blocksPerSpan
			next := min(end, (i+1)*blocksPerSpan)
			visit(i, at%blocksPerSpan, memory[at*BlockSize:next*BlockSize])
			at = next
		}
	}
}
