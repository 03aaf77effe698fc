// Package report turns trace files into one self-contained HTML page.
//
// The overview is HTML that is written here. Episodes and tasks are stored in the page as compressed
// JSON, with an index of their words, and the scripts in the folder "page" unpack what a reader asks for.
package report

import (
	"context"
	"io"

	"github.com/orrery/orrery/internal/parallel"
	"github.com/orrery/orrery/internal/runfolder"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/internal/tracefile"
	"github.com/orrery/orrery/runtime/trace"
)

// Write writes the page for trace files, folders of them, and folders that an evaluation wrote.
// Progress, if set, is told how many episodes have been read.
func Write(ctx context.Context, w io.Writer, paths []string, progress func(done int)) error {
	return WriteBy(ctx, trace.Clipped, w, paths, progress)
}

// WriteBy is [Write] under any reward.
func WriteBy(ctx context.Context, reward trace.Reward, w io.Writer, paths []string, progress func(done int)) error {
	return Options{Reward: reward, Progress: progress}.Write(ctx, w, paths)
}

// Options says how a page is made.
type Options struct {
	// Reward is the one that the page shows and sorts by.
	Reward trace.Reward
	// Bundles, if set, is a bundle or a folder of them. An episode's own bundle gives its instruction,
	// its tools and the best play as tool calls. It is looked for here, and then in the folders
	// among the paths. Sandbox says how bundles are loaded.
	Bundles string
	Sandbox episode.Options
	// Progress, if set, is told how many episodes have been read.
	Progress func(done int)
	// Fetch, if set, returns the path of the bundles of a trace's source. It is called once for each
	// source whose bundle is nowhere else.
	Fetch func(source string) (path string, err error)
	// Warn, if set, is told of bundles that are missing or cannot be played. The page is written without them.
	Warn func(error)
}

// Write is the package's [Write], with these options.
func (o Options) Write(ctx context.Context, w io.Writer, paths []string) error {
	if err := o.Reward.Check(); err != nil {
		return err
	}
	var inputs []runfolder.File
	for _, path := range paths {
		found, err := runfolder.Traces(path)
		if err != nil {
			return err
		}
		inputs = append(inputs, found...)
	}
	tasks, err := newTasks(o, paths)
	if err != nil {
		return err
	}
	c := newCollection()
	for _, file := range inputs {
		err := parallel.Ordered(ctx, 0, parallel.Number(tracefile.Distinct(file.Path)), func(ctx context.Context, e parallel.Numbered[*trace.Trace]) (*shown, error) {
			if e.Err != nil {
				return nil, e.Err
			}
			return show(ctx, e.Value, e.Number, o.Reward, tasks)
		}, func(s *shown) error {
			if o.Progress != nil {
				o.Progress(len(c.entries) + 1)
			}
			c.add(file, s)
			return nil
		})
		if err != nil {
			return err
		}
	}
	if o.Warn != nil {
		for _, warning := range c.warnings() {
			o.Warn(warning)
		}
	}
	return c.writePage(ctx, w, paths, o.Reward)
}
