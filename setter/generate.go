package setter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/parallel"
	"github.com/orrery/orrery/internal/spend"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/model"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/sandbox"
	"github.com/orrery/orrery/setter/internal/job"
	"github.com/orrery/orrery/setter/internal/offline"
	"github.com/orrery/orrery/setter/internal/reader"
)

// GenerateOptions describes a run. Only Out is required.
type GenerateOptions struct {
	// Out is the folder. If it holds part of this run, the run goes on from there.
	Out string
	// Count is the number of bundles. Zero means ten, or one for each family if
	// that is more; one for an instance file; or the whole of a suite.
	Count int
	Seed  uint64
	// Families are taken in turn: names, "all", family files, and folders or patterns of them. None means those written in Go.
	Families []string
	// Size and Rules apply to the families that have those settings. A family that
	// is given no rules takes its rule-sets in turn.
	Size  mechanisms.Size
	Rules mechanisms.Rules
	// SizeUpTo makes settings of Size into ranges that end here. A family's bundles take their values in turn.
	SizeUpTo mechanisms.Size
	// Style fixes switches of the interface, observation, feedback and job. The rest are drawn.
	Style map[string]string
	// Corpus is a file or folder of passages, if not the built-in ones.
	Corpus string
	// Instance is a file that gives each pinned task its true values.
	Instance string
	// About is what every bundle says of itself.
	About bundle.About
	// Suite is "paper", "wide" or empty.
	Suite    string
	Compiler compiler.Kind
	// MinTools is the fewest tools that a guest may have. Zero means ten.
	MinTools int
	// Shard, if set, makes one part of the run. A suite's manifest is left to a last
	// run, with no shard, in the folder that holds all the parts.
	Shard rollout.Shard
	// LLM, if set, has a language model write the guests in place of the offline setter.
	LLM *LLMOptions
	// Reader is a model that must pass each guest too. With an LLM it is by default that same
	// model, unless NoReader is set.
	Reader   *model.Settings
	NoReader bool
	// MaxCost, if set, caps what all runs into the folder spend on models, unless LLM has a cap.
	MaxCost float64
	// Force replaces the files of another run, and tries this run's rejects again.
	Force bool
	// Progress, if set, is told how many of the run's bundles are admitted or rejected.
	Progress func(done, total int)
}

// A Summary counts what a folder holds of a run.
type Summary struct {
	Asked    int `json:"asked"`
	Admitted int `json:"admitted"`
	// Resumed is how many were admitted or rejected by an earlier run.
	Resumed int      `json:"resumed"`
	Rejects []Reject `json:"rejects"`
	// Unread counts those admitted by an earlier run that had no reader, if this one has.
	Unread int `json:"unread,omitempty"`
	// Barren holds the ids of the passages in which the offline setter found neither goods nor a kind of trade.
	Barren []string `json:"barren_passages,omitempty"`
	// OwnFiles names the families that came from files which are not built in. Admission
	// tests their guests, and not whether their rewards tell good play from bad.
	OwnFiles []string `json:"-"`
	// Stopped says why the setter left some for a later run, if it did.
	Stopped string `json:"stopped,omitempty"`
	// These total all that a model was ever asked for the folder, rejects included.
	InputTokens  int64   `json:"input_tokens,omitempty"`
	OutputTokens int64   `json:"output_tokens,omitempty"`
	Cost         float64 `json:"cost,omitempty"`
}

// Generate writes admitted bundles into a folder. Whatever stops it, finished work
// is kept. A guest that is rejected is no error: it is listed in the summary.
func Generate(ctx context.Context, o GenerateOptions) (Summary, error) {
	if o.Out == "" {
		return Summary{}, errors.New("a run needs a folder to write to")
	}
	if o.LLM != nil || o.Reader != nil {
		return generateWithModels(ctx, o)
	}
	return (&run{GenerateOptions: o, setter: offlineSetter}).generate(ctx)
}

var offlineSetter = job.Setter{Name: "offline", Write: func(ctx context.Context, j job.Job, judge job.Judge) (bundle.Provenance, error) {
	r, err := offline.Render(j.Family, j.Rules, j.Passage, j.Style, j.Seed)
	if err == nil {
		err = judge(ctx, job.Draft{Source: r.Source, Title: r.Title})
	}
	return bundle.Provenance{Attempts: 1}, err
}}

// A run is one call of Generate.
type run struct {
	GenerateOptions
	setter job.Setter
	// reader is nil if there is none, and ledger if no model is called.
	reader *reader.Reader
	ledger *spend.Ledger
	// cores bounds the drafts that are judged at once, however many jobs are waiting on a model.
	cores *semaphore.Weighted
}

// An outcome is how an order ended: with a bundle, a reject, or a stop.
type outcome struct {
	entry   *suiteEntry
	reject  *Reject
	stopped error
	// unread marks a bundle from before that no reader has passed.
	unread bool
}

