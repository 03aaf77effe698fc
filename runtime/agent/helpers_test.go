package agent_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/chat"
	"github.com/orrery/orrery/internal/chat/chattest"
	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/agent"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/runtime/trace"
)

// small is a knapsack that can be worked out by hand. Two of its three items fit. The
// stickers pick items 0 and 1, worth 410 + 230 = 640; the best are 0 and 2, worth 840.
// So items 0 and 2 earn a reward of 1, and items 1 and 2 earn (660 − 640) / 200 = 0.1.
const small = `{"family":"knapsack","version":1,"size":{"items":3,"periods":1},"rules":{"offers":"expire","takes":"free"},
	"public":{"scale":1,"budget":21,"fee":1,"period":[0,0,0],"weight":[10,10,10],"sticker":[500,400,300]},"hidden":{"profit":[%s]}}`

const profits = "410,230,430"

var (
	say  = chattest.Say
	next = chattest.Call("next", "")
)

func take(items ...int) (r chattest.Response) {
	for _, item := range items {
		r.Calls = append(r.Calls, chat.Function{Name: "take", Arguments: fmt.Sprintf(`{"item":%d}`, item)})
	}
	return r
}

// plan describes a run of a model on the small task, with the given hidden profits.
func plan(t *testing.T, server *chattest.Server, profits string, o agent.Options) rollout.Options {
	t.Helper()
	o.Model = server.Settings()
	return planWith(t, profits, o)
}

func planWith(t *testing.T, profits string, o agent.Options) rollout.Options {
	t.Helper()
	dir := t.TempDir()
	c := testbundle.Unruly(t)
	c.Task = fmt.Appendf(nil, small, profits)
	o.Concurrency = max(o.Concurrency, 1)
	return rollout.Options{Bundles: testbundle.Write(t, dir, "small", c), Out: filepath.Join(dir, "out.jsonl"), Player: testenv.Must(agent.New(o))(t)}
}

// run plays a run, checks that it replays, and returns its traces.
func run(t *testing.T, o rollout.Options) (traces []*trace.Trace) {
	t.Helper()
	testenv.Must(rollout.Run(t.Context(), o))(t)
	testenv.Must(rollout.Replay(t.Context(), rollout.ReplayOptions{Traces: o.Out, Bundles: o.Bundles}))(t)
	for record, err := range trace.Open(o.Out) {
		traces = append(traces, testenv.Must(record, err)(t))
	}
	return traces
}

// once plays one episode against a script.
func once(t *testing.T, o agent.Options, script ...chattest.Response) (*trace.Trace, []chattest.Request) {
	t.Helper()
	server := chattest.Script(t, script...)
	record := run(t, plan(t, server, profits, o))[0]
	if len(server.Requests()) != len(script) {
		t.Fatalf("the model was asked %d times, not %d", len(server.Requests()), len(script))
	}
	return record, server.Requests()
}

func messagesOf(t *testing.T, text json.RawMessage) (messages []chat.Message) {
	t.Helper()
	if err := json.Unmarshal(text, &messages); err != nil {
		t.Fatal(err)
	}
	return messages
}

func holds(r chattest.Request, text string) bool {
	for _, m := range r.Messages {
		if strings.Contains(m.Content, text) {
			return true
		}
	}
	return false
}
