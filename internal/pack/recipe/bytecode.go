package recipe

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/parallel"
)

// shards is how many processes share the library. It is fixed, because marshal's
// output depends on what its process has compiled before.
const shards = 16

// compileLibrary makes a .pyc in the folder compiled for each .py file under root.
func (b *build) compileLibrary(ctx context.Context, python *interpreter) error {
	sources, err := b.list("root")
	if err != nil {
		return err
	}
	sources = slices.DeleteFunc(sources, func(file string) bool {
		return path.Ext(file) != ".py" || slices.ContainsFunc(importers, func(name string) bool { return importerFile(name) == file })
	})
	for _, file := range sources { // here, so that no shard's work depends on which comes first
		if err := os.MkdirAll(b.path(path.Join("compiled", path.Dir(file))), 0o755); err != nil {
			return err
		}
	}
	script, err := fs.ReadFile(embedded, "py/compile.py")
	if err != nil {
		return err
	}
	step := b.progress("compiling Python", shards)
	return parallel.Each(ctx, 0, parallel.Count(shards), func(ctx context.Context, shard int) (int, error) {
		var names strings.Builder
		for i := shard; i < len(sources); i += shards {
			names.WriteString("/" + sources[i] + "\n")
		}
		return shard, python.run(ctx, strings.NewReader(names.String()), string(script))
	}, func(int) error {
		step()
		return nil
	})
}
