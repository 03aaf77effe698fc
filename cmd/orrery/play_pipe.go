package main

import (
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

// A pipeSeat speaks JSON Lines.
type pipeSeat struct{ cmd *cobra.Command }

// A seenStep is what an agent saw of a step before it took over.
type seenStep struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Result    json.RawMessage `json:"result,omitempty"`
	Error     string          `json:"error,omitempty"`
}

func (s pipeSeat) begin(ep *episode.Episode) error {
	var earlier []seenStep
	for _, step := range ep.Steps() {
		earlier = append(earlier, seenStep{step.Tool, step.Arguments, step.Result, step.Error})
	}
	return printJSON(s.cmd, struct {
		Instruction string         `json:"instruction"`
		Tools       []episode.Tool `json:"tools"`
		Steps       []seenStep     `json:"steps,omitempty"`
	}{ep.Instruction(), ep.Tools(), earlier})
}

func (s pipeSeat) answer(ep *episode.Episode, line string) (bool, error) {
	if line == "" {
		return true, nil
	}
	var step trace.Step
	tool, arguments, err := parseCall(line)
	if err != nil {
		step.Error = err.Error()
	} else if step, err = ep.Call(s.cmd.Context(), tool, arguments); err != nil {
		return false, failure{err}
	}
	return true, printJSON(s.cmd, struct {
		Result json.RawMessage `json:"result,omitempty"`
		Error  string          `json:"error,omitempty"`
		Done   bool            `json:"done"`
	}{step.Result, step.Error, ep.Done()})
}

func parseCall(line string) (tool string, arguments []byte, err error) {
	var call struct {
		Tool      string
		Arguments json.RawMessage
	}
	if json.Unmarshal([]byte(line), &call) != nil || call.Tool == "" {
		return "", nil, errors.New(`each line must be one JSON object, {"tool": "NAME", "arguments": {...}}`)
	}
	return call.Tool, call.Arguments, nil
}

func (s pipeSeat) finish(o trace.Outcome) error {
	return printJSON(s.cmd, struct {
		Reward  *float64        `json:"reward"`
		Score   *float64        `json:"score"`
		Utility *float64        `json:"utility"`
		End     trace.End       `json:"end"`
		Faults  int             `json:"faults"`
		State   json.RawMessage `json:"state,omitempty"`
		Digest  string          `json:"digest"`
	}{o.Reward, o.Score, o.Utility, o.End, o.Faults, o.State, o.Digest})
}
