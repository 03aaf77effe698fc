// Bench measures Orrery beside its peers, or at one and ten times a size.
// docs/performance.md gives the method. It reads /proc, so it needs Linux.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"

	"github.com/orrery/orrery/internal/collector"
)

// A run is the workload, the programs that play it, and a folder for their files.
type run struct {
	*workload
	orrery, worker, python string
	release, suite, bfcl   string
	dir                    string
	only                   *regexp.Regexp
	// rounds is for the parts that take minutes.
	rounds int
}

func main() {
	collector.Pace()
	var r run
	flag.StringVar(&r.orrery, "orrery", "bin/orrery", "the program")
	flag.StringVar(&r.worker, "worker", ".tools/bench-worker", "the program built from bench/worker")
	flag.StringVar(&r.release, "release", ".tools/release", "the tree of "+releaseName+", with orrery and worker in bin")
	flag.IntVar(&r.rounds, "rounds", 3, "rounds of the parts that take minutes")
	flag.StringVar(&r.python, "python", ".tools/bench/bin/python", "a Python that has the peers")
	flag.StringVar(&r.suite, "suite", "", "the folder of the paper suite, for growth")
	flag.StringVar(&r.bfcl, "bfcl", ".tools/bfcl", "the folder that has BFCL installed in site and imported in envs, for python")
	flag.Func("only", "run only the parts whose names match this `pattern`", func(pattern string) (err error) {
		r.only, err = regexp.Compile(pattern)
		return err
	})
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	var err error
	switch flag.Arg(0) {
	case "peers":
		err = r.do(ctx, []part{
			{"client", r.fromPython}, {"release", r.besideRelease}, {"process", r.inProcess}, {"sockets", r.overSockets},
			{"journal", r.withJournal}, {"source", r.fromSource}, {"cores", r.twoCores}, {"demo", r.firstBuild},
		}, leadHeadings)
	case "growth":
		err = r.do(ctx, []part{
			{"episodes", r.manyEpisodes}, {"bundles", r.manyBundles}, {"length", r.longEpisodes}, {"traces", r.longTraces}, {"million", r.aMillion},
		}, growthHeadings)
	case "desk":
		err = r.do(ctx, []part{{"desk", r.onDesk}}, deskHeadings)
	case "python":
		err = r.do(ctx, []part{{"calls", r.besideNative}, {"bundles", r.manyPythonBundles}}, pythonHeadings)
	case "echo":
		err = serveEcho()
	default:
		err = errors.New("the argument must be peers, growth, desk or python")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// A part measures some rows of a table.
type part struct {
	name    string
	measure func(context.Context) ([]row, error)
}

func (r *run) do(ctx context.Context, parts []part, headings row) (err error) {
	if r.rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	if r.dir, err = os.MkdirTemp("", "orrery-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.dir)
	if r.workload, err = newWorkload(ctx); err != nil {
		return err
	}
	plays, err := json.Marshal(r.plays)
	if err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(r.playsPath(), plays, 0o644), os.WriteFile(r.bundlePath(), r.file, 0o644)); err != nil {
		return err
	}
	headings.printHeadings()
	for _, p := range parts {
		if r.only != nil && !r.only.MatchString(p.name) {
			continue
		}
		rows, err := p.measure(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		for _, row := range rows {
			row.print()
		}
	}
	return nil
}

func (r *run) playsPath() string  { return filepath.Join(r.dir, "plays.json") }
func (r *run) bundlePath() string { return filepath.Join(r.dir, "shipments.orrery") }
