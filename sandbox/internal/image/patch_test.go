package image

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestPatchesEqualPlainOnes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for changes := range 2 * BlockSize {
		var from, got, plain block
		for i := range from {
			from[i] = byte(r.Uint32())
		}
		to := from
		for range changes + 1 {
			to[r.IntN(BlockSize)]++
		}
		var room, plainRoom patchRoom
		p := diff(&room, &from, &to)
		if !bytes.Equal(p, plainRoom[:plainPack(&plainRoom, &from, &to)]) {
			t.Fatalf("%d changes: the patches differ", changes)
		}
		unpack(&got, &from, patch(p))
		if plainUnpack(&plain, &from, patch(p)); got != to || plain != to {
			t.Fatalf("%d changes: the patch gives another block", changes)
		}
		if patch(p).undo(&got, &from, ""); got != from || diff(&room, &from, &got) != nil {
			t.Fatalf("%d changes: the patch is not undone", changes)
		}
	}
}
