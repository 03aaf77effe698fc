package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

const (
	stateLimit = 8 << 20
	// lineLimit is far past the limit on arguments, which has its own message.
	lineLimit = 4 << 20
)

type playFlags struct {
	options    episode.Options
	setup      episode.Setup
	seed       uint64
	state, out string
	force      bool
}

func playCommand() *cobra.Command {
	var f playFlags
	cmd := &cobra.Command{
		Use:   "play BUNDLE",
		Short: "Play an episode by hand in a terminal, or over pipes",
		Long: "In a terminal, type a tool's name and then its arguments, as K=V pairs or JSON.\n\n" +
			"Over pipes, play prints {instruction, tools}, answers each line {tool, arguments} with one line\n" +
			"{result | error, done}, and at the end of input prints {reward, score, utility, end, digest}.",
		Args: takes(1, 1),
	}
	cmd.Flags().Uint64Var(&f.seed, "seed", 0, "play a fresh task instead of the pinned one")
	cmd.Flags().StringVar(&f.state, "state", "", "a JSON `FILE` for a plain tool bundle to start from")
	cmd.Flags().StringVar(&f.out, "out", "", "write the trace to this `FILE`")
	viewFlag(cmd, &f.setup.View)
	forceFlag(cmd, &f.force)
	episodeFlags(cmd, &f.options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// Refuse now, not after the play that would be lost.
		if info, err := os.Stat(f.out); err == nil && info.Size() > 0 && !f.force {
			return fmt.Errorf("%s: %w", f.out, files.ErrExists)
		}
		ep, err := f.start(cmd, args[0])
		if err != nil {
			return err
		}
		var s seat = pipeSeat{cmd}
		if isTerminal(cmd.InOrStdin()) && isTerminal(cmd.OutOrStdout()) {
			s = terminalSeat{cmd}
		}
		stopped := converse(cmd, ep, s)
		// An interrupted play is kept too, as quitting.
		t, err := ep.Trace(context.WithoutCancel(cmd.Context()))
		if err != nil {
			return failure{err}
		}
		t.Policy = "play"
		return errors.Join(stopped, s.finish(t.Outcome), f.save(t))
	}
	return cmd
}

func (f *playFlags) start(cmd *cobra.Command, path string) (*episode.Episode, error) {
	env, err := episode.Open(cmd.Context(), path, f.options)
	if err != nil {
		return nil, err
	}
	if cmd.Flags().Changed("seed") {
		f.setup.Seed = &f.seed
	}
	if f.state != "" {
		text, err := files.ReadText(f.state, stateLimit)
		if err != nil {
			return nil, err
		}
		f.setup.State, path = []byte(text), path+" with "+f.state
	}
	ep, err := env.Start(cmd.Context(), f.setup)
	if err != nil {
		return nil, files.Named(path, err)
	}
	return ep, nil
}

func (f *playFlags) save(t *trace.Trace) error {
	if f.out == "" {
		return nil
	}
	line, err := jsontext.Line(t)
	if err != nil {
		return err
	}
	return files.Write(f.out, line, f.force)
}

// A seat is how a player is spoken to.
type seat interface {
	begin(*episode.Episode) error
	// answer handles one line, and reports whether to read another.
	answer(ep *episode.Episode, line string) (more bool, err error)
	finish(trace.Outcome) error
}

func converse(cmd *cobra.Command, ep *episode.Episode, s seat) error {
	if err := s.begin(ep); err != nil {
		return err
	}
	// Reading cannot be cancelled, so it goes on beside the wait for an interrupt.
	lines, done := make(chan string), make(chan struct{})
	defer close(done)
	scanner := bufio.NewScanner(files.Text(cmd.InOrStdin()))
	scanner.Buffer(nil, lineLimit)
	go func() {
		defer close(lines)
		for scanner.Scan() {
			select {
			case lines <- scanner.Text():
			case <-done:
				return
			}
		}
	}()
	for {
		select {
		case <-cmd.Context().Done():
			return cmd.Context().Err()
		case line, ok := <-lines:
			if !ok && errors.Is(scanner.Err(), bufio.ErrTooLong) {
				return fmt.Errorf("a line of input is longer than the limit of %d MiB", lineLimit>>20)
			}
			if !ok {
				return scanner.Err()
			}
			if more, err := s.answer(ep, strings.TrimSpace(line)); !more || err != nil {
				return err
			}
		}
	}
}

// A pipeSeat speaks JSON Lines.
type pipeSeat struct{ cmd *cobra.Command }

func (s pipeSeat) begin(ep *episode.Episode) error {
	return printJSON(s.cmd, struct {
		Instruction string         `json:"instruction"`
		Tools       []episode.Tool `json:"tools"`
	}{ep.Instruction(), ep.Tools()})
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
