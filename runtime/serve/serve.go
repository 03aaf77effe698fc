// Package serve offers bundles to trainers and agents: over OpenEnv, NeMo Gym, MCP
// and a native API, all on one store of episodes. See docs/serving.md and docs/operating.md.
package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net"
	"net/http"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/orrery/orrery/internal/setting"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/serve/internal/mcpserver"
	"github.com/orrery/orrery/runtime/serve/internal/store"
	"github.com/orrery/orrery/runtime/serve/internal/wire"
	"github.com/orrery/orrery/runtime/trace"
)

const (
	defaultListen   = "127.0.0.1:8000"
	defaultEpisodes = 100_000
	defaultIdle     = 2 * time.Hour
	defaultBody     = 16 << 20
	defaultJournal  = 8 << 30
	defaultSleep    = time.Minute
	// leastJournal has room for the ended episodes, the groups of mixes, and an episode of the largest size.
	leastJournal = 256 << 20
	// mostUnread bounds the replies that wait for a stream's client, as those of a batch are bounded.
	mostUnread = 64 << 20
	// leastMemory has room for one call of a guest with the default limits.
	leastMemory = 256 << 20

	headerTimeout = time.Minute
	// lastReplies is how long a stopping server waits for its last replies to be read.
	lastReplies = 5 * time.Second
)

// Options describes a server. Only Bundles is required.
type Options struct {
	// Bundles is a bundle or a folder of them. [Serve] follows it as files come, change and go.
	Bundles string
	// Signers, if set, is a file in OpenSSH's allowed_signers form. A bundle that none of them has signed is not served.
	Signers string
	Sandbox episode.Options
	// Selection is a file of the only tasks that may be started.
	Selection string
	// Reward is what outcomes pay. Traces keep the clipped one.
	Reward trace.Reward
	// Unclipped, with no Reward, stands for [trace.Unclipped].
	Unclipped bool
	// Traces is a file to which each episode is appended as it ends.
	Traces string
	// User answers the agent in tasks whose user is a brief.
	User episode.User
	// Log takes the server's events. None means silence.
	Log *slog.Logger
	// Version is what MCP clients are told of the program.
	Version string

	// The rest is for [Serve] alone.

	// Listen is a host and a port, 127.0.0.1:8000 by default. Any host but loopback needs a Token.
	Listen string
	// Token, if set, is the bearer token that every request must carry, unless it has that of an episode.
	Token string
	// SnapshotKey seals snapshots. Without one, only this server can restore them, or the next on its journal.
	SnapshotKey string
	// MaxEpisodes bounds the open episodes, at 100,000 by default.
	MaxEpisodes int
	// MaxMemory bounds the bytes of the whole server, at [DefaultMemory] by default. For the
	// garbage to keep to it too, give the same figure to [debug.SetMemoryLimit].
	MaxMemory int64
	// MaxBody bounds the bytes of a request or a message, at 16 MiB by default.
	MaxBody int64
	// Idle is how long an episode or a connection may go unused, two hours by default.
	Idle time.Duration
	// Journal, if set, is a folder in which episodes outlast the server, however it stops.
	Journal string
	// MaxJournal bounds the journal's bytes, at 8 GiB by default.
	MaxJournal int64
	// Sleep is how long an unused episode stays in memory if there is a journal, a minute by default.
	Sleep time.Duration
	// Drain is the longest that a stopping server, which starts no more episodes, waits for the open ones to end.
	Drain time.Duration
	// Ready, if set, is called once requests can be made.
	Ready func(url string, bundles int)
}

// DefaultMemory returns half of the memory of the machine, or of its container.
func DefaultMemory() int64 {
	total, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil {
		return 4 << 30
	}
	return max(int64(total/2), leastMemory)
}

