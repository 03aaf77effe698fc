package image

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/orrery/orrery/internal/wasm"
)

// A plain copy of memory is the oracle. Writes are of every length around that of the longest patches,
// and some put back zeros or the floor's bytes.
func TestImagesEqualPlainCopies(t *testing.T) {
	checkAgainstCopies(t, 1, 1500)
	checkAgainstCopies(t, packedPages+1, 200)
}

func checkAgainstCopies(t *testing.T, pages uint32, steps int) {
	const used = 3 * spanSize
	r := rand.New(rand.NewPCG(1, 2))
	size := pages * wasm.PageSize
	memory, floor, other := make([]byte, size), make([]byte, size), make([]byte, size)
	m := New(pages, nil)
	base, held := m, m
	for step := range steps {
		before, was := m, bytes.Clone(memory)
		at, n := r.IntN(used), []int{1, 9, 210 + r.IntN(48), 470 + r.IntN(48), 2 * BlockSize}[r.IntN(5)]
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
		twin := m.Capture(memory, Everything)
		if m = m.CaptureBeside([]Image{twin, base, held}[step%3], memory, Everything); m.Own() != twin.Own() {
			t.Fatalf("step %d: it owns %d bytes, and its twin %d", step, m.Own(), twin.Own())
		}

		held.Replace(other, m)
		if held = m; !bytes.Equal(other, memory) {
			t.Fatalf("step %d: Replace gives another memory", step)
		}
		undone := bytes.Clone(memory)
		if before.Revert(undone, Everything); !bytes.Equal(undone, was) {
			t.Fatalf("step %d: Revert gives another memory", step)
		}
		// These have no floor, and so no patches.
		plain, plainBase := New(1, []wasm.Segment{{Data: memory[:2*used]}}), New(1, []wasm.Segment{{Data: floor[:2*used]}})
		encoded := m.Append(nil, base, nil)
		parsed, err := Parse(encoded, pages, base)
		if err != nil || !bytes.Equal(encoded, plain.Append(nil, plainBase, nil)) || !bytes.Equal(encoded, parsed.Append(nil, base, nil)) || m.Size() != plain.Size() {
			t.Fatalf("step %d: its encoding or size depends on its history (%v)", step, err)
		}
		if step%50 == 49 {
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
	if own := m.Capture(memory, Everything).Own(); own > len(memory)/12 {
		t.Errorf("it owns %d bytes", own)
	}
}

// A small memory holds even dense blocks as patches, which its heirs must not have to repeat.
func TestAFloorHasNoLongPatch(t *testing.T) {
	memory := make([]byte, wasm.PageSize)
	copy(memory, bytes.Repeat([]byte{1}, 400))
	m := New(1, nil).Capture(memory, Everything)
	memory[0]++
	plain, overFloor := m.Capture(memory, Everything).Own(), m.AsFloor().Capture(memory, Everything).Own()
	if overFloor > plain-350 {
		t.Errorf("it owns %d bytes over the floor, and %d with none", overFloor, plain)
	}
}
