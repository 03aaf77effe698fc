// Worker times calls and starts in a process of its own. It uses only the API of release
// 92f8b7e, so the same file builds there, and measures that release too.
//
// It reads the name of a measure on each line, and answers with its mean in seconds.
package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/orrery/orrery/internal/collector"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/facility"
	"github.com/orrery/orrery/mechanisms/inventory"
	"github.com/orrery/orrery/mechanisms/knapsack"
	"github.com/orrery/orrery/mechanisms/lp"
	"github.com/orrery/orrery/mechanisms/negotiation"
	"github.com/orrery/orrery/mechanisms/qp"
	"github.com/orrery/orrery/mechanisms/routing"
	"github.com/orrery/orrery/mechanisms/scheduling"
	"github.com/orrery/orrery/mechanisms/search"
	"github.com/orrery/orrery/mechanisms/stopping"
	"github.com/orrery/orrery/mechanisms/tardiness"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/setter"
)

// families are at version 1, which draws the same tasks in every release.
var families = []*mechanisms.Family{
	facility.Family, inventory.Family, knapsack.Family, lp.Family, negotiation.Family, qp.Family,
	routing.Family, scheduling.Family, search.Family, stopping.Family, tardiness.Family,
}

// tasks is how many an environment remembers.
const tasks = 8

// A guest is an environment, and the online policy's calls on each of its tasks.
type guest struct {
	env   *episode.Environment
	plays [tasks][]trace.Step
}

func main() {
	collector.Pace()
	if err := answer(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "worker:", err)
		os.Exit(1)
	}
}

func answer(ctx context.Context) error {
	shipments, err := build(ctx, "bench/testdata/shipments.go", knapsack.Family)
	if err != nil {
		return err
	}
	written := make([]*guest, len(families))
	for i, f := range families {
		if written[i], err = build(ctx, "setter/testdata/model-written/"+f.Name+".go", f); err != nil {
			return err
		}
	}
	runtime.GOMAXPROCS(1)
	measures := map[string]func() (float64, error){
		"call":         func() (float64, error) { return calls(ctx, shipments) },
		"written-call": func() (float64, error) { return calls(ctx, written...) },
		"fresh-start":  func() (float64, error) { return shipments.freshStarts(ctx) },
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		measure, ok := measures[lines.Text()]
		if !ok {
			return fmt.Errorf("there is no measure %q", lines.Text())
		}
		seconds, err := measure()
		if err != nil {
			return err
		}
		fmt.Println(seconds)
	}
	return nil
}

func build(ctx context.Context, path string, family *mechanisms.Family) (*guest, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	pinned, err := family.Task(0, nil, nil)
	if err != nil {
		return nil, err
	}
	file, err := setter.Build(ctx, setter.BuildOptions{Source: source, Filename: path, Task: pinned})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	b, err := bundle.Decode(file)
	if err != nil {
		return nil, err
	}
	g := new(guest)
	if g.env, err = episode.Load(ctx, b, episode.Options{}); err != nil {
		return nil, err
	}
	for seed := range uint64(tasks) {
		ep, err := g.env.Start(ctx, episode.Setup{Seed: &seed})
		if err != nil {
			return nil, err
		}
		t, err := rollout.Scripted(mechanisms.Online).Play(ctx, ep, seed)
		if err != nil {
			return nil, err
		}
		g.plays[seed] = t.Steps
	}
	return g, nil
}

// calls makes all the guests' calls again and again, for a quarter of a second, and checks their results.
func calls(ctx context.Context, guests ...*guest) (float64, error) {
	var made int
	var spent time.Duration
	for spent < time.Second/4 {
		for _, g := range guests {
			for seed, steps := range g.plays {
				ep, err := g.env.Start(ctx, episode.Setup{Seed: new(uint64(seed))})
				if err != nil {
					return 0, err
				}
				began := time.Now()
				for i := range steps {
					want := &steps[i]
					if got, err := ep.Call(ctx, want.Tool, want.Arguments); err != nil || string(got.Result) != string(want.Result) {
						return 0, fmt.Errorf("%s gave %s, not %s: %w", want.Tool, got.Result, want.Result, err)
					}
				}
				made, spent = made+len(steps), spent+time.Since(began)
			}
		}
	}
	return spent.Seconds() / float64(made), nil
}

// freshStarts draws, solves and starts tasks that the environment does not remember.
func (g *guest) freshStarts(ctx context.Context) (float64, error) {
	const n = 500
	began := time.Now()
	for seed := range uint64(n) {
		if _, err := g.env.Start(ctx, episode.Setup{Seed: new(tasks + seed)}); err != nil {
			return 0, err
		}
	}
	return time.Since(began).Seconds() / n, nil
}
