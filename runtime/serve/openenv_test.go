package serve

import (
	"io"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/testenv"
)

func TestASocketTakesPingsAndMessagesInParts(t *testing.T) {
	s := newFixture(t, Options{}).dial("/ws")
	replies := make(chan []byte)
	go func() {
		_, reply, _ := s.conn.Read(t.Context()) // it takes the pongs too
		replies <- reply
	}()
	ping := func() {
		if err := s.conn.Ping(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	ping()
	parts := testenv.Must(s.conn.Writer(t.Context(), websocket.MessageText))(t)
	for _, part := range []string{`{"type":`, strings.Repeat(" ", 70_000), `"state"}`} {
		testenv.Must(io.WriteString(parts, part))(t)
		ping()
	}
	if err := parts.Close(); err != nil {
		t.Fatal(err)
	}
	has(t, gjson.ParseBytes(<-replies), "data.step_count", "0")
	if err := s.conn.Close(websocket.StatusNormalClosure, ""); err != nil {
		t.Errorf("the close was not answered: %v", err)
	}
}

func TestASocketIsPaidOnce(t *testing.T) {
	f := newFixture(t, Options{})
	s := f.dial("/ws")
	calls := oracle(t, 7)
	has(t, s.send(reset(object{"seed": 7, "episode_id": "mine"})), "data.observation", `{"instruction":"Take the best items."}`)
	for _, c := range calls[:len(calls)-1] {
		has(t, s.send(step(c.action())), "data.reward", "0", "data.done", "false", "data.observation.error", "null")
	}
	last := step(calls[len(calls)-1].action())
	last["request_id"] = "last"
	paid := s.send(last)
	has(t, paid, "data.reward", "1", "data.done", "true")
	equal(t, "a retry", s.send(last).Raw, paid.Raw)
	for _, late := range []object{calls[0].action(), {"type": "quit"}, {"type": "list_tools"}} {
		has(t, s.send(step(late)), "data.reward", "0", "data.done", "true")
	}
	has(t, s.send(object{"type": "state"}), "data.episode_id", `"mine"`, "data.step_count", text(len(calls)+3), "data.outcome.reward", "1")
}

func TestASocketAnswersEveryMessage(t *testing.T) {
	f := newFixture(t, Options{})
	s := f.dial("/envs/plain/stockroom/ws")
	has(t, s.send(step(object{"type": "list_tools"})), "data.observation.tools.#.name", `["list_stock","ship"]`)
	for message, code := range map[string]string{
		`{`:                "INVALID_JSON",
		`{"type": "fork"}`: "UNKNOWN_TYPE",
		`{"type": "step"}`: "VALIDATION_ERROR",
		`{"type": "reset", "data": {"seed": "x"}}`:        "VALIDATION_ERROR",
		`{"type": "step", "data": {"tool_name": "ship"}}`: "SESSION_ERROR",
	} {
		has(t, s.send(message), "type", `"error"`, "data.code", `"`+code+`"`)
	}
	s.send(reset(nil))
	// A model's nonsense is answered, and counts.
	has(t, s.send(step(object{"type": "function", "name": "ship"})), "data.observation.result.is_error", "true", "data.observation.error", "null")
	nan := s.send(`{"type": "step", "data": {"tool_name": "ship", "arguments": {"item": "a \"NaN", "quantity": -Infinity}}}`)
	has(t, nan, "data.observation.result.is_error", "true")
	has(t, s.send(object{"type": "mcp", "data": rpc("tools/call", object{"name": "list_stock"})}), "type", `"mcp"`, "data.result.data.bolts", "40")
	has(t, s.send(step(object{"type": "quit"})), "data.reward", "null", "data.metadata.calls", "3", "data.metadata.state.stock.bolts", "40")
	_, err := s.try(object{"type": "close"})
	equal(t, "the closing status", websocket.CloseStatus(err), websocket.StatusNormalClosure)
}

func TestAResetFreesTheOldEpisode(t *testing.T) {
	f := newFixture(t, Options{MaxEpisodes: 1})
	s := f.dial("/ws")
	again := object{"type": "reset", "request_id": "again"}
	for _, message := range []object{reset(nil), reset(nil), again, again} {
		has(t, s.send(message), "type", `"observation"`)
	}
	has(t, f.dial("/ws").send(reset(nil)), "data.code", `"CAPACITY_REACHED"`)
	has(t, s.send(reset(object{"bundle": "absent"})), "type", `"error"`)
	has(t, s.send(step(call{Tool: "next"}.action())), "data.code", `"SESSION_ERROR"`)
	s.send(reset(nil))
	_ = s.conn.CloseNow()
	f.await("orrery_episodes_open", 0)
	equal(t, "traces", len(f.traces()), 4)
}

func TestSessionsOverHTTP(t *testing.T) {
	f := newFixture(t, Options{MaxEpisodes: 1})
	has(t, f.ok("POST /mcp", "{}"), "jsonrpc", `"2.0"`, "error.code", "-32600")
	has(t, f.ok("POST /mcp", rpc("tools/list", nil)), "result.tools.0.inputSchema.type", `"object"`)
	has(t, f.ok("POST /mcp", rpc("tools/call", object{"name": "next"})), "error.data.code", `"invalid"`)
	f.fails("400 invalid", "POST /step", object{"action": call{Tool: "next"}.action()})
	f.fails("404 not_found", "GET /envs/absent/schema", nil)
	has(t, f.ok("GET /envs/plain/stockroom/metadata", nil), "name", `"plain/stockroom"`)

	// A client of JSON-RPC need not reset.
	id := f.ok("POST /envs/plain/stockroom/mcp", rpc("openenv/session/create", nil)).Get("result.session_id").Str
	list := rpc("tools/call", object{"session_id": id, "name": "list_stock"})
	has(t, f.ok("POST /mcp", list), "result.data.bolts", "40")
	has(t, f.ok("POST /mcp", rpc("openenv/session/create", nil)), "error.data.code", `"capacity"`)
	has(t, f.ok("POST /mcp", rpc("openenv/session/close", object{"session_id": id})), "result.closed", "true")
	has(t, f.ok("POST /mcp", list), "error.data.code", `"not_found"`)

	// A client of POST /reset has no way to close, so a paid session makes room.
	for _, requestID := range []string{"one", "two"} {
		first := f.ok("POST /reset", object{"request_id": requestID})
		equal(t, "a retry", f.ok("POST /reset", object{"request_id": requestID}).Raw, first.Raw)
		f.fails("409 conflict", "POST /reset", object{"request_id": requestID, "seed": 1})
		f.ok("POST /step", object{"session_id": first.Get("metadata.session_id").Str, "action": object{"type": "quit"}})
	}
	equal(t, "traces", len(f.traces()), 3)
}
