// Package store holds a server's episodes. Every protocol is a thin layer over it,
// so that limits, retries, settling and recording work the same way in all of them.
package store

import (
	"cmp"
	"context"
	"crypto/cipher"
	"errors"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/orrery/orrery/internal/parallel"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/serve/internal/shelf"
	"github.com/orrery/orrery/runtime/trace"
)

const (
	// keptOutcomes is the least number of ended episodes whose outcomes stay readable.
	keptOutcomes = 100_000
	// keptPasts bounds the bytes in the traces and replies of ended episodes.
	keptPasts = 128 << 20
)

// Config describes a store. It needs Bundles, Episodes, Memory, Idle and Log.
type Config struct {
	Bundles string
	// Signers, if set, is an allowed_signers file, one of whom must have signed each bundle.
	Signers string
	// Selection, if set, is a file of the only tasks that may be started.
	Selection string
	Sandbox   episode.Options
	// Episodes is the most that may be open at once.
	Episodes int
	// Memory bounds the bytes of the whole server.
	Memory int64
	// Idle is how long an open episode may go unused before it is cut off.
	Idle time.Duration
	// User, if set, plays the user of each task that has a brief.
	User episode.User
	// Reward is what outcomes pay. Traces keep the clipped one.
	Reward trace.Reward
	// Traces, if set, is the file to which each episode is appended as it ends.
	Traces string
	// SnapshotKey seals snapshots. With none, they last as long as the store or its journal.
	SnapshotKey string
	// Token is the server's own, on which those of episodes depend.
	Token string
	// Journal, if set, is the folder in which episodes outlast the process. It then needs
	// MaxJournal, in bytes, and Sleep, after which an unused episode leaves memory.
	Journal    string
	MaxJournal int64
	Sleep      time.Duration
	Log        *slog.Logger
}

// A Store is safe for concurrent use.
type Store struct {
	Config
	// guests is the context that guests run in. It is not a request's, since a call
	// that stops after its move would spoil an episode whose client is about to retry.
	guests context.Context
	shelf  *shelf.Shelf
	// recorder is nil with no trace file, and keeper with no journal.
	recorder *recorder
	keeper   *keeper
	// sealer encrypts snapshots, and tokenKey signs the tokens of episodes.
	sealer   cipher.AEAD
	tokenKey []byte
	metrics  *metrics
	ledger   ledger
	// awake counts the open episodes that are in memory.
	awake atomic.Int64
	// A store that is draining refuses starts, and one that is closed refuses all work.
	draining, closed atomic.Bool
	upkeep           sync.WaitGroup
	// expiring has a place for each episode that may be expiring at once.
	expiring chan struct{}
	// ladders and curricula are for the starts that name a mix.
	ladders   ladders
	curricula *curricula
	selection *selection
	// closing ends when the store closes, so that no call waits on a user model past that.
	closing context.Context
	close   context.CancelFunc

	mu sync.RWMutex // taken after any episode's
	// episodes holds, by ID, the open ones and the ended ones that the history still has.
	episodes map[string]*Episode
	// requests holds starts, forks and restores by request ID, for as long as their episodes.
	requests map[string]*request
	// open counts the places that are taken, against the limit of Episodes.
	open  int
	ended history
	// played counts the episodes by their bundles' names and IDs.
	played map[string]int
}

