package export

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/runtime/trace"
)

// A chatRow is a conversation as chat templates take it: arguments are an object, not a string.
type chatRow struct {
	Messages []message  `json:"messages"`
	Tools    []chatTool `json:"tools"`
	task
	Reward *float64 `json:"reward"`
}

type chatTool struct {
	Type     string       `json:"type"`
	Function episode.Tool `json:"function"`
}

func chatTools(tools []episode.Tool) []chatTool {
	wrapped := make([]chatTool, len(tools))
	for i, tool := range tools {
		wrapped[i] = chatTool{"function", tool}
	}
	return wrapped
}

type message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	Reasoning  string     `json:"reasoning_content,omitempty"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	Name       string     `json:"name,omitempty"`
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
}

// writeChat demonstrates with the online policy. The oracle acts on values that it
// never saw, so a model that imitated it would learn to guess.
func writeChat(ctx context.Context, r *run) error {
	player := rollout.Scripted(mechanisms.Online)
	return eachTask(ctx, r, func(ctx context.Context, t task, ep *episode.Episode) (any, error) {
		row := chatRow{Messages: []message{{Role: "user", Content: ep.Instruction()}}, Tools: chatTools(ep.Tools()), task: t}
		played, err := player.Play(ctx, ep, r.Seed)
		if err != nil {
			return nil, err
		}
		for i, step := range played.Steps {
			row.Messages = append(row.Messages, exchange(i, step)...)
		}
		row.Reward = played.Reward
		return row, nil
	}, r.line)
}

func exchange(n int, step trace.Step) []message {
	// Some templates insist on an ID of nine letters and digits.
	call := toolCall{ID: fmt.Sprintf("call%05d", n), Type: "function"}
	call.Function.Name, call.Function.Arguments = step.Tool, step.Arguments
	return []message{
		{Role: "assistant", ToolCalls: []toolCall{call}},
		{Role: "tool", Content: step.Text(), ToolCallID: call.ID, Name: step.Tool},
	}
}
