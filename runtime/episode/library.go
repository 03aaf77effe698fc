package episode

import (
	"context"
	"fmt"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/orrery/orrery/runtime/bundle"
)

// A Library is a bundle or a folder of them, loaded as they are needed. It is safe
// for concurrent use.
type Library struct {
	path  string
	files []bundle.File
	// byKey finds a file by its name or its ID.
	byKey  map[string]bundle.File
	loaded *lru.Cache[libraryKey, *loading]
}

type libraryKey struct {
	id      string
	options Options
}

type loading struct {
	mu  sync.Mutex
	env *Environment
}

// OpenLibrary lists the bundles at a path. It keeps up to the given number loaded.
func OpenLibrary(path string, keep int) (*Library, error) {
	found, err := bundle.List(path)
	if err != nil {
		return nil, err
	}
	l := &Library{path: path, files: found, byKey: map[string]bundle.File{}, loaded: newCache[libraryKey, *loading](max(keep, 1))}
	for _, f := range found {
		l.byKey[f.Name] = f
	}
	// IDs go in last, so that no file's name can stand for another's ID.
	for _, f := range slices.Backward(found) {
		l.byKey[f.ID] = f
	}
	return l, nil
}

// Files lists the bundles in order of name.
func (l *Library) Files() []bundle.File { return slices.Clone(l.files) }

// Find returns the file of a bundle's name or ID.
func (l *Library) Find(key string) (bundle.File, bool) {
	f, ok := l.byKey[key]
	return f, ok
}

// Load returns the environment of a bundle's name or ID.
func (l *Library) Load(ctx context.Context, key string, options Options) (*Environment, error) {
	f, ok := l.Find(key)
	if !ok {
		return nil, fmt.Errorf("%s holds no bundle %.80q", l.path, key)
	}
	options.Limits = withDefaults(options.Limits)
	slot, ok := l.loaded.Get(libraryKey{f.ID, options})
	if !ok {
		slot = new(loading)
		if other, raced, _ := l.loaded.PeekOrAdd(libraryKey{f.ID, options}, slot); raced {
			slot = other
		}
	}
	slot.mu.Lock()
	defer slot.mu.Unlock()
	if slot.env == nil {
		env, err := Open(ctx, f.Path, options)
		if err != nil {
			return nil, err
		}
		if env.id != f.ID {
			return nil, fmt.Errorf("%s: the file has changed since its folder was listed", f.Path)
		}
		slot.env = env
	}
	return slot.env, nil
}