// open fills in the defaults, and opens the store.
func (o *Options) open(guests context.Context) (*store.Store, error) {
	if o.MaxEpisodes < 0 || o.MaxBody < 0 || o.Idle < 0 || o.Sleep < 0 || o.Drain < 0 {
		return nil, errors.New("a limit cannot be negative")
	}
	o.MaxEpisodes, o.MaxBody, o.Idle = cmp.Or(o.MaxEpisodes, defaultEpisodes), cmp.Or(o.MaxBody, defaultBody), cmp.Or(o.Idle, defaultIdle)
	if o.MaxMemory = cmp.Or(o.MaxMemory, DefaultMemory()); o.MaxMemory < leastMemory {
		return nil, setting.Concerns(fmt.Errorf("a server needs at least %d MiB of memory", leastMemory>>20), "max-memory")
	}
	if o.Journal == "" && (o.MaxJournal != 0 || o.Sleep != 0) {
		return nil, setting.Concerns(errors.New("only a server with a journal has a limit on it, or episodes that sleep"), "journal")
	}
	if o.MaxJournal = cmp.Or(o.MaxJournal, defaultJournal); o.MaxJournal < leastJournal {
		return nil, setting.Concerns(fmt.Errorf("a journal needs at least %d MiB", leastJournal>>20), "max-journal")
	}
	if err := o.Reward.Check(); err != nil {
		return nil, err
	}
	if o.Unclipped {
		o.Reward = cmp.Or(o.Reward, trace.Unclipped)
	}
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	return store.Open(guests, store.Config{
		Bundles: o.Bundles, Sandbox: o.Sandbox, Episodes: o.MaxEpisodes, Memory: o.MaxMemory, Idle: o.Idle, User: o.User,
		Reward: o.Reward, Selection: o.Selection, Traces: o.Traces, SnapshotKey: o.SnapshotKey, Log: o.Log,
		Signers: o.Signers, Token: o.Token, Journal: o.Journal, MaxJournal: o.MaxJournal, Sleep: cmp.Or(o.Sleep, defaultSleep),
	})
}

// Serve serves until ctx ends, and then drains if it is to. It leaves the episodes that are still
// open in its journal, or else cuts them off. It returns nil unless something could not be recorded.
func Serve(ctx context.Context, o Options) error { return serve(ctx, context.WithoutCancel(ctx), o) }

// serve runs guests in a context of their own, so that a stop lets their calls finish.
func serve(ctx, guests context.Context, o Options) error {
	address, err := listenAddress(cmp.Or(o.Listen, defaultListen), o.Token)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	s, err := o.open(guests)
	if err != nil {
		return err
	}
	connections, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	streams := &wire.Streams{Body: o.MaxBody, Idle: o.Idle, Unread: min(o.MaxMemory/32, mostUnread), Linger: lastReplies, Crew: &wire.Crew{Log: o.Log}}
	handler, err := routes(connections, s, &o, streams)
	if err != nil {
		return errors.Join(err, s.Close())
	}
	s.Maintain()
	server := &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return connections },
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       o.Idle,
		ErrorLog:          slog.NewLogLogger(o.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	url := "http://" + listener.Addr().String()
	o.Log.Info("listening", "url", url, "bundles", s.Count(), "traces", o.Traces)
	if o.Ready != nil {
		o.Ready(url, s.Count())
	}
	select {
	case <-ctx.Done():
		if o.Drain > 0 {
			draining, cancel := context.WithTimeout(context.Background(), o.Drain)
			defer cancel()
			s.Drain(draining)
		}
	case err = <-failed:
	}
	// The store closes first, so that no client takes the stop for its agent's quitting.
	err = errors.Join(err, s.Close())
	hangUp()
	last, cancel := context.WithTimeout(context.Background(), lastReplies)
	defer cancel()
	if server.Shutdown(last) != nil {
		_ = server.Close()
	}
	streams.Wait(last)
	return err
}

// MCP serves one episode of one bundle over a pair of streams. It returns the outcome
// when the input ends, which quits an open episode, or when ctx does, which cuts it off.
// The setup cannot name a Task.
func MCP(ctx context.Context, o Options, setup episode.Setup, in io.Reader, out io.Writer) (_ trace.Outcome, err error) {
	if setup.Task != nil {
		return trace.Outcome{}, errors.New("a served episode takes its task from a seed")
	}
	// The client holds the process, and may be away for as long as it likes.
	o.Idle, o.Journal, o.MaxJournal, o.Sleep = math.MaxInt64, "", 0, 0
	s, err := o.open(context.WithoutCancel(ctx))
	if err != nil {
		return trace.Outcome{}, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if n := s.Count(); n > 1 {
		return trace.Outcome{}, fmt.Errorf("%s holds %d bundles; name one of them", o.Bundles, n)
	}
	e, err := s.Start(store.Setup{Seed: setup.Seed, View: setup.View, State: setup.State, Task: setup.TaskID, Split: setup.Split, Policy: "mcp"}, "")
	if err != nil {
		return trace.Outcome{}, err
	}
	stopped := mcpserver.Stdio(ctx, e, o.Version, in, out)
	finish := e.Finish
	if ctx.Err() != nil {
		finish = e.Shut
	}
	outcome, err := finish()
	if err != nil {
		return trace.Outcome{}, err
	}
	if stopped != nil && ctx.Err() == nil {
		return outcome.Outcome, fmt.Errorf("the client's stream of MCP messages broke off: %w", stopped)
	}
	return outcome.Outcome, nil
}