func (r *run) generate(ctx context.Context) (Summary, error) {
	o, setter := &r.GenerateOptions, r.setter
	orders, err := o.plan(setter)
	if err != nil {
		return Summary{}, err
	}
	from, to, err := o.Shard.Range(len(orders))
	if err != nil {
		return Summary{}, err
	}
	orders = orders[from:to]
	r.cores = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))
	finished, left, err := r.resume(ctx, orders)
	if err != nil {
		return Summary{}, err
	}
	s := Summary{Asked: len(orders), Resumed: len(finished), Rejects: []Reject{}, OwnFiles: ownFiles(orders)}
	if r.LLM == nil {
		s.Barren = barrenPassages(orders)
	}
	var entries []*suiteEntry
	var stopped atomic.Bool
	keep := func(out outcome) error {
		switch {
		case out.entry != nil:
			s.Admitted, entries = s.Admitted+1, append(entries, out.entry)
		case out.reject != nil:
			s.Rejects = append(s.Rejects, *out.reject)
		case out.stopped != nil:
			s.Stopped = out.stopped.Error()
		}
		if out.unread {
			s.Unread++
		}
		if o.Progress != nil {
			o.Progress(s.Admitted+len(s.Rejects), s.Asked)
		}
		return nil
	}
	for _, out := range finished {
		_ = keep(out)
	}
	err = parallel.Each(ctx, setter.Concurrency, slices.Values(left), func(ctx context.Context, next *order) (outcome, error) {
		if stopped.Load() {
			return outcome{}, nil
		}
		out, err := r.fill(ctx, next)
		if errors.Is(err, job.ErrStopped) {
			stopped.Store(true)
			return outcome{stopped: err}, nil
		} else if errors.Is(err, errUnread) {
			return outcome{stopped: err}, nil
		}
		return out, err
	}, keep)
	slices.SortFunc(s.Rejects, func(a, b Reject) int { return cmp.Compare(a.Name, b.Name) })
	if err == nil && r.wholeSuite() {
		err = r.writeSuite(orders, entries)
	}
	return s, err
}

func barrenPassages(orders []*order) (ids []string) {
	seen := map[string]bool{}
	for _, o := range orders {
		if id := o.Passage.ID; !seen[id] {
			if seen[id] = true; offline.Barren(o.Passage) {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return ids
}

func (r *run) wholeSuite() bool { return r.Suite != "" && r.Shard.Count == 0 }

// fill has one guest written and admitted, and stores the bundle or the reject.
func (r *run) fill(ctx context.Context, o *order) (outcome, error) {
	task, err := o.task()
	if err != nil {
		return outcome{}, err
	}
	if r.LLM != nil && !task.HasSignal() {
		return outcome{}, fmt.Errorf("%s: no guest could be admitted, since the default policy is too near the optimum; use another instance or seed", o.name)
	}
	var admitted *bundle.Contents
	var source []byte
	reject := &Reject{Name: o.name, Family: o.Family.Name, Rules: o.Rules, Size: o.Size, Seed: o.taskSeed}
	o.Notes = r.notesPath(o)
	log, err := reader.OpenLog(r.logPath(o), r.ledger)
	if err != nil {
		return outcome{}, err
	}
	p, err := r.setter.Write(ctx, o.Job, func(ctx context.Context, d job.Draft) error {
		source = d.Source
		c, quiz, err := r.examine(ctx, BuildOptions{Source: d.Source, Title: d.Title, About: r.About, Compiler: r.Compiler, Task: task, MinTools: o.MinTools})
		if quiz != nil {
			var gate bundle.Gate
			gate, err = r.reader.Read(ctx, quiz, log)
			c.Admission.Gates = append(c.Admission.Gates, gate)
		}
		if err != nil {
			return reject.note(leaveForLater(err))
		}
		admitted = &c
		return nil
	})
	log.Charge(&p)
	p.Setter, p.Request = r.setter.Name, o.request
	p.Passage, p.PassageHash, p.Domain = o.Passage.ID, o.Passage.Hash(), o.Passage.Domain
	refusal, refused := errors.AsType[*job.Refusal](err)
	switch {
	case refused:
		reject.Provenance, reject.Reason = p, refusal.Reason
		return outcome{reject: reject}, r.storeReject(o, reject, source)
	case errors.Is(err, job.ErrStopped) || errors.Is(err, errUnread):
		return outcome{}, err
	case err != nil:
		return outcome{}, fmt.Errorf("%s: %w", o.name, err)
	case admitted == nil:
		return outcome{}, fmt.Errorf("bug in the %s setter: it ended %s with no guest admitted", r.setter.Name, o.name)
	}
	admitted.Provenance, admitted.Manifest.Style = p, o.Style
	entry, err := r.storeBundle(o, admitted)
	return outcome{entry: entry}, err
}

// examine does all the judging that takes a core. It returns a quiz if a reader is still to pass the draft.
func (r *run) examine(ctx context.Context, o BuildOptions) (c bundle.Contents, quiz *reader.Quiz, err error) {
	if err := r.cores.Acquire(ctx, 1); err != nil {
		return c, nil, err
	}
	defer r.cores.Release(1)
	if c, err = admit(ctx, o); err == nil && r.reader != nil {
		quiz, err = reader.Prepare(ctx, c, o.Task, 0, episode.Options{Families: o.Families})
	}
	return c, quiz, err
}

// A Reject is a bundle that was asked for and not admitted. It is kept as
// rejects/NAME.json, beside its last source.
type Reject struct {
	Name   string           `json:"name"`
	Family string           `json:"family"`
	Rules  mechanisms.Rules `json:"rules"`
	Size   mechanisms.Size  `json:"size"`
	// Seed drew the pinned task.
	Seed       uint64            `json:"seed"`
	Provenance bundle.Provenance `json:"provenance"`
	// Reason is why the setter gave up. Diagnostics or Failures is the verdict on its last source.
	Reason      string               `json:"reason"`
	Diagnostics compiler.Diagnostics `json:"diagnostics,omitempty"`
	Failures    Failures             `json:"failures,omitempty"`
}

// note records why a draft was not admitted, and returns what its setter is told.
func (r *Reject) note(err error) error {
	r.Diagnostics, _ = errors.AsType[compiler.Diagnostics](err)
	r.Failures, _ = errors.AsType[Failures](err)
	_, unloadable := errors.AsType[*sandbox.Refusal](err)
	switch {
	case r.Failures != nil:
		return &job.Refusal{Reason: r.Failures.Withheld().Error()}
	case r.Diagnostics != nil || unloadable:
		return &job.Refusal{Reason: err.Error()}
	}
	return err
}
