package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/orrery/orrery/internal/parallel"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
)

// A Bundle is what can be said of a bundle without playing it.
type Bundle struct {
	Name   string           `json:"name"`
	ID     string           `json:"id"`
	Family string           `json:"family"`
	Title  string           `json:"title,omitempty"`
	Size   mechanisms.Size  `json:"size,omitempty"`
	Rules  mechanisms.Rules `json:"rules,omitempty"`
	Tools  []episode.Tool   `json:"tools,omitempty"`
	// Listed marks a bundle with a task set. Only the description of one bundle has its Tasks.
	Listed  bool                 `json:"listed,omitempty"`
	Tasks   []episode.ListedTask `json:"tasks,omitempty"`
	Failure *Failure             `json:"failure,omitempty"`
}

// Count returns the number of bundles.
func (s *Store) Count() int { return len(s.library.Files()) }

// Find returns the file of a bundle's name or ID, or the first if the key is empty.
func (s *Store) Find(key string) (bundle.File, error) {
	f, ok := s.library.Find(cmp.Or(key, s.first))
	if !ok {
		return f, Failf(NotFound, "there is no bundle %.80q; GET /v1/bundles lists them", key)
	}
	return f, nil
}

func (s *Store) load(f bundle.File) (*episode.Environment, error) {
	env, err := s.library.Load(s.guests, f.ID, s.Sandbox)
	if err != nil {
		s.Log.Error("a bundle cannot be loaded", "bundle", f.Name, "error", err)
		return nil, Failf(BadBundle, "%v", err)
	}
	return env, nil
}

// Bundle describes one bundle, with the tools of a view.
func (s *Store) Bundle(key string, view mechanisms.View) (Bundle, error) {
	f, err := s.Find(key)
	if err != nil {
		return Bundle{}, err
	}
	return s.withTools(f, view)
}

// Tasks returns the task set of a bundle, if it has one.
func (s *Store) Tasks(key string) ([]episode.ListedTask, error) {
	f, err := s.Find(key)
	if err != nil {
		return nil, err
	}
	env, err := s.load(f)
	if err != nil {
		return nil, err
	}
	return env.Tasks(), nil
}

// Bundles describes them all. Tools cost a compilation of each guest.
func (s *Store) Bundles(ctx context.Context, view mechanisms.View, tools bool) (list []Bundle, err error) {
	describe := withoutTools
	if tools {
		describe = func(f bundle.File) (Bundle, error) { return s.withTools(f, view) }
	}
	err = parallel.Ordered(ctx, 0, slices.Values(s.library.Files()), func(_ context.Context, f bundle.File) (Bundle, error) {
		b, err := describe(f)
		if err != nil {
			b = Bundle{Name: f.Name, ID: f.ID, Failure: FailureOf(err)}
		}
		return b, nil
	}, func(b Bundle) error {
		list = append(list, b)
		return nil
	})
	return list, err
}

func (s *Store) withTools(f bundle.File, view mechanisms.View) (_ Bundle, err error) {
	defer recovered(&err)
	env, err := s.load(f)
	if err != nil {
		return Bundle{}, err
	}
	b := describe(f, env.Manifest())
	b.Tools = env.Tools(view)
	return b, nil
}

func withoutTools(f bundle.File) (Bundle, error) {
	b, err := bundle.Open(f.Path)
	if err != nil {
		return Bundle{}, Failf(BadBundle, "%v", err)
	}
	return describe(f, b.Manifest), nil
}

func describe(f bundle.File, m bundle.Manifest) Bundle {
	return Bundle{Name: f.Name, ID: f.ID, Family: m.Family, Title: m.Title, Size: m.Size, Rules: m.Rules, Listed: f.Listed}
}
