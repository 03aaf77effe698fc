package recipe

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/parallel"
)

// The features are those that the sandbox takes.
const target = "-target wasm32-wasi -mcpu=mvp+bulk_memory+sign_ext+nontrapping_fptoint+mutable_globals "

// zig puts the stack first in memory, so that its overflow traps and harms no data.
const linking = "-O2 -s -Wl,-z,stack-size=1048576 -lwasi-emulated-signal -lwasi-emulated-getpid -lwasi-emulated-process-clocks"

const platform = runtime.GOOS + "/" + runtime.GOARCH

func zigSource() (source, error) {
	s, ok := zigSources[platform]
	if !ok {
		return s, fmt.Errorf("a pack cannot be built on %s: build it on Linux or macOS, and install the file", platform)
	}
	return s, nil
}

// unusedByZig matches most of what zig carries for other targets and languages.
func unusedByZig(name string) bool {
	if under(name, "lib/libc/include") {
		return !under(name, "lib/libc/include/wasm-wasi-musl", "lib/libc/include/generic-musl")
	}
	return under(name, "lib/libc/mingw", "lib/libc/glibc", "lib/libcxx", "lib/libcxxabi", "lib/libtsan", "lib/docs")
}

// cc runs zig's C compiler. It sees none of the user's environment, where CPATH and the like would change its output.
func (b *build) cc(ctx context.Context, flags string, files ...string) error {
	caches := []string{"ZIG_GLOBAL_CACHE_DIR=" + b.path("zig-cache"), "ZIG_LOCAL_CACHE_DIR=" + b.path("zig-cache")}
	return b.run(ctx, ".", caches, b.path("zig/zig"), slices.Concat([]string{"cc"}, strings.Fields(target+flags), files)...)
}

// A unit is one C file to compile.
type unit struct{ file, flags string }

func (u unit) object() string { return path.Join("objects", strings.TrimSuffix(u.file, ".c")+".o") }

// units lists the groups' files, in an order that is the same everywhere.
func (b *build) units() ([]unit, error) {
	var units []unit
	for _, g := range groups {
		for pattern := range strings.FieldsSeq(g.files) {
			files, err := b.glob(path.Join(g.dir, pattern+".c"))
			if err != nil {
				return nil, err
			}
			for _, file := range files {
				if !slices.Contains(strings.Fields(g.except), file[len(g.dir+"/"):len(file)-len(".c")]) {
					units = append(units, unit{file, g.flags})
				}
			}
		}
	}
	return units, nil
}

func (b *build) compile(ctx context.Context, units []unit) error {
	step := b.progress("compiling C", len(units))
	return parallel.Each(ctx, 0, slices.Values(units), func(ctx context.Context, u unit) (unit, error) {
		if err := os.MkdirAll(filepath.Dir(b.path(u.object())), 0o755); err != nil {
			return u, err
		}
		const common = "-g0 -DNDEBUG -fno-sanitize=undefined -fno-strict-overflow -fvisibility=hidden "
		return u, b.cc(ctx, common+u.flags, "-ffile-prefix-map="+b.dir+"/=", "-c", u.file, "-o", u.object())
	}, func(unit) error {
		step()
		return nil
	})
}

// pick returns the objects of the units whose files match.
func pick(units []unit, match func(file string) bool) (objects []string) {
	for _, u := range units {
		if match(u.file) {
			objects = append(objects, u.object())
		}
	}
	return objects
}

// link makes a module, whose model is "command" or "reactor".
func (b *build) link(ctx context.Context, model string, objects []string) ([]byte, error) {
	out := model + ".wasm"
	if err := b.cc(ctx, linking+" -mexec-model="+model+" -o "+out, objects...); err != nil {
		return nil, err
	}
	return os.ReadFile(b.path(out))
}
