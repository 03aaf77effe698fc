package sandbox

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/wasm"
)

// ticker keeps state in every place that there is: memory, its size, a global
// that it does not export, a segment, the clock and the random stream.
var ticker = withPassive(newGuest(
	get(0), wasm.If, wasm.Void, i32(0), i32(0), i32(1), wasm.Misc, wasm.MemoryInit, 1, 0, wasm.End,
	wasm.Misc, wasm.DataDrop, 1,
	host("clock_time_get", 0, i64(0), 8), wasm.Drop,
	host("random_get", 16, 8), wasm.Drop,
	i32(24), i32(1), wasm.MemoryGrow, 0, wasm.I32Store, 0, 0,
	wasm.GlobalGet, 0, i32(1), wasm.I32Sub, wasm.GlobalSet, 0,
	i32(28), wasm.GlobalGet, 0, wasm.I32Store, 0, 0,
	host("write", 8, 24),
).data(600, "static").with(func(b *builder) { b.Globals = []wasm.Global{{Type: wasm.I32}} }).Encode(), "x")

func TestStateMovesBetweenEngines(t *testing.T) {
	home := load(t, ticker, Wazero, Limits{})
	start := first(t, home)
	stayed, travelled := start, start
	var outputs [][]byte
	for _, e := range Engines() {
		away := load(t, ticker, e, Limits{})
		want := must(home.Call(t.Context(), stayed, Request{}))
		got := must(away.Call(t.Context(), must(away.Restore(must(travelled.MarshalBinary()))), Request{}))
		if outcome(got) != outcome(want) {
			t.Fatalf("%s:\ngot  %s\nwant %s", e, outcome(got), outcome(want))
		}
		stayed, travelled, outputs = want.State, got.State, append(outputs, got.Output)
		if r := must(away.Call(t.Context(), travelled, Request{Op: 1})); r.Trap != TrapBounds {
			t.Errorf("%s: the dropped segment came back: %s", e, outcome(r))
		}
		if r := must(away.Call(t.Context(), start, Request{Op: 1})); r.Trap != "" {
			t.Errorf("%s: the segment stayed dropped in another episode: %s", e, outcome(r))
		}
	}
	for _, field := range [][2]int{{0, 8}, {8, 16}, {16, 20}, {20, 24}} {
		if bytes.Equal(outputs[0][field[0]:field[1]], outputs[1][field[0]:field[1]]) {
			t.Errorf("bytes %d of the output did not advance", field)
		}
	}
}

func TestStateEncoding(t *testing.T) {
	m := load(t, newGuest().data(509, "across").data(1024, "z").Encode(), Wazero, Limits{})
	want := "orrstate\x01\x01\x01" + string(m.shape.hash[:]) + "\x01" + strings.Repeat("\x00", 23) +
		"\xf8\x01\x00\x00\x10\x00\x00\x00" + "\x00\x00\x00\x00\x00across\x00\x00\x00\x00\x00" +
		"\x00\x04\x00\x00\x08\x00\x00\x00" + "z\x00\x00\x00\x00\x00\x00\x00" +
		"\x00\x00\x00\x00\x00\x00\x00\x00"
	s := first(t, m)
	if got := must(s.MarshalBinary()); string(got) != want || s.Size() != 3*512 {
		t.Errorf("got %d bytes in blocks, and\n%q, want\n%q", s.Size(), got, want)
	}
}

func TestRestoreRefuses(t *testing.T) {
	m := load(t, ticker, Wazero, Limits{})
	good := must(first(t, m).MarshalBinary())
	const pages, global, run = 43, 43 + 24, 43 + 40
	changed := func(at int, word uint64) []byte {
		b := slices.Clone(good)
		binary.LittleEndian.PutUint64(b[at:], word)
		return b
	}
	other := load(t, mover, Wazero, Limits{})
	for name, c := range map[string]struct {
		data   []byte
		reason string
	}{
		"something else":       {[]byte("{}"), "not a saved state"},
		"a newer format":       {slices.Concat(good[:8], []byte{3}, good[9:]), "versions [3 1 1]"},
		"a newer ABI":          {slices.Concat(good[:9], []byte{ABI + 1}, good[10:]), "this program reads up to"},
		"not the module's ABI": {slices.Concat(good[:9], []byte{2}, good[10:]), "not its module's"},
		"another module's":     {must(first(t, other).MarshalBinary()), "another module"},
		"too little memory":    {changed(pages, 0), "size that the module cannot have"},
		"pages that overflow":  {changed(pages, 1<<32+1), "size that the module cannot have"},
		"too much memory":      {changed(pages, 1025), "exceeds the limit"},
		"a wide global":        {changed(global, 1<<32), "wider than its type"},
		"a run outside memory": {changed(run, 8<<32|wasm.PageSize-7), "damaged"},
		"a run of 4 GiB":       {changed(run, (1<<32-1)<<32), "cut short"},
		"runs that overlap":    {slices.Concat(good[:run+16], good[run:]), "damaged"},
		"bytes after the end":  {append(slices.Clone(good), 0), "damaged"},
	} {
		if _, err := m.Restore(c.data); !isRefusal(err) || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("%s: got %v, want a refusal with %q", name, err, c.reason)
		}
	}
	for n := range good {
		if _, err := m.Restore(good[:n]); !isRefusal(err) {
			t.Errorf("the first %d bytes: %v", n, err)
		}
	}
	for _, s := range []State{{}, first(t, other)} {
		if _, err := m.Call(t.Context(), s, Request{}); err == nil {
			t.Error("a call took a state that is not the module's")
		}
	}
}
