package store

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/serve/internal/curriculum"
)

// Setup chooses what an episode plays. The zero value is the first bundle's pinned task.
type Setup struct {
	Bundle string          `json:"bundle,omitempty"`
	Seed   *uint64         `json:"seed,omitempty"`
	View   mechanisms.View `json:"view,omitempty"`
	State  json.RawMessage `json:"state,omitempty"`
	// Task and Split choose among listed tasks.
	Task  string `json:"task,omitempty"`
	Split string `json:"split,omitempty"`
	// Loose is set by a protocol whose rows hold keys of the trainer's own. Task and Split
	// then mean nothing to a bundle that lists no tasks.
	Loose bool `json:"loose,omitempty"`
	// Group and Policy are recorded in the trace.
	Group  string `json:"group,omitempty"`
	Policy string `json:"policy,omitempty"`
	// Mix, in the place of Bundle, has the named Curriculum choose the task of each Group, or else of each Seed.
	Mix        Mix    `json:"mix,omitempty"`
	Curriculum string `json:"curriculum,omitempty"`
}

// labels are what a trace says of its episode beyond the play itself.
type labels struct {
	Bundle string `json:"bundle"`
	Name   string `json:"name"`
	Group  string `json:"group"`
	Policy string `json:"policy"`
	Source string `json:"source,omitempty"`
}

// A request is a start, fork or restore that came with an ID.
type request struct {
	// asked is the fingerprint of what it asks, which a repeat must match.
	asked uint64
	// answered is closed once episode and err are set.
	answered chan struct{}
	episode  *Episode
	err      error
}

// Start begins an episode. Here and in the other ways to begin one, a repeat of a
// request ID gives the episode that its first request began.
func (s *Store) Start(setup Setup, requestID string) (*Episode, error) {
	if err := setup.check(); err != nil {
		return nil, err
	}
	setup, err := s.selected(setup)
	if err != nil {
		return nil, err
	}
	source := hash(setup.Mix, setup.Curriculum)
	if setup.Mix == nil {
		f, err := s.meant(setup.Bundle, requestID)
		if err != nil {
			return nil, err
		}
		if source = hash(f.Name); setup.Loose && !f.Listed {
			setup.Task, setup.Split = "", ""
		}
	}
	asked := fmt.Sprintf("start %q", []string{setup.taskOf(source), setup.Task, setup.Split, setup.Group, setup.Policy})
	return s.begin(requestID, asked, func() (*newborn, error) { return s.create(setup) })
}

// meant is [Store.Find], but for a retry, since the bundle may have changed, gone or ceased to be the default.
func (s *Store) meant(key, requestID string) (bundle.File, error) {
	if e := s.Begun(requestID); e != nil && (key == "" || key == e.Name || key == e.Bundle) {
		return bundle.File{Name: e.Name, Listed: e.Task != ""}, nil
	}
	return s.Find(key)
}

// taskOf identifies the task that a setup draws from a source.
func (setup Setup) taskOf(source ...any) string {
	return hash(append(source, seedText(setup.Seed), cmp.Or(setup.View, mechanisms.Hidden), string(setup.State))...)
}

// A newborn is an episode that the store does not hold yet, with what the journal needs to make it again.
type newborn struct {
	*Episode
	inherited []byte
	origin    []entry
}

func (s *Store) create(setup Setup) (_ *newborn, err error) {
	if err := s.accepting(); err != nil {
		return nil, err
	}
	var group *curriculum.Group
	var ref *groupRef
	var b loaded
	if setup.Mix != nil {
		group, ref, b, err = s.pick(setup)
	} else {
		b, err = s.playable(setup.Bundle)
	}
	if err != nil {
		return nil, err
	}
	if group != nil {
		setup = setup.playing(group)
	}
	from := &start{setup.Seed, setup.View, setup.State, setup.Task, setup.Split}
	play, err := b.env.Start(s.guests, from.setup())
	if err != nil {
		return nil, Failf(blame(err), "%s: %v", b.Name, err)
	}
	s.shedIfCrowded(play)
	task := setup.taskOf(b.ID, b.Name)
	if id := play.TaskID(); id != "" {
		task = hash(b.ID, b.Name, strconv.Quote(id)) // however it was chosen
	}
	e := s.newEpisode(b.env, play, labels{b.ID, b.Name, cmp.Or(setup.Group, task), setup.Policy, b.Source})
	e.group, e.Picked = group, ref
	return &newborn{Episode: e, origin: []entry{{Start: from}}}, nil
}

// blame says whose fault it is that an episode did not start.
func blame(err error) Code {
	switch {
	case episode.IsBadSetup(err):
		return Invalid
	case episode.IsFault(err):
		return BadBundle
	}
	return Host
}

