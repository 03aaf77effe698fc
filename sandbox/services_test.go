package sandbox

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/wasm"
)

// The fuel in these cases is worked from the table in docs/sandbox.md.
func TestServices(t *testing.T) {
	le := binary.LittleEndian
	bits := func(v float64) string { return string(le.AppendUint64(nil, math.Float64bits(v))) }
	words := func(values ...uint64) string { return string(must(binary.Append(nil, le, values))) }
	const out = 1000
	for _, c := range []struct {
		name   string
		memory string   // from address 0
		call   bytecode // its result is the status
		status uint32
		output string // at out
		fuel   int64  // of the service alone
	}{
		{"format", "", host("format_float", f64(0.1), int('g'), -1, 64, out, 3), 3, "0.1", 400},
		{"format as float32", "", host("format_float", f64(1.0/3), int('e'), -1, 32, out, 99), 13, "3.3333334e-01", 401},
		{"format to a precision", "", host("format_float", f64(1234.5), int('f'), 2, 64, out, 99), 7, "1234.50", 400 + 32 + 11*11/8},
		{"format with no room", "", host("format_float", f64(0.1), int('g'), -1, 64, out, 2), 3, "\x00\x00\x00", 400},
		{"parse", "-2.5", host("parse_float", 0, 4, 64, out), 0, bits(-2.5), 400 + 4*64 + 1},
		{"parse as float32", "0.1", host("parse_float", 0, 3, 32, out), 0, bits(float64(float32(0.1))), 400 + 3*64 + 1},
		{"parse bad syntax", "1,5", host("parse_float", 0, 3, 64, out), 1, bits(0), 400 + 3*64 + 1},
		{"parse out of range", "1e999", host("parse_float", 0, 5, 64, out), 2, bits(math.Inf(1)), 400 + 5*64 + 50_000 + 1},
		{"clock", "", host("clock_time_get", 0, i64(0), out), 0, words(946_684_800_000_001_000), 101},
		{"clock resolution", "", host("clock_res_get", 0, out), 0, words(1000), 101},
		// The first outputs of SplitMix64 from seed 0, as its authors give them.
		{"random", "", host("random_get", out, 16), 0, words(0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4), 100 + 16 + 2},
		{"the earlier of two timers", words(7, 0, 0, 900, 0, 0, 8, 0, 0, 500, 0, 0), host("poll_oneoff", 0, out+8, 2, out), 0, words(1, 8, 0), 100 + 200 + 12 + 4},
		{"poll of nothing", "", host("poll_oneoff", 0, 0, 0, 0), errnoInvalid, "", 100},
		{"no environment", "", host("environ_sizes_get", out, out+4), 0, words(0), 100},
		{"no folders", "", host("fd_prestat_get", 3, out), errnoBadFile, "", 100},
		{"no files", "/etc", host("path_open", 3, 0, 0, 4, 0, i64(-1), i64(-1), 0, out), errnoBadFile, "", 100},
		{"no sockets", "", host("sock_accept", 3, 0, out), errnoBadFile, "", 100},
		{"no other streams", "", host("fd_write", 3, 0, 0, out), errnoBadFile, "", 100},
	} {
		t.Run(c.name, func(t *testing.T) {
			module := newGuest(c.call, host("write", out, len(c.output)), wasm.Return).data(0, c.memory).Encode()
			fuel := c.fuel + int64(1+8+2+100+len(c.output)/8)
			for call := cursor(c.call); len(call) > 0; {
				fuel += naiveCost(call.instruction())
			}
			r := callOnce(t, module, Request{})
			if r.Status != c.status || string(r.Output) != c.output || r.Fuel != fuel {
				t.Errorf("got %s\nwant status %d, output %q, fuel %d", outcome(r), c.status, c.output, fuel)
			}
		})
	}
}

// mover hands its input to the host, and writes the reply.
var mover = newGuest(
	host("read", 0), host("move", 0, get(2)), wasm.LocalSet, 2, host("read", 0), host("write", 0, get(2)),
).Encode()

