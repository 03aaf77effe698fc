package python

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/sandbox"
)

// A Script is a Python program. Its Files are in /app, and its Packages in /site.
type Script struct {
	Pack            *pack.Pack
	Files, Packages Files
	// Main is the path of one of its Files.
	Main string
	Args []string
	Date time.Time
}

// Run runs it in the sandbox, as [sandbox.Module.Run] does.
func (s Script) Run(ctx context.Context, engine sandbox.Engine, limits sandbox.Limits, stdout, stderr io.Writer) (sandbox.Result, error) {
	root := Runtime()
	Place(root, App, s.Files)
	Place(root, Site, s.Packages)
	return run(ctx, s.Pack, root, command{append([]string{"/" + App + s.Main}, s.Args...), cmp.Or(s.Date, DefaultDate).UnixMicro()}, engine, limits, stdout, stderr)
}

// Output runs it with room for a large job, and returns what it prints.
func (s Script) Output(ctx context.Context) ([]byte, error) {
	return output(s.Main, func(stdout, stderr io.Writer) (sandbox.Result, error) {
		return s.Run(ctx, "", roomy, stdout, stderr)
	})
}

var roomy = sandbox.Limits{Fuel: 400_000_000_000, Memory: 1 << 30, Output: 512 << 20}

// A command is what the runtime reads from /command.
type command struct {
	argv []string
	// date is in microseconds since 1970.
	date int64
}

func run(ctx context.Context, p *pack.Pack, root Files, c command, engine sandbox.Engine, limits sandbox.Limits, stdout, stderr io.Writer) (sandbox.Result, error) {
	m, err := sandbox.Load(p.Wasm(), engine, limits)
	if err != nil {
		return sandbox.Result{}, err
	}
	root["command"] = fmt.Appendf(nil, "%d\x00%s", c.date, strings.Join(c.argv, "\x00"))
	return m.WithFiles(pack.Mount(p.Files(), pack.NewTree(root))).Run(ctx, stdout, stderr)
}

func output(name string, run func(stdout, stderr io.Writer) (sandbox.Result, error)) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	r, err := run(&stdout, &stderr)
	if err == nil && (r.Trap != "" || r.Status != 0) {
		const mostShown = 2000
		last := stderr.Bytes()[max(0, stderr.Len()-mostShown):]
		err = fmt.Errorf("%s failed in the sandbox: %s", name, strings.TrimSpace(fmt.Sprintf("%s %s\n%s", r.Trap, r.Detail, last)))
	}
	return stdout.Bytes(), err
}
