package episode_test

import (
	"errors"
	"regexp"
	"testing"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

// eventful returns the trace of an episode with every sort of step: a read, a
// probe, odd text, a trap, then each wrong call.
func eventful(t testing.TB, env *episode.Environment) []byte {
	ep := start(t, env)
	call(t, ep, "given", "")
	call(t, ep, "appraise", `{"item":0}`)
	call(t, ep, "echo", `{"text":"<é\u2028\ud83d\ude00\ud800>"}`)
	call(t, ep, "crash", "")
	for _, c := range wrongCalls {
		call(t, ep, c[0], c[1])
	}
	return testenv.Must(jsontext.Line(testenv.Must(ep.Trace(t.Context()))(t)))(t)
}

func stepOf(m map[string]any, n int) map[string]any { return m["steps"].([]any)[n-1].(map[string]any) }

func TestARewrittenTraceReplays(t *testing.T) {
	env := unruly(t)
	line := eventful(t, env)
	sorted := rewrite(t, line, func(map[string]any) {})
	for name, text := range map[string][]byte{
		"as written":               line,
		"sorted, spaced, escaped":  sorted,
		"integers spelt as floats": regexp.MustCompile(`(?m)( \d+)(,?)$`).ReplaceAll(sorted, []byte("$1.0$2")),
		"absent fields as null": rewrite(t, line, func(m map[string]any) {
			stepOf(m, 1)["error"], stepOf(m, 4)["result"], m["state"] = nil, nil, nil
		}),
	} {
		if err := env.Replay(t.Context(), testenv.Must(trace.Decode(text))(t)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestReplayNamesTheFirstDifference(t *testing.T) {
	env := unruly(t)
	line := eventful(t, env)
	for _, c := range []struct {
		step  int
		field string
		value any
	}{
		{1, "result", map[string]int{"budget": 1}}, {2, "result", 1}, {2, "fuel", 7}, {2, "move", nil}, {2, "revealed", []int{0}},
		{4, "fault", ""}, {5, "error", "other"}, {0, "reward", 1}, {0, "score", 1}, {0, "utility", 1}, {0, "optimum", 1},
		{0, "default", 1}, {0, "end", "finished"}, {0, "faults", 0}, {0, "digest", "00"},
	} {
		text := rewrite(t, line, func(m map[string]any) {
			if c.step > 0 {
				m = stepOf(m, c.step)
			}
			m[c.field] = c.value
		})
		err := env.Replay(t.Context(), testenv.Must(trace.Decode(text))(t))
		if d, ok := errors.AsType[*episode.Difference](err); !ok || d.Step != c.step || d.Field != c.field {
			t.Errorf("with %s of step %d changed: %v", c.field, c.step, err)
		}
	}
	dropped := rewrite(t, line, func(m map[string]any) { m["steps"] = m["steps"].([]any)[:6] })
	testenv.WantError(t, env.Replay(t.Context(), testenv.Must(trace.Decode(dropped))(t)), "digest differs")
}

// FuzzTrace reads a trace and replays it.
func FuzzTrace(f *testing.F) {
	env := unruly(f)
	f.Add(eventful(f, env))
	f.Fuzz(func(t *testing.T, text []byte) {
		record, err := trace.Decode(text)
		if err != nil {
			return
		}
		verdict := env.Replay(t.Context(), record)
		again := testenv.Must(trace.Decode(testenv.Must(jsontext.Line(record))(t)))(t)
		if second := env.Replay(t.Context(), again); (verdict == nil) != (second == nil) {
			t.Errorf("replay gave %v, and %v once the trace was written again", verdict, second)
		}
	})
}

// FuzzSnapshot restores a snapshot and plays on.
func FuzzSnapshot(f *testing.F) {
	env := unruly(f)
	ep := start(f, env)
	follow(f, ep, 0, 3)
	f.Add(testenv.Must(ep.Snapshot())(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		ep, err := env.Restore(t.Context(), data)
		if err != nil {
			return
		}
		call(t, ep, "next", "")
		if o := finish(t, ep); o.Score != nil && *o.Score > 1 {
			t.Errorf("a snapshot scored %v", *o.Score)
		}
	})
}

// FuzzCall checks that whatever an agent sends is recorded so that it replays.
func FuzzCall(f *testing.F) {
	env := unruly(f)
	for _, c := range wrongCalls[:8] {
		f.Add(c[0], c[1])
	}
	f.Add("echo", `"{\"text\":1e2}"`)
	f.Fuzz(func(t *testing.T, tool, arguments string) {
		ep := start(t, env)
		call(t, ep, tool, arguments)
		line := testenv.Must(jsontext.Line(testenv.Must(ep.Trace(t.Context()))(t)))(t)
		if err := env.Replay(t.Context(), testenv.Must(trace.Decode(line))(t)); err != nil {
			t.Error(err)
		}
	})
}