// Fork copies an open episode. With a practice seed, the copy's unrevealed values
// are drawn afresh.
func (e *Episode) Fork(practice *uint64, requestID string) (*Episode, error) {
	return e.store.begin(requestID, "fork "+e.ID+seedText(practice), func() (*newborn, error) {
		fork := new(newborn)
		return fork, e.whileOpen(func() (err error) {
			play := e.play.Fork()
			if practice != nil {
				if play, err = e.play.Practice(*practice); err != nil {
					return err
				}
				fork.origin = []entry{{Practice: practice}}
			}
			fork.Episode = e.store.newEpisode(e.past.Load().env, play, e.labels)
			fork.group, fork.Picked = e.group, e.Picked
			fork.inherited, err = e.store.keeper.read(e.ID)
			return err
		})
	})
}

func (s *Store) begin(requestID, asking string, create func() (*newborn, error)) (*Episode, error) {
	if requestID == "" {
		return s.admit(attempt{}, create)
	}
	asked := Fingerprint(asking, nil)
	s.mu.Lock()
	r, repeated := s.requests[requestID]
	if !repeated {
		r = &request{asked: asked, answered: make(chan struct{})}
		s.requests[requestID] = r
	}
	s.mu.Unlock()
	if repeated {
		if r.asked != asked {
			return nil, ErrConflict
		}
		<-r.answered
		s.metrics.repeats.Inc()
		return r.episode, r.err
	}
	defer close(r.answered)
	if r.episode, r.err = s.admit(attempt{requestID, asked}, create); r.err != nil {
		// Nothing began, so a retry may do better.
		s.mu.Lock()
		delete(s.requests, requestID)
		s.mu.Unlock()
	}
	return r.episode, r.err
}

// Begun returns the episode that a request ID began, or nil. It waits for a request that is under way.
func (s *Store) Begun(requestID string) *Episode {
	s.mu.RLock()
	r := s.requests[requestID]
	s.mu.RUnlock()
	if r == nil {
		return nil
	}
	<-r.answered
	return r.episode
}

// admit takes a place before it does the work, so that a full server refuses at once.
func (s *Store) admit(r attempt, create func() (*newborn, error)) (*Episode, error) {
	if err := s.reserve(); err != nil {
		return nil, err
	}
	e, err := s.bear(r, create)
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.open--
		return nil, err
	}
	if err := s.hold(e); err != nil {
		s.keeper.forget(e.ID)
		return nil, err
	}
	return e, nil
}

// bear makes an episode, and journals it.
func (s *Store) bear(r attempt, create func() (*newborn, error)) (_ *Episode, err error) {
	defer recovered(&err)
	born, err := create()
	if err != nil {
		return nil, err
	}
	if r.id != "" {
		born.Request, born.Asked = []byte(r.id), r.asked
	}
	return born.Episode, s.keeper.begin(born.ID, born.inherited, append(born.origin, entry{Header: &born.header})...)
}

// hold puts an episode in the place that was reserved, or gives that up.
func (s *Store) hold(e *Episode) (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed.Load() {
		err = errClosing
	} else if !e.charge(sizeOf(e.play), s.ledger.forStarts()) {
		err = s.full()
	}
	if err != nil {
		s.open--
		return err
	}
	s.episodes[e.ID] = e
	s.count(e, 1)
	e.idle.Start(s.Idle, e.Expire)
	s.awake.Add(1)
	e.stayAwake()
	s.metrics.began(e.meter)
	return nil
}

func (s *Store) reserve() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.room()
	if err == nil {
		s.open++
	} else if FailureOf(err).Code == Capacity {
		s.metrics.refused.Inc()
	}
	return err
}

// room returns a failure unless another episode may begin. It needs the lock.
func (s *Store) room() error {
	switch {
	case s.closed.Load():
		return errClosing
	case s.ledger.held.Load() > s.ledger.forStarts():
		return s.outOfMemory()
	case s.open >= s.Episodes:
		return Failf(Capacity, "the server is at its limit of %d open episodes; end some, or raise the limit", s.Episodes)
	}
	return s.keeper.room(forStarts)
}

func (s *Store) newEpisode(env *episode.Environment, play *episode.Episode, l labels) *Episode {
	e := s.episodeOf(rand.Text(), header{
		labels: l, View: play.View(), Task: play.TaskID(), Env: cmp.Or(env.Manifest().Family, l.Name), FirstCalls: play.Calls(),
	})
	e.play = play
	play.SetUser(s.User)
	p := &past{env: env, instruction: play.Instruction()}
	p.noteTools(play)
	e.past.Store(p)
	return e
}

// episodeOf returns an episode with no play.
func (s *Store) episodeOf(id string, h header) *Episode {
	// Traces and logs are passed around, so their ID must not open the episode.
	e := &Episode{ID: id, TraceID: hash(id), header: h, store: s, meter: s.metrics.envs.of(h.Env)}
	e.calls.Store(int64(h.FirstCalls))
	return e
}

// episodeOverhead is roughly what the server keeps of an episode beside its play.
const episodeOverhead = 2 << 10

func sizeOf(play *episode.Episode) int64 { return int64(play.Size()) + episodeOverhead }

func seedText(seed *uint64) string {
	if seed == nil {
		return ""
	}
	return fmt.Sprint(*seed)
}

func hash(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return hex.EncodeToString(sum[:10])
}
