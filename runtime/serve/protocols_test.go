package serve

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
)

// A player is one episode as some protocol's client holds it.
type player struct {
	// opening is all that the client was told at the start.
	opening string
	// call returns the whole reply, and what a model would read of it.
	call func(call) (reply, read string, err error)
	// outcome ends the episode and returns its outcome.
	outcome func() (gjson.Result, error)
}

// protocols start an episode of the knapsack bundle, with a seed given in digits.
var protocols = map[string]func(f *fixture, seed string) player{
	"native": nativePlayer, "openenv": socketPlayer, "openenv-http": httpPlayer, "openenv-rpc": rpcPlayer, "nemo-gym": gymPlayer, "mcp": mcpPlayer,
}

// everywhere runs a test on a server of its own for each protocol.
func everywhere(t *testing.T, o Options, test func(t *testing.T, f *fixture, start func(seed string) player)) {
	o.Bundles = bundles(t)
	for name, start := range protocols {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, o)
			test(t, f, func(seed string) player { return start(f, seed) })
		})
	}
}

func (p player) read(t *testing.T, tool, arguments string) string {
	t.Helper()
	_, read, err := p.call(call{tool, json.RawMessage(arguments)})
	return testenv.Must(read, err)(t)
}

// succeeded turns any way of failing into an error.
func succeeded(r response, err error) (gjson.Result, error) {
	if err == nil && (r.status > 200 || r.Get("type").Str == "error" || r.Get("error.code").Exists()) {
		err = errors.New(r.Raw)
	}
	return r.Result, err
}

func nativePlayer(f *fixture, seed string) player {
	started := f.ok("POST /v1/episodes", object{"seed": seed})
	return player{started.Raw, func(c call) (string, string, error) {
		r, err := succeeded(f.try("POST "+pathOf(started)+"/call", c))
		return r.Raw, r.Get("text").Str, err
	}, func() (gjson.Result, error) { return succeeded(f.try("POST "+pathOf(started)+"/outcome", nil)) }}
}

// stepper plays through a function that takes OpenEnv's actions.
func stepper(opening string, act func(object) (gjson.Result, error)) player {
	return player{opening, func(c call) (string, string, error) {
		r, err := act(c.action())
		return r.Raw, r.Get("observation.result.data").String(), err
	}, func() (gjson.Result, error) {
		r, err := act(object{"type": "quit"})
		return r.Get("metadata"), err
	}}
}

func socketPlayer(f *fixture, seed string) player {
	s := f.dial("/envs/knapsack/ws")
	return stepper(s.send(reset(object{"seed": seed})).Raw+s.send(object{"type": "state"}).Raw, func(action object) (gjson.Result, error) {
		r, err := s.try(step(action))
		r, err = succeeded(response{Result: r}, err)
		return r.Get("data"), err
	})
}

func httpPlayer(f *fixture, seed string) player {
	return sessionPlayer(f, f.ok("POST /reset", object{"seed": seed}).Get("metadata.session_id").Str)
}

func sessionPlayer(f *fixture, id string) player {
	return stepper(f.ok("GET /state?session_id="+id, nil).Raw, func(action object) (gjson.Result, error) {
		return succeeded(f.try("POST /step", object{"session_id": id, "action": action}))
	})
}

func rpc(method string, params object) object {
	return object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
}

func rpcPlayer(f *fixture, seed string) player {
	id := f.ok("POST /mcp", rpc("openenv/session/create", nil)).Get("result.session_id").Str
	f.dial("/ws?session_id=" + id).send(reset(object{"seed": seed}))
	p := sessionPlayer(f, id)
	p.call = func(c call) (string, string, error) {
		r, err := succeeded(f.try("POST /mcp", rpc("tools/call", object{"session_id": id, "name": c.Tool, "arguments": c.Arguments})))
		return r.Raw, r.Get("result.data").String(), err
	}
	return p
}

// A gym posts as NeMo Gym's agent does: with the cookies of the last response alone.
type gym struct {
	*fixture
	cookie string
}

func (g *gym) post(name string, body any) (response, error) {
	r, err := g.try("POST /"+name, body, "Cookie", g.cookie)
	g.cookie = ""
	for _, c := range r.cookies {
		g.cookie = c.Name + "=" + c.Value
	}
	return r, err
}

