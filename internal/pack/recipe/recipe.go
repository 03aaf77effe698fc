// Package recipe builds the language packs from pinned sources. It needs no shell, make or
// Python, and gives the same bytes wherever it runs. docs/packs.md describes the result.
package recipe

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/orrery/orrery/internal/cache"
	"github.com/orrery/orrery/internal/pack"
)

var variants = map[string]variant{pack.Python: {}, pack.PythonFull: withPydantic}

// Names lists the packs that can be built.
func Names() []string { return slices.Sorted(maps.Keys(variants)) }

// Version is that of the language in each of them.
const Version = pythonVersion

// A Progress is told of each stage as it begins. It returns a function for
// each finished step to call, which must be safe for concurrent use.
type Progress func(stage string, steps int) (step func())

// Options are those of [Install].
type Options struct {
	// Sources is a folder that has the source files. If it is empty, they are downloaded into the cache.
	Sources  string
	Progress Progress
}

// Install builds a pack into the user's cache and returns its path, unless it finds
// the one that it would build. Installs that share a cache take turns.
func Install(ctx context.Context, name string, o Options) (_ *pack.Pack, path string, err error) {
	v, ok := variants[name]
	if !ok {
		return nil, "", fmt.Errorf("there is no pack %q: choose %s", name, strings.Join(Names(), " or "))
	}
	if p, path, err := installed(name); p != nil {
		return p, path, err
	}
	dir, err := cache.Dir()
	if err != nil {
		return nil, "", err
	}
	lock, err := takeTurn(ctx, dir, o.Progress)
	if err != nil {
		return nil, "", err
	}
	defer lock.Close()
	if p, path, err := installed(name); p != nil {
		return p, path, err
	}
	p, err := o.build(ctx, dir, name, v)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", name, err)
	}
	path, err = pack.Install(p)
	return p, path, err
}

// installed looks for the pack that this release builds, and sees that no other of its name comes first.
func installed(name string) (*pack.Pack, string, error) {
	places := slices.DeleteFunc(pack.Places(), func(at pack.Place) bool { return at.Name != name })
	for i, at := range places {
		p, err := at.Open()
		if err != nil || !p.Current() {
			continue
		}
		if i > 0 {
			at.Path, err = pack.Install(p)
		}
		return p, at.Path, err
	}
	return nil, "", nil
}

func takeTurn(ctx context.Context, dir string, progress Progress) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "build.lock"))
	held, err := lock.TryLock()
	if err == nil && !held {
		defer progress("waiting for another install", 1)()
		_, err = lock.TryLockContext(ctx, time.Second/4)
	}
	return lock, err
}

func (o Options) build(ctx context.Context, dir, name string, v variant) (*pack.Pack, error) {
	zig, err := zigSource()
	if err == nil && v.check != nil {
		err = v.check(ctx)
	}
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir) // as the compilers see it, who must leave it out of their output
	}
	if err != nil {
		return nil, err
	}
	b := &build{dir: filepath.Join(dir, "build"), progress: o.Progress}
	sources := append([]source{cpythonSource, sqliteSource, zlibSource, zonesSource, zig}, v.sources...)
	if b.archives, err = o.gather(ctx, filepath.Join(dir, "sources"), sources); err != nil {
		return nil, err
	}

	if err := os.RemoveAll(b.dir); err != nil { // an install that was killed leaves it
		return nil, err
	}
	defer os.RemoveAll(b.dir)
	log, err := os.Create(filepath.Join(dir, "build.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	b.log = log
	file, err := b.python(ctx, name, v, zig)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("%w; see %s", err, log.Name())
	}
	return pack.Open(file)
}

// gather returns the path of a checked copy of each source, by its file's name.
func (o Options) gather(ctx context.Context, downloads string, sources []source) (_ map[string]string, err error) {
	step := o.Progress("getting sources", len(sources))
	archives := map[string]string{}
	var faults []error // all are told, so that a folder can be filled in one go
	for _, s := range sources {
		if o.Sources != "" {
			archives[s.file], err = s.findIn(o.Sources)
			faults = append(faults, err)
		} else if archives[s.file], err = s.fetch(ctx, downloads); err != nil {
			return nil, err
		}
		step()
	}
	return archives, errors.Join(faults...)
}
