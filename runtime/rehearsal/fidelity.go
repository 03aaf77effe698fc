// Package rehearsal measures how well a model's rehearsed results match the real ones.
package rehearsal

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"github.com/orrery/orrery/internal/chat"
	"github.com/orrery/orrery/internal/parallel"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/internal/talk"
	"github.com/orrery/orrery/runtime/internal/tracefile"
	"github.com/orrery/orrery/runtime/trace"
)

// redraws leaves a value that is the same in 70% of draws one chance in 5,000 of passing for knowable.
const redraws = 24

// A Fidelity counts how the rehearsed results of one kind of tool compare with the real ones.
type Fidelity struct {
	// Kind is a kind of tool, "unknown" for calls of no tool, or "all".
	Kind    string `json:"kind"`
	Results int    `json:"results"`
	// Exact counts the results with every knowable field right, and as many fields as the real one.
	Exact int `json:"exact"`
	// Fields counts the fields of the real results that could have been known, and
	// Matched those that the rehearsal got right.
	Fields  int `json:"fields"`
	Matched int `json:"matched"`
	// Unknowable counts the fields that change when the hidden values are redrawn.
	Unknowable int `json:"unknowable"`
}

func (f *Fidelity) add(g Fidelity) {
	f.Results, f.Exact = f.Results+g.Results, f.Exact+g.Exact
	f.Fields, f.Matched, f.Unknowable = f.Fields+g.Fields, f.Matched+g.Matched, f.Unknowable+g.Unknowable
}

// Measure compares the results that a model wrote in a trace file: those of episodes that were
// rehearsed throughout, and those of the attempts before a family's episodes. It gives a row for each kind of tool, and last the total.
func Measure(ctx context.Context, traces, bundles string) ([]Fidelity, error) {
	library, err := episode.OpenLibrary(bundles, 4*runtime.GOMAXPROCS(0))
	if err != nil {
		return nil, err
	}
	kinds, total := map[string]*Fidelity{}, Fidelity{Kind: "all"}
	err = parallel.Ordered(ctx, 0, parallel.Number(tracefile.Distinct(traces)), func(ctx context.Context, e parallel.Numbered[*trace.Trace]) ([]Fidelity, error) {
		if e.Err != nil || e.Value.Rehearsal == nil {
			return nil, e.Err
		}
		steps, err := measure(ctx, library, e.Value)
		if err != nil {
			return nil, fmt.Errorf("%s: episode %d: %w", traces, e.Number, err)
		}
		return steps, nil
	}, func(steps []Fidelity) error {
		for _, f := range steps {
			if kinds[f.Kind] == nil {
				kinds[f.Kind] = &Fidelity{Kind: f.Kind}
			}
			kinds[f.Kind].add(f)
			total.add(f)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if total.Results == 0 {
		return nil, fmt.Errorf("%s: it holds no rehearsed result; make some with a rollout in which a model rehearses, and writes the results itself", traces)
	}
	var rows []Fidelity
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		rows = append(rows, *kinds[kind])
	}
	return append(rows, total), nil
}

// measure returns the fidelity of each result that the model wrote for an episode.
func measure(ctx context.Context, library *episode.Library, t *trace.Trace) (all []Fidelity, err error) {
	env, err := library.Load(ctx, t.Bundle, episode.Options{Limits: t.Limits})
	if err != nil {
		return nil, err
	}
	start, err := env.Resume(ctx, t, 0)
	if err != nil {
		return nil, err
	}
	if t.Rehearsal.Generations != nil {
		exchanges, err := exchangesIn(t.Messages)
		if err != nil {
			return nil, err
		}
		return compare(ctx, start, exchanges, t.Steps)
	}
	for _, a := range t.Rehearsal.Attempts {
		// An attempt in the sandbox has real results. Only a family's says so, by its utility.
		if a.Utility != nil || t.Family == "" {
			continue
		}
		exchanges, err := exchangesIn(a.Messages)
		if err != nil {
			return nil, err
		}
		real := start.Fork()
		for _, e := range exchanges {
			if _, err := real.Call(ctx, e.Call.Name, []byte(e.Call.Arguments)); err != nil {
				return nil, err
			}
		}
		steps, err := compare(ctx, start, exchanges, real.Steps())
		if err != nil {
			return nil, err
		}
		all = append(all, steps...)
	}
	return all, nil
}

func exchangesIn(recorded []byte) ([]talk.Exchange, error) {
	var messages []chat.Message
	if err := json.Unmarshal(recorded, &messages); err != nil {
		return nil, fmt.Errorf("its messages: %w", err)
	}
	return talk.Exchanges(messages), nil
}

// compare sets rehearsed results beside the steps that the same calls really make from a start.
func compare(ctx context.Context, start *episode.Episode, exchanges []talk.Exchange, calls []trace.Step) ([]Fidelity, error) {
	// Words to the user are left out, since no one can know what the user will say.
	spoken := func(tool string) bool { return start.Listens() && tool == trace.SayTool }
	calls = slices.DeleteFunc(slices.Clone(calls), func(s trace.Step) bool { return spoken(s.Tool) })
	exchanges = slices.DeleteFunc(exchanges, func(e talk.Exchange) bool { return spoken(e.Call.Name) })
	knowable, err := knowableFields(ctx, start, calls)
	if err != nil {
		return nil, err
	}
	var steps []Fidelity
	tools := start.Tools()
	for i, e := range exchanges {
		if i == len(calls) || !e.Answered {
			break
		}
		real, rehearsed := fields(calls[i].Text()), fields(e.Result)
		f := Fidelity{Kind: "unknown", Results: 1, Fields: len(knowable[i]), Unknowable: len(real) - len(knowable[i])}
		if at := slices.IndexFunc(tools, func(tool episode.Tool) bool { return tool.Name == calls[i].Tool }); at >= 0 {
			f.Kind = tools[at].Kind
		}
		keepAgreeing(knowable[i], rehearsed)
		f.Matched = len(knowable[i])
		if f.Matched == f.Fields && len(rehearsed) == len(real) && rehearsed[refused] == real[refused] {
			f.Exact = 1
		}
		steps = append(steps, f)
	}
	return steps, nil
}

// knowableFields makes the calls with the hidden values redrawn, and keeps the fields
// that never change. It redraws from the start, since the rehearser never saw what
// the real episode revealed.
func knowableFields(ctx context.Context, start *episode.Episode, steps []trace.Step) ([]map[string]string, error) {
	knowable := make([]map[string]string, len(steps))
	for i, s := range steps {
		knowable[i] = fields(s.Text())
	}
	for seed := range uint64(redraws) {
		fork, err := start.Practice(seed)
		if err != nil {
			return nil, err
		}
		for i, s := range steps {
			other, err := fork.Call(ctx, s.Tool, s.Arguments)
			if err != nil {
				return nil, err
			}
			keepAgreeing(knowable[i], fields(other.Text()))
		}
	}
	return knowable, nil
}

func keepAgreeing(kept, other map[string]string) {
	maps.DeleteFunc(kept, func(key, value string) bool { return other[key] != value })
}
