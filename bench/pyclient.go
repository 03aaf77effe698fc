package main

import (
	"context"
	"path/filepath"
)

// fromPython measures each Python client on its own server.
func (r *run) fromPython(ctx context.Context) (rows []row, err error) {
	// Each release compiles the guest with its own compiler.
	released, old := filepath.Join(r.release, "bin/orrery"), filepath.Join(r.dir, "released.orrery")
	if err := command(ctx, released, "build", "bench/testdata/shipments.go", "--family", "knapsack", "--out", old).Run(); err != nil {
		return nil, err
	}
	var clients []*measurer
	for _, side := range []struct {
		kind, tree string
		server     []string
	}{
		{"orrery", ".", serveCommand(r.orrery, r.bundlePath())},
		{"orrery", r.release, serveCommand(released, old)},
		{"openenv", ".", r.openEnvCommand()},
	} {
		s, err := startServer(ctx, side.server)
		if err != nil {
			return nil, err
		}
		defer s.stop()
		cmd := command(ctx, r.python, "bench/peers/clients.py", r.playsPath(), side.kind, s.URL)
		cmd.Env = append(cmd.Env, "PYTHONPATH="+filepath.Join(side.tree, "python/src"))
		client, err := startMeasurer(cmd)
		if err != nil {
			return nil, err
		}
		defer client.stop()
		clients = append(clients, client)
	}
	for _, m := range []struct {
		name, question string
		unit
		rounds int
	}{
		{"a call from Python", "call", seconds, 7}, {"a call from Python, under asyncio", "async-call", seconds, 7},
		{"calls of 256 Python threads", "threads", perSecond, r.rounds}, {"calls of 256 asyncio tasks", "tasks", perSecond, r.rounds},
	} {
		x, err := inTurn(m.rounds, clients[0].sampler(m.question), clients[1].sampler(m.question), clients[2].sampler(m.question))
		if err != nil {
			return nil, err
		}
		rows = append(rows, m.lead(m.name, x[0], releaseName, x[1]), m.lead(m.name, x[0], "OpenEnv's client and server", x[2]))
	}
	return rows, nil
}
