package python

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/sandbox"
)

// IsBytecode reports whether a path is one that [Compile] may add.
func IsBytecode(name string) bool { return path.Base(path.Dir(name)) == "__pycache__" }

// Compile returns the files, which are below the root and include a runtime, with bytecode beside each
// source that compiles. It runs none of them but the runtime, and the same files always give the same bytes.
func Compile(ctx context.Context, p *pack.Pack, sources Files) (Files, error) {
	// The runtime goes first, so that its bytecode is the same in every bundle.
	var own, others []string
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		switch {
		case path.Ext(name) != ".py":
		case strings.HasPrefix(name, abi.RuntimeFolder):
			own = append(own, "/"+name)
		default:
			others = append(others, "/"+name)
		}
	}
	root := maps.Clone(sources)
	root["first"], root["rest"] = []byte(strings.Join(own, "\x00")), []byte(strings.Join(others, "\x00"))
	out, err := output("compiling", func(stdout, stderr io.Writer) (sandbox.Result, error) {
		return run(ctx, p, root, command{argv: []string{"/" + abi.RuntimeFolder + "orrery_compile.py", "/first", "/rest"}}, "", roomy, stdout, stderr)
	})
	all := maps.Clone(sources)
	for err == nil && len(out) > 0 {
		// Each file is its path, a NUL, its size, a NUL and its bytes.
		parts := bytes.SplitN(out, []byte{0}, 3)
		size := -1
		if len(parts) == 3 {
			size, _ = strconv.Atoi(string(parts[1]))
		}
		if size <= 0 || size > len(parts[2]) {
			return nil, errors.New("the language pack's compiler gave no bytecode")
		}
		all[strings.TrimPrefix(string(parts[0]), "/")], out = parts[2][:size], parts[2][size:]
	}
	return all, err
}
