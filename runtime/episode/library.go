package episode

import (
	"context"
	"fmt"
	"slices"

	"github.com/orrery/orrery/runtime/bundle"
)

// A Library is a bundle or a folder of them, loaded as they are needed. It is safe
// for concurrent use.
type Library struct {
	path  string
	files []bundle.File
	// byKey finds a file by its name or its ID.
	byKey  map[string]bundle.File
	loaded memo[libraryKey, *Environment]
}

type libraryKey struct {
	id      string
	options Options
}

// OpenLibrary lists the bundles at a path. It keeps up to the given number loaded.
func OpenLibrary(path string, keep int) (*Library, error) {
	found, err := bundle.List(path)
	if err != nil {
		return nil, err
	}
	l := &Library{path: path, files: found, byKey: map[string]bundle.File{}, loaded: newMemo[libraryKey, *Environment](keep)}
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
	return l.loaded.get(libraryKey{f.ID, options}, func() (*Environment, error) {
		env, err := Open(ctx, f.Path, options)
		if err == nil && env.id != f.ID {
			return nil, fmt.Errorf("%s: the file has changed since its folder was listed", f.Path)
		}
		return env, err
	})
}