func TestMove(t *testing.T) {
	var kept []byte
	r := callOnce(t, mover, Request{Input: []byte("ask"), Move: func(request []byte) ([]byte, error) {
		kept = request
		return []byte("the answer"), nil
	}})
	if string(kept) != "ask" || string(r.Output) != "the answer" {
		t.Errorf("the host got %q, and the guest %q", kept, r.Output)
	}
}

func TestHostFailureIsAnErrorAndLeavesNothing(t *testing.T) {
	broken := errors.New("the referee broke")
	for _, e := range Engines() {
		m := load(t, mover, e, Limits{})
		s := first(t, m)
		secret := Request{Input: []byte("a long secret"), Move: func([]byte) ([]byte, error) { return nil, broken }}
		if _, err := m.Call(t.Context(), s, secret); !errors.Is(err, broken) {
			t.Errorf("%s: got %v, want the error of Move", e, err)
		}
		secret.Move = func([]byte) ([]byte, error) { panic(broken) }
		if _, err := m.Call(t.Context(), s, secret); err == nil || !strings.Contains(err.Error(), broken.Error()) {
			t.Errorf("%s: got %v, want the panic of Move", e, err)
		}
		r := must(m.Call(t.Context(), s, Request{Move: func([]byte) ([]byte, error) { return nil, nil }}))
		if r.Trap != "" || r.State.Size() > 0 {
			t.Errorf("%s: afterwards: %s", e, outcome(r))
		}
	}
}

// printing writes the text at address 16 to a stream.
func printing(fd int, text string, then ...any) *builder {
	vector := binary.LittleEndian.AppendUint64(nil, 16|uint64(len(text))<<32)
	return newProgram(host("fd_write", fd, 0, 1, 8), wasm.Drop, code(then...)).data(0, string(vector)).data(16, text)
}

func TestExit(t *testing.T) {
	for name, c := range map[string]struct {
		program *builder
		want    Result
	}{
		"with a status":    {printing(stderr, "usage", host("proc_exit", 2), wasm.Unreachable), Result{Status: 2}},
		"after a Go panic": {printing(stderr, "panic: no\n", host("proc_exit", 2)), Result{Trap: TrapPanic, Detail: "panic: no"}},
		"after a deadlock": {printing(stderr, "fatal error: asleep", host("proc_exit", 2)), Result{Trap: TrapPanic, Detail: "fatal error: asleep"}},
		"after mere words": {printing(stdout, "panic: no", host("proc_exit", 2)), Result{Status: 2}},
	} {
		r := agree(t, c.program.Encode(), Limits{}, func(m *Module) Result { return must(m.Run(t.Context(), nil, nil)) })
		if r.Status != c.want.Status || r.Trap != c.want.Trap || r.Detail != c.want.Detail {
			t.Errorf("%s: %s", name, outcome(r))
		}
	}
	if r := callOnce(t, newGuest(host("proc_exit", 0)).Encode(), Request{}); r.Trap != TrapPanic {
		t.Errorf("a guest that exits: %s", outcome(r))
	}
}

func TestOutputLimitIsExact(t *testing.T) {
	module := printing(stdout, "12345").Encode()
	for limit, want := range map[int64]Trap{5: "", 4: TrapOutput} {
		var out strings.Builder
		if r := must(load(t, module, Wazero, Limits{Output: limit}).Run(t.Context(), &out, nil)); r.Trap != want || out.String() != "12345"[:limit] {
			t.Errorf("limit %d: %q, %s", limit, &out, outcome(r))
		}
	}
}

func TestRunDigestIsPinned(t *testing.T) {
	digest := func(b *builder) string {
		r := must(load(t, b.Encode(), Wazero, Limits{}).Run(t.Context(), nil, nil))
		return hex.EncodeToString(r.Digest[:8])
	}
	b := newBuilder(2).export("_start", ":", host("write", 0, 5)).data(0, "hello")
	if got, want := digest(b), "509fcc82bbd87f1e"; got != want {
		t.Errorf("got %s, want %s: stored digests depend on it", got, want)
	}
}
