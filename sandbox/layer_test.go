package sandbox

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/wasm"
)

// poker stores the operation at the address that is the tool's number.
var poker = newGuest(get(1), get(0), wasm.I32Store, 0, 0).data(0, strings.Repeat("static..", 4096)).Encode()

func poke(t *testing.T, m *Module, s State, address, value uint32) State {
	t.Helper()
	return must(m.Call(t.Context(), s, Request{Op: value, Tool: address})).State
}

func TestLayeredEncoding(t *testing.T) {
	m := load(t, poker, Wazero, Limits{})
	plain := poke(t, m, first(t, m), 40_000, 7)
	base := plain.AsBase()
	digest := plain.Digest()
	if base.Digest() != digest || sha256.Sum256(must(base.MarshalBinary())) != digest || base.AsBase() != base {
		t.Error("marking a base changed the state")
	}
	want := "orrstate\x02\x01\x01" + string(m.shape.hash[:]) + string(digest[:]) + "\x01" + strings.Repeat("\x00", 23) +
		"\x08\x00\x00\x00\x08\x00\x00\x00" + "z\x00\x00\x00ic.." +
		"\x40\x9c\x00\x00\x08\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00" +
		"\x00\x00\x00\x00\x00\x00\x00\x00"
	direct := poke(t, m, poke(t, m, base, 8, 'z'), 40_000, 0)

	other := load(t, poker, Interpreter, Limits{})
	roundabout := must(other.Restore(must(base.MarshalBinary()))).AsBase()
	for _, p := range [][2]uint32{{50_000, 1}, {40_000, 0}, {8, 'y'}, {50_000, 0}, {8, 'z'}} {
		roundabout = poke(t, other, roundabout, p[0], p[1])
	}
	for _, s := range []State{direct, roundabout, must(m.RestoreOver(base, []byte(want))), must(m.RestoreOver(plain, []byte(want)))} {
		if got := must(s.MarshalBinary()); string(got) != want || s.Digest() != sha256.Sum256(got) || !bytes.Equal(memoryOf(s), memoryOf(direct)) {
			t.Errorf("got\n%q, want\n%q", got, want)
		}
	}
}

func TestBasesNest(t *testing.T) {
	m := load(t, poker, Interpreter, Limits{})
	bundle := first(t, m).AsBase()
	task := poke(t, m, bundle, 8, 1).AsBase()
	episode := poke(t, m, task, 9000, 2)
	if must(m.RestoreOver(task, must(task.MarshalBinary()))) != task {
		t.Error("a base's own encoding did not give the base")
	}
	restored := must(m.RestoreOver(must(m.RestoreOver(bundle, must(task.MarshalBinary()))), must(episode.MarshalBinary())))
	if restored.Digest() != episode.Digest() || !bytes.Equal(memoryOf(restored), memoryOf(episode)) {
		t.Error("the layers did not add up to the episode")
	}
}

func TestRestoreOverRefuses(t *testing.T) {
	m := load(t, poker, Interpreter, Limits{})
	base := first(t, m).AsBase()
	good := must(poke(t, m, base, 8, 1).MarshalBinary())
	pages := func(n uint64) []byte {
		b := slices.Clone(good)
		binary.LittleEndian.PutUint64(b[75:], n)
		return b
	}
	for name, c := range map[string]struct {
		base   State
		data   []byte
		reason string
	}{
		"no base":               {State{}, good, "no base was given"},
		"another base":          {poke(t, m, first(t, m), 8, 2).AsBase(), good, "saved over the base"},
		"another module's base": {first(t, load(t, ticker, Interpreter, Limits{})), good, "not a state of this module"},
		"a state with no base":  {base, must(poke(t, m, first(t, m), 8, 1).MarshalBinary()), "saved with no base"},
		"too little memory":     {base, pages(0), "size that the module cannot have"},
		"too much memory":       {base, pages(1025), "exceeds the limit"},
	} {
		if _, err := m.RestoreOver(c.base, c.data); !isRefusal(err) || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("%s: got %v, want a refusal with %q", name, err, c.reason)
		}
	}
	for n := range good {
		if _, err := m.RestoreOver(base, good[:n]); !isRefusal(err) {
			t.Errorf("the first %d bytes: %v", n, err)
		}
	}
}

func TestOwnCountsWhatIsNotShared(t *testing.T) {
	m := load(t, poker, Interpreter, Limits{})
	const index, patch = 1024, 20 // at most, for so small a memory; and for one word
	check := func(name string, s State, blocks int) {
		if got := s.Own(); got < blocks*patch || got > blocks*patch+index {
			t.Errorf("%s: owns %d bytes, want %d blocks and an index", name, got, blocks)
		}
	}
	s := first(t, m)
	check("static data", s, 0)
	for i := range uint32(10) {
		s = poke(t, m, s, i*512, 1)
	}
	check("a word in each of ten static blocks", s, 10)
	for i := range uint32(200) {
		s = poke(t, m, s, 40_000+i%10*512, i+1)
	}
	check("ten blocks, written often", s, 20)
	check("restored", must(m.Restore(must(s.MarshalBinary()))), 20)
	base := s.AsBase()
	check("a base", base, 0)
	s = base
	for i := range uint32(4) {
		s = poke(t, m, s, 60_000+i*512, 1)
	}
	check("over a base", s, 4)
	check("restored over a base", must(m.RestoreOver(base, must(s.MarshalBinary()))), 4)
	for i := range uint32(4) {
		s = poke(t, m, s, 60_000+i*512, 0)
	}
	check("undone", s, 0)
}
