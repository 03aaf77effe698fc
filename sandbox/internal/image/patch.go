package image

import (
	"encoding/binary"
	"math/bits"
)

// A patch turns one block into another. It is empty, or has a bit for each
// 4-byte unit of the block and then the new bytes of the units whose bits are set.
type patch string

const (
	unit     = 4
	maskSize = BlockSize / unit / 8
)

// A patchRoom holds the longest patch.
type patchRoom [maskSize + BlockSize]byte

// diff returns the bytes of the patch between two blocks, which it puts in room.
func diff(room *patchRoom, from, to *block) []byte {
	if n := pack(room, from, to); n > maskSize {
		return room[:n]
	}
	return nil
}

// plainPack writes a mask and its units, and returns their length.
func plainPack(room *patchRoom, from, to *block) int {
	le, n := binary.LittleEndian, maskSize
	for i := range maskSize {
		was, now, mask := (*[8 * unit]byte)(from[i*8*unit:]), (*[8 * unit]byte)(to[i*8*unit:]), 0
		if *was != *now {
			for k := range 8 {
				u, differs := le.Uint32(now[k*unit:]), 0
				if u != le.Uint32(was[k*unit:]) {
					differs = 1
				}
				le.PutUint32(room[n:], u)
				n, mask = n+differs*unit, mask|differs<<k
			}
		}
		room[i] = byte(mask)
	}
	return n
}

// plainUnpack makes a block hold another with a patch, which is not empty.
func plainUnpack(to, from *block, p patch) {
	*to = *from
	p.apply(to)
}

// mask returns the bits for one half of the block.
func (p patch) mask(half int) uint64 {
	if p == "" {
		return 0
	}
	return binary.LittleEndian.Uint64([]byte(p[half*8:][:8]))
}

// apply writes the patch's units, and no others.
func (p patch) apply(to *block) {
	if p == "" {
		return
	}
	rest := p[maskSize:]
	for half := range 2 {
		for m := p.mask(half); m != 0; m, rest = m&(m-1), rest[unit:] {
			copy(to[half*BlockSize/2+bits.TrailingZeros64(m)*unit:][:unit], rest[:unit])
		}
	}
}

// undo puts back the units that apply replaced, except those that the next patch will.
func (p patch) undo(to, from *block, next patch) {
	for half := range 2 {
		for m := p.mask(half) &^ next.mask(half); m != 0; m &= m - 1 {
			at := half*BlockSize/2 + bits.TrailingZeros64(m)*unit
			*(*[unit]byte)(to[at:]) = [unit]byte(from[at:])
		}
	}
}
