// Package rollout plays many episodes into a trace file, and replays such files.
package rollout

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/parallel"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

// mostEpisodes bounds a run, whose plan is held in memory.
const mostEpisodes = 10_000_000

// A Player plays episodes.
type Player struct {
	// Policy is recorded in each trace.
	Policy string
	// Settings holds whatever else changes its play, so that a run is not resumed
	// by a different player.
	Settings string
	// Concurrency, if set, is how many episodes a player that waits on others
	// plays at once. Each is then written as it ends. Otherwise there is one for
	// each core, and the file is in a fixed order.
	Concurrency int
	// Begin is set by a player that learns from one episode to the next. It is given
	// the last episode that the run's file holds, or nil. Such a player plays the
	// episodes one at a time, in order, and each task once.
	Begin func(last *trace.Trace)
	// Play plays an episode to its end and returns its trace. The seed differs
	// between the episodes of a run, and not between runs.
	Play func(ctx context.Context, ep *episode.Episode, seed uint64) (*trace.Trace, error)
}

// Scripted returns the player of one of the six policies. Those that stand in for
// an agent read everything public first, as an agent would have to.
func Scripted(policy mechanisms.Policy) Player {
	return Player{Policy: string(policy), Play: func(ctx context.Context, ep *episode.Episode, seed uint64) (*trace.Trace, error) {
		if policy == mechanisms.Idle {
			return ep.Trace(ctx)
		}
		if ep.Task() == nil {
			return nil, errors.New("a plain tool bundle has no family, so no scripted policy but idle can play it")
		}
		moves, err := ep.Task().Moves(policy, ep.View(), seed)
		if err != nil {
			return nil, err
		}
		if (policy == mechanisms.Online || policy == mechanisms.Blind) && ep.View() != mechanisms.Written {
			if _, err := ep.ReadAll(ctx); err != nil {
				return nil, err
			}
		}
		if err := ep.Follow(ctx, moves); err != nil {
			return nil, err
		}
		return ep.Trace(ctx)
	}}
}

// Options describes a run.
type Options struct {
	// Bundles is a bundle or a folder of them.
	Bundles string
	// Out is the trace file. If it holds part of this run, the run goes on from there.
	Out    string
	Player Player
	// Tasks is the number of fresh tasks for each bundle; 0 plays its pinned task.
	Tasks int
	// Repeat is the number of episodes of each task; 0 means 1.
	Repeat int
	// Seed chooses the fresh tasks.
	Seed uint64
	// Paired draws a bundle's tasks from its place in the folder instead of its ID, so
	// that folders of matching bundles play the same tasks.
	Paired  bool
	View    mechanisms.View
	Sandbox episode.Options
	// Shard, if set, plays one part of the run. A group stays in one part.
	Shard Shard
	// Force replaces a file that holds anything else.
	Force bool
	// Progress, if set, is told how many episodes the file holds.
	Progress func(done, total int)
}

// A Summary counts the episodes in a trace file.
type Summary struct {
	Episodes int `json:"episodes"`
	// Resumed is how many of them the file held already.
	Resumed int `json:"resumed"`
	Steps   int `json:"steps"`
	Faults  int `json:"faults"`
	// Rewarded is how many have a reward, and MeanReward the mean of those.
	Rewarded   int     `json:"rewarded"`
	MeanReward float64 `json:"mean_reward"`
}

func (s *Summary) add(t *trace.Trace) {
	s.Episodes++
	s.Steps += len(t.Steps)
	s.Faults += t.Faults
	if t.Reward != nil {
		s.Rewarded++
		s.MeanReward += (*t.Reward - s.MeanReward) / float64(s.Rewarded)
	}
}

// A job is one episode of a run.
type job struct {
	file      bundle.File
	seed      *uint64
	repeat    int
	id, group string
}

