package agent_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/orrery/orrery/internal/chat"
	"github.com/orrery/orrery/internal/chat/chattest"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/agent"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/runtime/trace"
)

func TestCallsAreMadeInOrderAndEachIsAnswered(t *testing.T) {
	record, requests := once(t, agent.Options{},
		chattest.Call("take", `{"item": `), chattest.Call("crash", ""), chattest.Call("take", `"{\"item\":\"1\"}"`),
		chattest.Response{Calls: append(take(2).Calls, next.Calls[0], take(0).Calls[0])})
	if *record.Reward != 0.1 || record.End != trace.Finished || record.Stop != "" || record.Tokens != (trace.Tokens{Input: 400, Output: 40}) {
		t.Errorf("got %+v, stop %q, tokens %v", record.Outcome, record.Stop, record.Tokens)
	}
	var results []string
	for _, m := range messagesOf(t, record.Messages) {
		if m.Role == "tool" {
			results = append(results, strings.SplitAfter(m.Content, "arguments")[0])
		}
	}
	want := "Error: the arguments|Error: the tool failed; nothing was changed|230|430|next|Error: the episode is over"
	if got := strings.Join(results, "|"); got != want {
		t.Errorf("the model was told %s", got)
	}
	if sent := requests[1].Messages[1].ToolCalls[0].Function.Arguments; sent != "{}" {
		t.Errorf("broken arguments went back to the server as %s", sent)
	}
}

func TestWhyAModelStops(t *testing.T) {
	for _, c := range []struct {
		stop    string
		options agent.Options
		last    []chattest.Response
	}{
		{"no_call", agent.Options{}, []chattest.Response{say("That will do (I think).")}},
		{"cut_off", agent.Options{}, []chattest.Response{{Text: "Let me", Finish: "length"}}},
		{"call_as_text", agent.Options{}, []chattest.Response{say(`<tool_call>next</tool_call>`)}},
		{"call_as_text", agent.Options{}, []chattest.Response{say(`{"name": "next", "arguments": {}}`)}},
		{"turn_limit", agent.Options{Turns: 1}, nil},
		{"token_limit", agent.Options{Tokens: 10}, nil},
		{"context", agent.Options{}, []chattest.Response{chattest.TooLong()}},
	} {
		warned := false
		c.options.Warn = func(string) { warned = true }
		record, _ := once(t, c.options, append([]chattest.Response{take(1, 2)}, c.last...)...)
		if record.Stop != c.stop || record.End != trace.Quit || *record.Reward != 0.1 || warned != (c.stop == "call_as_text") {
			t.Errorf("want %s: stop %q, end %s, reward %v, warned %t", c.stop, record.Stop, record.End, *record.Reward, warned)
		}
	}
}

func TestOldTurnsMakeRoom(t *testing.T) {
	look := chattest.Call("touched", "")
	record, requests := once(t, agent.Options{}, take(0), look, look, take(2), chattest.TooLong(), next)
	if before, after := requests[4].Messages, requests[5].Messages; len(before) != 9 || len(after) != 5 || !holds(requests[5], "left out") || after[4].Content != "430" {
		t.Errorf("sent %d messages, then %+v", len(before), after)
	}
	if *record.Reward != 1 || len(messagesOf(t, record.Messages)) != 11 {
		t.Errorf("reward %v, with %d messages kept", *record.Reward, len(messagesOf(t, record.Messages)))
	}

	long := chattest.Call("echo", `{"text":"`+strings.Repeat("x", 3000)+`"}`)
	_, requests = once(t, agent.Options{Context: 6000}, long, long, long, long, long, long, next)
	for i, r := range requests {
		if len(r.Messages) > 5 || len(r.Messages) < min(1+2*i, 3) {
			t.Errorf("request %d holds %d messages, though two turns fit and three do not", i, len(r.Messages))
		}
	}
}

func TestAnOutageGivesNoRewardAndTheRunGoesOn(t *testing.T) {
	down := chattest.Fail(503, "down")
	server := chattest.Script(t, take(0, 2), next, take(1), down, down, down, take(1, 2), next)
	o := plan(t, server, profits, agent.Options{})
	o.Repeat = 2
	if s, err := rollout.Run(t.Context(), o); !errors.Is(err, chat.ErrOutage) || s.Episodes != 1 {
		t.Fatalf("%+v, error %v", s, err)
	}
	if traces := run(t, o); len(traces) != 2 || *traces[0].Reward != 1 || *traces[1].Reward != 0.1 || traces[0].Group != traces[1].Group {
		t.Errorf("got %d traces", len(traces))
	}

	_, err := rollout.Run(t.Context(), plan(t, chattest.Script(t, chattest.TooLong()), profits, agent.Options{}))
	if !errors.Is(err, chat.ErrTooLong) {
		t.Errorf("an instruction that does not fit gave %v", err)
	}
}

func TestEpisodesArePlayedAtOnce(t *testing.T) {
	var all sync.WaitGroup
	all.Add(6)
	o := plan(t, chattest.Serve(t, func(chattest.Request) chattest.Response {
		all.Done()
		all.Wait()
		return say("done")
	}), profits, agent.Options{Concurrency: 6})
	if o.Repeat = 6; len(run(t, o)) != 6 {
		t.Error("episodes are missing")
	}
}

func TestNotesAreCarriedAndSurviveAnOutage(t *testing.T) {
	down := chattest.Fail(503, "down")
	server := chattest.Script(t, say("done"), say("first notes"), down, down, down, say("done"), say("second notes"), say("done"), say(""))
	o := plan(t, server, profits, agent.Options{Memory: true, Concurrency: 8})
	o.Tasks = 3
	if _, err := rollout.Run(t.Context(), o); !errors.Is(err, chat.ErrOutage) {
		t.Fatal(err)
	}
	// A new player has only the file to remember from.
	o.Player = testenv.Must(agent.New(agent.Options{Model: server.Settings(), Memory: true}))(t)
	traces, requests := run(t, o), server.Requests()
	if holds(requests[0], "notes") || !holds(requests[1], "Your reward was 0.00") || !holds(requests[5], "> first notes") {
		t.Error("the second episode was not given the notes of the first")
	}
	if !holds(requests[7], "second notes") || holds(requests[7], "first notes") || traces[2].Notes != "second notes" {
		t.Errorf("the third episode ended with the notes %q", traces[2].Notes)
	}
	o.Repeat = 2
	_, err := rollout.Run(t.Context(), o)
	testenv.WantError(t, err, "cannot repeat a task")
}