func (g *gym) must(name string, body any) response {
	g.t.Helper()
	return testenv.Must(g.post(name, body))(g.t)
}

var verifyRequest = object{"responses_create_params": object{"input": "Go."}, "response": object{"output": []any{}}}

func gymPlayer(f *fixture, seed string) player {
	g := &gym{fixture: f}
	return player{g.must("seed_session", object{"bundle": "knapsack", "seed": seed}).Raw, func(c call) (string, string, error) {
		r, err := succeeded(g.post(c.Tool, string(c.Arguments)))
		if refusal := r.Get("error"); refusal.Exists() {
			return r.Raw, "Error: " + refusal.Str, err
		}
		return r.Raw, gjson.Parse(r.Raw).String(), err
	}, func() (gjson.Result, error) {
		r, err := succeeded(g.post("verify", verifyRequest))
		return r.Get("orrery"), err
	}}
}

func (f *fixture) connect(path string) (*mcp.ClientSession, error) {
	transport := &mcp.StreamableClientTransport{Endpoint: f.url + path, MaxRetries: -1, DisableStandaloneSSE: true}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(f.t.Context(), transport, nil)
	if err == nil {
		f.t.Cleanup(func() { _ = session.Close() })
	}
	return session, err
}

// An agent cannot quit over MCP, so its trainer starts the episode and reads the outcome.
func mcpPlayer(f *fixture, seed string) player {
	p := nativePlayer(f, seed)
	session := testenv.Must(f.connect("/mcp?episode=" + gjson.Get(p.opening, "episode").Str))(f.t)
	p.opening = text(session.InitializeResult()) + text(testenv.Must(session.ListTools(f.t.Context(), nil))(f.t))
	p.call = func(c call) (string, string, error) {
		result, err := session.CallTool(f.t.Context(), &mcp.CallToolParams{Name: c.Tool, Arguments: c.Arguments})
		if err != nil {
			return "", "", err
		}
		return text(result), result.Content[0].(*mcp.TextContent).Text, nil
	}
	return p
}

func TestEveryProtocolPlaysTheSameEpisode(t *testing.T) {
	digests := map[string]bool{}
	everywhere(t, Options{}, func(t *testing.T, f *fixture, start func(string) player) {
		p := start("7")
		for _, c := range oracle(t, 7) {
			p.read(t, c.Tool, string(c.Arguments))
		}
		equal(t, "a late call", p.read(t, "next", "{}"), "Error: the episode is over")
		first := testenv.Must(p.outcome())(t)
		equal(t, "the outcome, again", testenv.Must(p.outcome())(t).Raw, first.Raw)
		traces := f.traces()
		has(t, first, "reward", "1", "end", `"finished"`, "trace", strconv.Quote(traces[0].ID))
		equal(t, "traces", len(traces), 1)
		digests[traces[0].Digest] = true
	})
	equal(t, "different digests", len(digests), 1)
}

func TestNothingIsDisclosedBeforeTheEnd(t *testing.T) {
	const seed = "987654321987"
	everywhere(t, Options{}, func(t *testing.T, _ *fixture, start func(string) player) {
		p := start(seed)
		seen := p.opening
		for _, c := range []call{
			{"crash", []byte("{}")}, {"sneak", []byte("{}")}, {"spin", []byte("{}")}, {"appraise", []byte(`{"item":0}`)},
			{"fork", []byte("{}")}, {"snapshot", []byte("{}")}, {"outcome", []byte("{}")}, {"trace", []byte("{}")}, {"quit", []byte("{}")},
		} {
			reply, read, err := p.call(c)
			if seen += testenv.Must(reply, err)(t); c.Tool != "appraise" && !strings.HasPrefix(read, "Error: ") {
				t.Errorf("%s answered %s", c.Tool, read)
			}
		}
		for _, secret := range []string{seed, "optimum", `"default"`, "utility", "score", "a secret from the source", "fuel", `"move"`, "revealed", `"fault`} {
			if strings.Contains(seen, secret) {
				t.Errorf("the client saw %s in %s", secret, seen)
			}
		}
		has(t, testenv.Must(p.outcome())(t), "end", `"quit"`, "calls", "9", "faults", "3")
	})
}