// Open lists the bundles, opens the trace file, and takes up the episodes in the journal. Cancelling
// ctx is an outage: every episode that is then called fails. To stop in good order, use [Store.Close].
func Open(ctx context.Context, c Config) (*Store, error) {
	s := &Store{Config: c, guests: ctx, episodes: map[string]*Episode{}, requests: map[string]*request{}, played: map[string]int{}}
	s.expiring = make(chan struct{}, runtime.GOMAXPROCS(0))
	forEnded := int(c.Memory / endedShare)
	if c.Journal != "" {
		forEnded = min(forEnded, int(c.MaxJournal/endedShare))
	}
	s.ended = history{mostOutcomes: min(max(c.Episodes, keptOutcomes), forEnded>>10), mostBytes: min(keptPasts, forEnded)}
	s.ledger.most = c.Memory / heldShare
	s.Sandbox.Runtime = cmp.Or(c.Sandbox.Runtime, runtimeFor(c.Memory))
	if s.closing, s.close = context.WithCancel(context.Background()); c.User != nil {
		s.User = untilClosed{c.User, s.closing}
	}
	if err := s.openBundles(); err != nil {
		return nil, err
	}
	var err error
	if s.keeper, err = openKeeper(c); err != nil {
		return nil, err
	}
	if err := s.resume(); err != nil {
		return nil, errors.Join(err, s.keeper.close(), s.recorder.close())
	}
	return s, nil
}

func (s *Store) openBundles() (err error) {
	if s.shelf, err = shelf.Open(shelf.Config{Path: s.Config.Bundles, Signers: s.Signers, Sandbox: s.Sandbox, Log: s.Log}); err != nil {
		return err
	}
	found := s.shelf.Listing().Files
	if s.selection, err = openSelection(s.Selection, found); err != nil {
		return err
	}
	// A folder's bundles are loaded as they are asked for, and one that is bad spoils no other.
	if len(found) == 1 {
		_, err = s.shelf.Load(s.guests, found[0])
	}
	return err
}

// resume makes what depends on the journal, if there is one.
func (s *Store) resume() error {
	s.curricula = newCurricula(s, keptGroups)
	s.metrics = newMetrics(s)
	secret, err := s.keeper.secret()
	if err != nil {
		return err
	}
	s.tokenKey = []byte("token " + secret + s.Token)
	if s.sealer, err = newSealer(cmp.Or(s.SnapshotKey, secret)); err != nil {
		return err
	}
	if s.recorder, err = openRecorder(s.Traces, s.Log); err != nil {
		return err
	}
	return s.recover()
}

func (s *Store) all() []*Episode {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Collect(maps.Values(s.episodes))
}

// Episode finds an episode, open or ended, by its ID.
func (s *Store) Episode(id string) (*Episode, error) {
	s.mu.RLock()
	e := s.episodes[id]
	s.mu.RUnlock()
	if e == nil {
		return nil, Failf(NotFound, "there is no such episode: it is another server's, or it ended long ago")
	}
	return e, nil
}

// untilClosed gives up on a user's answer when the store closes.
type untilClosed struct {
	episode.User
	closing context.Context
}

func (u untilClosed) Answer(_ context.Context, brief string, said []string) (episode.Answer, error) {
	return u.User.Answer(u.closing, brief, said)
}

// Close refuses further work. It leaves the open episodes in the journal or, with none, cuts them
// off and records them. Their clients get a failure, since the stop was not the agent's doing.
func (s *Store) Close() error {
	s.mu.Lock()
	s.closed.Store(true)
	s.close()
	s.mu.Unlock()
	s.Log.Info("stopping", "open_episodes", s.opened())
	_ = parallel.Do(context.Background(), 0, s.all(), func(_ context.Context, e *Episode) error {
		_, _ = e.Finish() // this waits for a call that is running
		return nil
	})
	s.upkeep.Wait()
	s.curricula.save()
	return errors.Join(s.recorder.close(), s.keeper.close())
}

// retire gives up an ended episode's place.
func (s *Store) retire(e *Episode) {
	s.mu.Lock()
	s.open--
	freed, forgotten := s.ended.add(e)
	for _, old := range forgotten {
		delete(s.episodes, old.ID)
		s.count(old, -1)
		delete(s.requests, string(old.Request))
	}
	s.mu.Unlock()
	for _, old := range freed {
		s.keeper.free(old)
	}
	for _, old := range forgotten {
		s.keeper.forget(old.ID)
	}
}
