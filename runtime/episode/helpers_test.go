package episode_test

import (
	"encoding/json"
	"testing"

	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

func load(t testing.TB, c bundle.Contents, options episode.Options) *episode.Environment {
	t.Helper()
	return testenv.Must(episode.Load(t.Context(), testbundle.Make(t, c), options))(t)
}

func unruly(t testing.TB) *episode.Environment {
	t.Helper()
	return load(t, testbundle.Unruly(t), episode.Options{})
}

func start(t testing.TB, env *episode.Environment) *episode.Episode {
	t.Helper()
	return testenv.Must(env.Start(t.Context(), episode.Setup{}))(t)
}

func call(t testing.TB, ep *episode.Episode, tool, arguments string) trace.Step {
	t.Helper()
	return testenv.Must(ep.Call(t.Context(), tool, []byte(arguments)))(t)
}

func finish(t testing.TB, ep *episode.Episode) trace.Outcome {
	t.Helper()
	return testenv.Must(ep.Finish(t.Context()))(t)
}

func follow(t testing.TB, ep *episode.Episode, from, to int) {
	t.Helper()
	if err := ep.Follow(t.Context(), ep.Task().Plan()[from:to]); err != nil {
		t.Fatal(err)
	}
}

// budget returns the referee's budget.
func budget(t testing.TB, ep *episode.Episode) int64 {
	t.Helper()
	_, referee, err := ep.Books(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return referee["budget"]
}

type knapsackValues struct {
	Public struct {
		Fee             int64
		Period, Sticker []int64
	}
	Hidden struct{ Profit []int64 }
}

func valuesOf(t testing.TB, ep *episode.Episode) (v knapsackValues) {
	t.Helper()
	if err := json.Unmarshal(testenv.Must(ep.Task().MarshalJSON())(t), &v); err != nil || len(v.Hidden.Profit) == 0 {
		t.Fatalf("the task has no hidden profits: %v", err)
	}
	return v
}

// rewrite passes JSON through a map, which sorts keys and respells numbers and escapes.
func rewrite(t testing.TB, data []byte, change func(map[string]any)) []byte {
	t.Helper()
	var m map[string]any
	if err := json.Unmarshal(data, &m); err != nil {
		t.Fatal(err)
	}
	change(m)
	return testenv.Must(json.MarshalIndent(m, "", " "))(t)
}
