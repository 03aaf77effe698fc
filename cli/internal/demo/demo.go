// Package demo is the tour of `orrery demo`. It stands apart from the other commands
// so that `make demo` need not compile their dependencies.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/sandbox"
	"github.com/orrery/orrery/setter"
)

// ErrRejected means that admission turned one of the demo's guests down.
var ErrRejected = errors.New("not all bundles were admitted")

// Run gives the tour. It keeps its files in dir, unless that is "".
func Run(ctx context.Context, out io.Writer, dir string) (err error) {
	next := "To keep the files, run `orrery demo --out DIR`. Then try `orrery play DIR/routing-0001.orrery`."
	if dir != "" {
		next = fmt.Sprintf("Now play one yourself: orrery play %s", filepath.Join(dir, "routing-0001.orrery"))
	} else if dir, err = os.MkdirTemp("", "orrery-demo-"); err != nil {
		return err
	} else {
		defer os.RemoveAll(dir)
	}
	for _, stage := range []func(context.Context, io.Writer, string) error{generate, play, score, replay} {
		if err := stage(ctx, out, dir); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintf(out, "\n%s\n", next)
	return err
}

func generate(ctx context.Context, out io.Writer, dir string) error {
	fmt.Fprintf(out, "1. Generate: solve a task, write its tools in Go, compile them to Wasm, and admit them.\n\n")
	s, err := setter.Generate(ctx, setter.GenerateOptions{Out: dir, Count: 3, Families: []string{"routing", "inventory", "knapsack"}})
	if err != nil {
		return err
	}
	if s.Admitted < s.Asked {
		return fmt.Errorf("%w: only %d of %d", ErrRejected, s.Admitted, s.Asked)
	}
	library, err := episode.OpenLibrary(dir, 1)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, f := range library.Files() {
		env, err := library.Load(ctx, f.ID, episode.Options{})
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "\t%s\t%d tools\t%s\n", filepath.Base(f.Path), len(env.Tools(mechanisms.Hidden)), env.Manifest().Title)
	}
	return table.Flush()
}

func play(ctx context.Context, out io.Writer, dir string) error {
	env, err := episode.Open(ctx, filepath.Join(dir, "routing-0001.orrery"), episode.Options{})
	if err != nil {
		return err
	}
	ep, err := env.Start(ctx, episode.Setup{})
	if err != nil {
		return err
	}
	t, err := rollout.Scripted(mechanisms.Online).Play(ctx, ep, 0)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "\n2. Play: a scripted agent works through the tools, in the sandbox.\n\n  %s\n\n", excerpt(ep.Instruction(), 300))
	shown := 0
	for i, s := range t.Steps {
		if shown < 4 && (i == 0 || s.Move != nil) {
			fmt.Fprintf(out, "  > %s %s\n    %s\n", s.Tool, s.Arguments, excerpt(s.Text(), 110))
			shown++
		}
	}
	fmt.Fprintf(out, "  … %d calls in all. It spent %.10g, against the default's %.10g and the optimum's %.10g: reward %.3f.\n",
		len(t.Steps), *t.Utility, *t.Default, *t.Optimum, *t.Reward)
	return nil
}

func score(ctx context.Context, out io.Writer, dir string) error {
	fmt.Fprintf(out, "\n3. Score: each policy plays five fresh tasks of each bundle.\n\n")
	for _, policy := range mechanisms.Policies() {
		s, err := rollout.Run(ctx, rollout.Options{Bundles: dir, Out: filepath.Join(dir, string(policy)+".jsonl"), Player: rollout.Scripted(policy), Tasks: 5})
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "  %-8s mean reward %.3f\n", policy, s.MeanReward)
	}
	return nil
}

func replay(ctx context.Context, out io.Writer, dir string) error {
	s, err := rollout.Replay(ctx, rollout.ReplayOptions{Traces: filepath.Join(dir, "online.jsonl"), Bundles: dir, Engines: sandbox.Engines()})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "\n4. Replay: all %d steps of the online policy give the same results, fuel and state on each of the engines %v.\n", s.Steps, sandbox.Engines())
	return nil
}

func excerpt(text string, length int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) <= length {
		return string(runes)
	}
	return strings.TrimSpace(string(runes[:length])) + " …"
}
