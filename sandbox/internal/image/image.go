// Package image holds copies of a guest's memory as immutable values that
// share whatever they have in common.
package image

import (
	"bytes"

	"github.com/orrery/orrery/internal/wasm"
)

const (
	// BlockSize is the unit in which images share memory.
	BlockSize = 512

	// SpanShift is the binary logarithm of the size of a span, the unit in
	// which writes are tracked.
	SpanShift = 12

	spanSize      = 1 << SpanShift
	blocksPerSpan = spanSize / BlockSize
)

// A nil block or span is all zeros. Neither changes once it is in an Image.
type (
	block [BlockSize]byte
	span  [blocksPerSpan]*block
)

var (
	zeroBlock block
	zeroSpan  span
	zeros     [spanSize]byte
)

// An Image is the size and contents of a memory.
type Image struct {
	Pages uint32
	spans []*span // those past the end are zeros
}

// Dirty says where memory may have been written. Bit i stands for every span
// whose number is i modulo 64, and for the first block after each, so that a
// short write is covered by the span of its base address.
type Dirty uint64

// Everything is the Dirty that rules out nothing.
const Everything = ^Dirty(0)

// blocks returns how many of the first blocks of span i may have been written.
func (d Dirty) blocks(i int) int {
	if d>>(i&63)&1 != 0 {
		return blocksPerSpan
	}
	return int(d >> ((i - 1) & 63) & 1)
}

func (m Image) span(i int) *span {
	if i < len(m.spans) && m.spans[i] != nil {
		return m.spans[i]
	}
	return &zeroSpan
}

func (s *span) block(j int) *block {
	if s[j] != nil {
		return s[j]
	}
	return &zeroBlock
}

func blockAt(memory []byte, i, j int) *block {
	return (*block)(memory[i*spanSize+j*BlockSize:])
}

// Capture returns the image of memory, which equals m, extended with zeros,
// except where it is dirty. It copies only the blocks that differ.
func (m Image) Capture(memory []byte, dirty Dirty) Image {
	next := Image{Pages: uint32(len(memory) / wasm.PageSize), spans: m.spans}
	shared := true
	for i := range len(memory) / spanSize {
		n := dirty.blocks(i)
		if n == 0 {
			continue
		}
		s := m.span(i).capture(memory, i, n)
		if s == nil {
			continue
		}
		if shared {
			next.spans, shared = append(make([]*span, 0, max(i+1, len(m.spans))), m.spans...), false
		}
		for len(next.spans) <= i {
			next.spans = append(next.spans, nil)
		}
		next.spans[i] = s
	}
	return next
}

// capture returns s with its first n blocks as in span i of memory, or nil
// if they are so already.
func (s *span) capture(memory []byte, i, n int) (next *span) {
	// A guest's stack, and the heap above its last object, are written and then cleared.
	if *s == zeroSpan && bytes.Equal(memory[i*spanSize:][:n*BlockSize], zeros[:n*BlockSize]) {
		return nil
	}
	for j := range n {
		now := blockAt(memory, i, j)
		if *now == *s.block(j) {
			continue
		}
		if next == nil {
			next = new(*s)
		}
		if next[j] = nil; *now != zeroBlock {
			next[j] = new(*now)
		}
	}
	return next
}

// Revert undoes the dirty writes to a memory that held m.
func (m Image) Revert(memory []byte, dirty Dirty) {
	for i := range len(memory) / spanSize {
		for j := range dirty.blocks(i) {
			if now, was := blockAt(memory, i, j), m.span(i).block(j); *now != *was {
				*now = *was
			}
		}
	}
}

// Replace makes a memory that holds m hold next, writing only the blocks
// that the two do not share.
func (m Image) Replace(memory []byte, next Image) {
	for i := range max(len(m.spans), len(next.spans)) {
		have, want := m.span(i), next.span(i)
		if have == want {
			continue
		}
		for j := range want {
			if have[j] != want[j] {
				*blockAt(memory, i, j) = *want.block(j)
			}
		}
	}
}

// blocks yields the address and contents of each block that is not all zeros.
func (m Image) blocks(yield func(int, *block) bool) {
	for i := range m.spans {
		for j, b := range m.span(i) {
			if b != nil && !yield(i*spanSize+j*BlockSize, b) {
				return
			}
		}
	}
}

// Size returns the bytes in the image's blocks, shared or not.
func (m Image) Size() (n int) {
	for range m.blocks {
		n += BlockSize
	}
	return n
}

// New returns an image of zeros with the segments written over them in turn.
// They must lie within its pages.
func New(pages uint32, segments []wasm.Segment) Image {
	var memory []byte
	for _, s := range segments {
		memory = write(memory, int(s.Offset), s.Data)
	}
	return Image{}.resized(memory, pages)
}

// write copies data into memory, which it lengthens by whole spans as needed.
func write(memory []byte, at int, data []byte) []byte {
	if end := (at + len(data) + spanSize - 1) &^ (spanSize - 1); end > len(memory) {
		memory = append(memory, make([]byte, end-len(memory))...)
	}
	copy(memory[at:], data)
	return memory
}

// resized captures the start of a memory whose remaining pages are zeros.
func (m Image) resized(start []byte, pages uint32) Image {
	m = m.Capture(start, Everything)
	m.Pages = pages
	return m
}
