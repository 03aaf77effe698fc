package image

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/orrery/orrery/internal/wasm"
)

// A plain copy of memory is the oracle. Writes are of every length around that of the longest patch,
// and some put back zeros or the floor's bytes.
func TestImagesEqualPlainCopies(t *testing.T) {
	const used = 3 * spanSize
	r := rand.New(rand.NewPCG(1, 2))
	memory, floor, other := make([]byte, wasm.PageSize), make([]byte, wasm.PageSize), make([]byte, wasm.PageSize)
	m := New(1, nil)
	base, held := m, m
	for step := range 1500 {
		before, was := m, bytes.Clone(memory)
		at, n := r.IntN(used), []int{1, 9, 200 + r.IntN(48), 2 * BlockSize}[r.IntN(4)]
		switch part := memory[at:][:n]; r.IntN(4) {
		case 0:
			clear(part)
		case 1:
			copy(part, floor[at:])
		default:
			for i := range part {
				part[i] = byte(r.Uint32())
			}
		}
		m = m.Capture(memory, Everything)

		held.Replace(other, m)
		if held = m; !bytes.Equal(other, memory) {
			t.Fatalf("step %d: Replace gives another memory", step)
		}
		undone := bytes.Clone(memory)
		if before.Revert(undone, Everything); !bytes.Equal(undone, was) {
			t.Fatalf("step %d: Revert gives another memory", step)
		}
		// These have no floor, and so no patches.
		plain, plainBase := New(1, []wasm.Segment{{Data: memory}}), New(1, []wasm.Segment{{Data: floor}})
		encoded := m.Append(nil, base, nil)
		parsed, err := Parse(encoded, 1, base)
		if err != nil || !bytes.Equal(encoded, plain.Append(nil, plainBase, nil)) || !bytes.Equal(encoded, parsed.Append(nil, base, nil)) || m.Size() != plain.Size() {
			t.Fatalf("step %d: its encoding or size depends on its history (%v)", step, err)
		}
		if step%100 == 99 {
			if own := m.Capture(floor, Everything).Own(); own > 2*nodeCost {
				t.Fatalf("step %d: back at its floor, it owns %d bytes", step, own)
			}
			m, floor = m.AsFloor(), bytes.Clone(memory)
			base = m
		}
	}
}

func TestAChangedWordCostsFarLessThanItsBlock(t *testing.T) {
	memory := bytes.Repeat([]byte{1}, wasm.PageSize)
	m := New(1, []wasm.Segment{{Data: memory}})
	for at := 0; at < len(memory); at += BlockSize {
		memory[at]++
	}
	if own := m.Capture(memory, Everything).Own(); own > len(memory)/16 {
		t.Errorf("it owns %d bytes", own)
	}
}