func TestArgumentsAreTakenAsModelsSendThem(t *testing.T) {
	everywhere(t, Options{}, func(t *testing.T, _ *fixture, start func(string) player) {
		want := start("1").read(t, "appraise", `{"item": 1}`)
		for _, arguments := range []string{`{"item": "1"}`, `{"item": 1.0}`, `"{\"item\": 1}"`, `"\"{\\\"item\\\": 1}\""`} {
			equal(t, arguments, start("1").read(t, "appraise", arguments), want)
		}
		p := start("1")
		for _, nothing := range []string{`""`, "null", "{}"} {
			equal(t, nothing, p.read(t, "touch", nothing), "done")
		}
		equal(t, "an ID of digits", p.read(t, "echo", `{"text": "02134"}`), "02134")
		equal(t, "awkward text", p.read(t, "echo", `{"text": "\"é\n</a>\u0000"}`), "\"é\n</a>\x00")
		for arguments, says := range map[string]string{
			`{"item": "first"}`: "argument item",
			strings.Repeat("[", 100) + strings.Repeat("]", 100): "too large",
		} {
			if read := p.read(t, "appraise", arguments); !strings.Contains(read, says) {
				t.Errorf("%q does not say %q", read, says)
			}
		}
	})
}

func TestEndlessInvalidCallsEndAtTheCap(t *testing.T) {
	var o Options
	o.Sandbox.Limits.Calls = 5
	everywhere(t, o, func(t *testing.T, _ *fixture, start func(string) player) {
		p := start("1")
		for i := range 7 {
			equal(t, "is over", strings.Contains(p.read(t, "no_such_tool", "{}"), "is over"), i >= 5)
		}
		has(t, testenv.Must(p.outcome())(t), "end", `"call_limit"`, "calls", "5")
	})
}

func TestAnOutageIsNeverAReward(t *testing.T) {
	everywhere(t, Options{}, func(t *testing.T, f *fixture, start func(string) player) {
		p := start("1")
		f.outage()
		_, _, err := p.call(call{"next", []byte("{}")})
		testenv.WantError(t, err, "no reward")
		_, err = p.outcome()
		testenv.WantError(t, err, "no reward")
		equal(t, "failures", f.metric(`orrery_episodes_ended_total{end="host_failure"}`), 1)
		equal(t, "traces", len(f.traces()), 0)
	})
}

func TestAStopRecordsOpenEpisodes(t *testing.T) {
	everywhere(t, Options{}, func(t *testing.T, f *fixture, start func(string) player) {
		p := start("1")
		p.read(t, "appraise", `{"item": 0}`)
		traces := f.traces()
		if len(traces) != 1 || traces[0].End != "cut_off" || traces[0].Cause != "shutdown" || traces[0].Reward != nil || len(traces[0].Steps) != 1 {
			t.Errorf("recorded %s", text(traces))
		}
	})
}

func TestEveryListOfToolsGivesAnObjectProperties(t *testing.T) {
	dir := t.TempDir()
	testbundle.Write(t, dir, "a", testbundle.Source(t, `package main

import "github.com/orrery/orrery/guest"

type args struct {
	Counts map[string]int `+"`json:\"counts\" doc:\"By item.\"`"+`
}

func init() {
	guest.Start(func(struct{}) string { return "Count." })
	guest.Tool("count", guest.Decision, "Count them.", func(a args) (int, error) { return len(a.Counts), nil })
}

func main() {}
`, "{}", ""))
	f := newFixture(t, Options{Bundles: dir})
	started := f.ok("POST /v1/episodes", nil)
	socket := f.dial("/ws")
	socket.send(reset(object{}))
	listed := testenv.Must(testenv.Must(f.connect("/mcp"))(t).ListTools(t.Context(), nil))(t)
	for _, parameters := range []gjson.Result{
		started.Get("tools.0.parameters"),
		f.ok("GET /v1/bundles/a", nil).Get("tools.0.parameters"),
		socket.send(step(object{"type": "list_tools"})).Get("data.observation.tools.0.input_schema"),
		gjson.Parse(text(listed.Tools[0].InputSchema)),
	} {
		has(t, parameters, "properties.counts.properties", "{}", "properties.counts.additionalProperties.type", `"integer"`)
	}
	has(t, f.ok("POST "+pathOf(started)+"/call", call{"count", []byte(`{"counts":{"a":1,"b":2}}`)}).Result, "result", "2")
}
