package main

import (
	"context"
	"path/filepath"
)

// withJournal measures a server that has a journal beside one that has none. Both record traces.
func (r *run) withJournal(ctx context.Context) ([]row, error) {
	var samplers []sampler
	for _, flags := range [][]string{
		{"--traces", filepath.Join(r.dir, "journaled.jsonl"), "--journal", filepath.Join(r.dir, "journal")},
		{"--traces", filepath.Join(r.dir, "plain.jsonl")},
	} {
		s, err := startServer(ctx, append(serveCommand(r.orrery, r.bundlePath()), flags...))
		if err != nil {
			return nil, err
		}
		defer s.stop()
		samplers = append(samplers,
			load{[]*server{s}, sockets, "/ws", r.stepping(false)}.sampler(ctx),
			load{[]*server{s}, sockets / batchSize, "/v1/calls", r.batching(ctx)}.sampler(ctx))
	}
	rates, err := inTurn(3, samplers...)
	if err != nil {
		return nil, err
	}
	return []row{
		perSecond.lead("with a journal: steps over 1,000 WebSockets", rates[0], "the same with none", rates[2]),
		perSecond.lead("with a journal: steps 40 to a batch", rates[1], "the same with none", rates[3]),
	}, nil
}
