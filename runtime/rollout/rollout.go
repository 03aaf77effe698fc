// Package rollout plays many episodes into a trace file, and replays such files.
//
// Its core is [Run], which has a [Player] play every task of some bundles, and [Replay].
// A player is [Scripted], a model from package agent, or your own function.
package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/orrery/orrery/internal/bundlefiles"
	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/parallel"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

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

// Scripted returns the player of a scripted policy. A family has all six, and a task set
// has oracle, random and idle.
func Scripted(policy mechanisms.Policy) Player {
	return Player{Policy: string(policy), Play: func(ctx context.Context, ep *episode.Episode, seed uint64) (*trace.Trace, error) {
		if err := ep.Script(ctx, policy, seed); err != nil {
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
	// Tasks is the number of fresh tasks for each bundle; 0 plays its pinned task. Of a task
	// set it is the number to sample, and 0 plays them all.
	Tasks int
	// TaskIDs and Split, if set, keep the run to those listed tasks.
	TaskIDs []string
	Split   string
	// Selection is a file of the only tasks to take. Split is then one of its splits.
	Selection string
	// User answers the agent in tasks whose user is a brief.
	User episode.User
	// Repeat is the number of episodes of each task; 0 means 1.
	Repeat int
	// Seed chooses the fresh tasks.
	Seed uint64
	// Paired draws a bundle's tasks from its place in the folder instead of its ID, so
	// that folders of matching bundles play the same tasks.
	Paired  bool
	View    mechanisms.View
	Sandbox episode.Options
	// Reward is what the summary takes the mean of. Traces keep the clipped one, so it is no part of a run's identity.
	Reward trace.Reward
	// Shard, if set, plays one part of the run. A group stays in one part.
	Shard Shard
	// Force replaces a file that holds anything else.
	Force bool
	// Warn, if set, is told of flawed tasks in the run.
	Warn func(string)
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
	// CheckerFaults is how many scored 0 because checking failed, and LostStates how many have
	// neither a reward nor the final state that their guest should have given.
	CheckerFaults int `json:"checker_faults,omitempty"`
	LostStates    int `json:"lost_states,omitempty"`
	// CutOff is how many the host stopped. They have no reward.
	CutOff int `json:"cut_off,omitempty"`
	// Duplicates is how many have an earlier one's ID. They count for nothing else.
	Duplicates int `json:"duplicates,omitempty"`
	// Rewarded is how many have a reward, and MeanReward the mean of those.
	Rewarded   int     `json:"rewarded"`
	MeanReward float64 `json:"mean_reward"`
}

func (s *Summary) add(t *trace.Trace, reward trace.Reward) {
	s.Episodes++
	s.Steps += len(t.Steps)
	s.Faults += t.Faults
	switch {
	case t.End == trace.CutOff:
		s.CutOff++
	case t.Fault != "" && t.Reward != nil:
		s.CheckerFaults++
	case t.Fault != "":
		s.LostStates++
	}
	if earned := reward.Of(t.Outcome); earned != nil {
		s.Rewarded++
		s.MeanReward += (*earned - s.MeanReward) / float64(s.Rewarded)
	}
}

// Run plays a run into its file. Whatever stops it, finished episodes are kept.
func Run(ctx context.Context, o Options) (Summary, error) {
	if err := o.Reward.Check(); err != nil {
		return Summary{}, err
	}
	library, err := episode.OpenLibrary(o.Bundles, 4*max(runtime.GOMAXPROCS(0), o.Player.Concurrency))
	if err != nil {
		return Summary{}, err
	}
	if err := cmp.Or(bundlefiles.Spare(o.Out, library.Files()), files.Spare(o.Out, o.Selection)); err != nil {
		return Summary{}, err
	}
	jobs, err := o.plan(library.Files())
	if err != nil {
		return Summary{}, err
	}
	o.warnOfFlaws(jobs)
	total, wanted := len(jobs), o.rollOf(jobs)
	out, err := resume(o.Out, wanted, o.Reward, o.Force)
	if err != nil {
		return Summary{}, err
	}
	if total == 0 {
		// An empty shard still has its file, so that the parts can be joined.
		return Summary{}, errors.Join(out.begin(), out.close())
	}
	jobs = slices.DeleteFunc(jobs, func(j job) bool { return !wanted.awaits(j.id) })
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

func (o *Options) play(ctx context.Context, library *episode.Library, j job) (finished, error) {
	env, err := library.Load(ctx, j.File.Name, o.Sandbox)
	if err != nil {
		return finished{}, err
	}
	ep, err := env.Start(ctx, episode.Setup{Seed: j.Seed, TaskID: j.TaskID, View: o.View})
	if err != nil {
		return finished{}, files.Named(j.File.Path, err)
	}
	ep.SetUser(o.User)
	t, err := o.Player.Play(ctx, ep, mechanisms.NewRand(j.group, j.repeat).Seed())
	if err != nil {
		return finished{}, fmt.Errorf("%s: %w", j.File.Path, err)
	}
	t.ID, t.Group, t.Name, t.Source, t.Policy = j.id, j.group, j.File.Name, j.File.Source, o.Player.Policy
	return encode(t)
}
