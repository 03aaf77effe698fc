package mcpserver

import (
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/serve/internal/store"
)

// taskTool gives the instruction to a model whose host shows it nothing but tools.
// A call of it is no step, so an episode's trace is the same however its task was read.
var taskTool = &mcp.Tool{
	Name:        "orrery_read_task",
	Description: "Gives the task that the other tools are for. Call it first, unless you have been told the task. It costs nothing.",
	InputSchema: json.RawMessage(`{"type":"object","properties":{}}`),
	Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
}

// shadowed reports whether the episode has a tool of that name, which then keeps it.
func shadowed(d store.Description) bool {
	return slices.ContainsFunc(d.Tools, func(t episode.Tool) bool { return t.Name == taskTool.Name })
}

// readTask answers a call of taskTool, or returns nothing if the call is the episode's.
func readTask(e *store.Episode) (*mcp.CallToolResult, error) {
	if _, _, err := e.Status(); err != nil {
		return nil, err
	}
	d, err := e.Opening()
	if err != nil || shadowed(d) {
		return nil, err
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: d.Instruction}}}, nil
}
