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

// AddSpan adds span i and the first block after it, so that a short write is
// covered by the span of its base address.
func (d Dirty) AddSpan(i int) Dirty {
	s := stretch{int32(i * blocksPerSpan), int32((i+1)*blocksPerSpan + 1)}
	if n := len(d) - 1; n >= 0 && d[n].to == s.from+1 {
		d[n].to = s.to
		return d
	}
	return append(d, s)
}

// AddMask adds every span of a memory whose number, modulo 64, is that of a bit in mask.
func (d Dirty) AddMask(mask uint64, memory []byte) Dirty {
	for first := 0; first*spanSize < len(memory); first += 64 {
		for rest := mask; rest != 0; rest &= rest - 1 {
			d = d.AddSpan(first + bits.TrailingZeros64(rest))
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
