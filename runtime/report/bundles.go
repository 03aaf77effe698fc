package report

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"

	"github.com/orrery/orrery/internal/runfolder"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

var errNoBundle = errors.New("its bundle was not found")

// bundles finds the bundles of traces. It is safe for concurrent use.
type bundles struct {
	options Options
	local   []*episode.Library
	// fetching guards sources, and lets one fetch run at a time.
	fetching sync.Mutex
	sources  map[string]fetched
}

type fetched struct {
	library *episode.Library
	err     error
}

func openLibrary(path string) (*episode.Library, error) {
	return episode.OpenLibrary(path, 32*runtime.GOMAXPROCS(0))
}

func openBundles(o Options, paths []string) (*bundles, error) {
	b := &bundles{options: o, sources: map[string]fetched{}}
	if o.Bundles != "" {
		library, err := openLibrary(o.Bundles)
		if err != nil {
			return nil, err
		}
		b.local = append(b.local, library)
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			continue
		}
		places, err := runfolder.Bundles(path)
		if err != nil {
			return nil, err
		}
		for _, place := range places {
			// A folder need hold no bundles, and those that it names may have moved.
			if library, err := openLibrary(place); err == nil {
				b.local = append(b.local, library)
			}
		}
	}
	return b, nil
}

// begin starts a trace's episode again in its own bundle, and returns that bundle's title too.
func (b *bundles) begin(ctx context.Context, t *trace.Trace) (*episode.Episode, string, error) {
	library, err := b.libraryOf(t)
	if err != nil {
		return nil, "", err
	}
	options := b.options.Sandbox
	options.Limits = t.Limits
	env, err := library.Load(ctx, t.Bundle, options)
	if err != nil {
		return nil, "", err
	}
	ep, err := env.Resume(ctx, t, 0)
	return ep, env.Manifest().Title, err
}

func (b *bundles) libraryOf(t *trace.Trace) (*episode.Library, error) {
	for _, library := range b.local {
		if _, ok := library.Find(t.Bundle); ok {
			return library, nil
		}
	}
	if t.Source == "" || b.options.Fetch == nil {
		return nil, errNoBundle
	}
	b.fetching.Lock()
	defer b.fetching.Unlock()
	f, ok := b.sources[t.Source]
	if !ok {
		path, err := b.options.Fetch(t.Source)
		if err == nil {
			f.library, err = openLibrary(path)
		}
		if err != nil {
			f.err = fmt.Errorf("its source could not be fetched: %w", err)
		}
		b.sources[t.Source] = f
	}
	return f.library, f.err
}