// Run plays a run into its file. Whatever stops it, finished episodes are kept.
func Run(ctx context.Context, o Options) (Summary, error) {
	library, err := episode.OpenLibrary(o.Bundles, 4*max(runtime.GOMAXPROCS(0), o.Player.Concurrency))
	if err != nil {
		return Summary{}, err
	}
	jobs, err := o.plan(library.Files())
	if err != nil {
		return Summary{}, err
	}
	total := len(jobs)
	ids := make(map[string]bool, total)
	for _, j := range jobs {
		ids[j.id] = true
	}
	out, err := resume(o.Out, ids, o.Force)
	if err != nil {
		return Summary{}, err
	}
	if total == 0 {
		// An empty shard still has its file, so that the parts can be joined.
		return Summary{}, errors.Join(out.open(), out.close())
	}
	jobs = slices.DeleteFunc(jobs, func(j job) bool { return !ids[j.id] })
	if o.Player.Begin != nil {
		o.Player.Begin(out.last)
		o.Player.Concurrency = 1
	}
	keep := func(f finished) error { return out.keep(f, o.Progress, total) }
	work := func(ctx context.Context, j job) (finished, error) { return o.play(ctx, library, j) }
	if o.Player.Concurrency > 0 {
		err = parallel.Each(ctx, o.Player.Concurrency, slices.Values(jobs), work, keep)
	} else {
		err = parallel.Ordered(ctx, 0, slices.Values(jobs), work, keep)
	}
	return out.summary, errors.Join(err, out.close())
}

func (o *Options) plan(bundles []bundle.File) ([]job, error) {
	view, err := mechanisms.ParseView(string(o.View))
	if err != nil {
		return nil, err
	}
	if o.Tasks < 0 || o.Repeat < 0 {
		return nil, errors.New("the numbers of tasks and repeats cannot be negative")
	}
	tasks, repeats := max(o.Tasks, 1), max(o.Repeat, 1)
	if o.Player.Begin != nil && repeats > 1 {
		return nil, errors.New("a player with a memory cannot repeat a task, since it would remember the hidden values")
	}
	if tasks > mostEpisodes/repeats/len(bundles) {
		return nil, fmt.Errorf("a run may have at most %d episodes", mostEpisodes)
	}
	var jobs []job
	for place, f := range bundles {
		source := f.ID
		if o.Paired {
			source = fmt.Sprint(place)
		}
		for n := range tasks {
			j, task := job{file: f}, "pinned"
			if o.Tasks > 0 {
				j.seed = new(TaskSeed(o.Seed, source, n))
				task = fmt.Sprint(*j.seed)
			}
			j.group = name(f.ID, f.Name, task, view)
			for j.repeat = range repeats {
				j.id = name(j.group, j.repeat, o.Player.Policy, o.Player.Settings, o.Sandbox.Limits)
				jobs = append(jobs, j)
			}
		}
	}
	from, to, err := o.Shard.Range(len(jobs) / repeats)
	return jobs[from*repeats : to*repeats], err
}

// TaskSeed returns the seed of a bundle's nth fresh task in a run. It is below 2^53.
func TaskSeed(run uint64, bundleID string, n int) uint64 {
	return mechanisms.NewRand("rollout", run, bundleID, n).Seed()
}

func name(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return fmt.Sprintf("%x", sum[:10])
}

func (o *Options) play(ctx context.Context, library *episode.Library, j job) (finished, error) {
	env, err := library.Load(ctx, j.file.Name, o.Sandbox)
	if err != nil {
		return finished{}, err
	}
	ep, err := env.Start(ctx, episode.Setup{Seed: j.seed, View: o.View})
	if err != nil {
		return finished{}, files.Named(j.file.Path, err)
	}
	t, err := o.Player.Play(ctx, ep, mechanisms.NewRand(j.group, j.repeat).Seed())
	if err != nil {
		return finished{}, fmt.Errorf("%s: %w", j.file.Path, err)
	}
	t.ID, t.Group, t.Name, t.Policy = j.id, j.group, j.file.Name, o.Player.Policy
	return encode(t)
}
