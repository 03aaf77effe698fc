package serve

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/episode"
)

func TestAnMCPSessionIsOneEpisode(t *testing.T) {
	f := newFixture(t, Options{MaxEpisodes: 2})
	winner, quitter := testenv.Must(f.connect("/envs/knapsack/mcp?seed=7"))(t), testenv.Must(f.connect("/mcp"))(t)
	_, err := f.connect("/mcp")
	testenv.WantError(t, err, "limit of 2")
	equal(t, "the instruction", winner.InitializeResult().Instructions, "Take the best items.")
	has(t, gjson.Parse(text(testenv.Must(winner.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "task"}))(t))), "messages.0.content.text", `"Take the best items."`)

	var last *mcp.CallToolResult
	for _, c := range oracle(t, 7) {
		last = testenv.Must(winner.CallTool(t.Context(), &mcp.CallToolParams{Name: c.Tool, Arguments: c.Arguments}))(t)
		testenv.Must(quitter.CallTool(t.Context(), &mcp.CallToolParams{Name: "touch", Meta: mcp.Meta{"orrery/request_id": "once"}}))(t)
	}
	has(t, gjson.Parse(text(last.Meta["orrery/outcome"])), "reward", "1", "trace", `"`+winner.InitializeResult().Meta["orrery/trace"].(string)+`"`)
	if err := quitter.Close(); err != nil {
		t.Fatal(err)
	}
	f.await("orrery_episodes_open", 0)
	equal(t, "started", f.metric("orrery_episodes_started_total"), 2)
	equal(t, "the quitter's steps", len(f.traces()[1].Steps), 1)
}

func TestStdioRunsATurnsCallsInOrder(t *testing.T) {
	const turns = 150
	input := text(rpc("initialize", object{"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": object{"name": "test"}})) + "\n"
	input += `{"jsonrpc": "2.0", "method": "notifications/initialized"}` + "\r\n"
	var calls []call
	for range turns {
		calls = append(calls, call{Tool: "touch"}, call{Tool: "touched"})
	}
	for i, c := range append(calls, oracle(t, 7)...) {
		request := rpc("tools/call", object{"name": c.Tool, "arguments": c.Arguments})
		request["id"] = i + 2
		input += text(request) + "\n"
	}
	dir := bundles(t)
	var out bytes.Buffer
	o := Options{Bundles: filepath.Join(dir, "knapsack.orrery")}
	outcome := testenv.Must(MCP(t.Context(), o, episode.Setup{Seed: new(uint64(7))}, strings.NewReader(input), &out))(t)
	equal(t, "the reward", *outcome.Reward, 1)
	lines := strings.Split(out.String(), "\n")
	for turn := 1; turn <= turns; turn++ {
		equal(t, "touched", int(gjson.Get(lines[2*turn], "result.content.0.text").Int()), turn)
	}

	_, err := MCP(t.Context(), Options{Bundles: dir}, episode.Setup{}, strings.NewReader(""), &out)
	testenv.WantError(t, err, "holds 2 bundles")
}

func TestAToolGivesTheTaskAndIsNoStep(t *testing.T) {
	f := newFixture(t, Options{})
	attached := func() string { return "/mcp?episode=" + f.ok("POST /v1/episodes", nil).Get("episode").Str }
	for address, offered := range map[string]bool{"/mcp": true, attached() + "&read_task=true": true, attached(): false} {
		client := testenv.Must(f.connect(address))(t)
		tools := testenv.Must(client.ListTools(t.Context(), nil))(t).Tools
		equal(t, address+" lists it", tools[len(tools)-1].Name == "orrery_read_task", offered)
		result := testenv.Must(client.CallTool(t.Context(), &mcp.CallToolParams{Name: "orrery_read_task"}))(t)
		equal(t, address+" answers it", result.Content[0].(*mcp.TextContent).Text == "Take the best items.", offered)
	}
	equal(t, "steps", f.metric("orrery_call_seconds_count"), 1)
}
