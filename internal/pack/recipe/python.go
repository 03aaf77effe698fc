package recipe

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/orrery/orrery/internal/pack"
)

const library = "lib/python3.13"

// leftOut are the parts of CPython's library that need a screen, a process or a missing C module, and its tests.
var leftOut = strings.Fields(`__hello__.py __phello__ _pyrepl antigravity.py ctypes curses ensurepip idlelib pydoc_data
	site-packages test tkinter turtle.py turtledemo venv`)

// forPydoc is what it imports from among those.
var forPydoc = []string{"_pyrepl/__init__.py", "_pyrepl/pager.py"}

// licences are the texts that go with the code in main.wasm, by the name that each has in a pack.
var licences = map[string]string{
	"cpython":        "cpython/LICENSE",
	"cpython-parts":  "cpython/Doc/license.rst",
	"expat":          "cpython/Modules/expat/COPYING",
	"zlib":           "zlib/src/zlib/LICENSE",
	"zig":            "zig/LICENSE",
	"musl":           "zig/lib/libc/musl/COPYRIGHT",
	"wasi-libc":      "zig/lib/libc/wasi/LICENSE",
	"wasi-libc-mit":  "zig/lib/libc/wasi/LICENSE-MIT",
	"wasi-libc-llvm": "zig/lib/libc/wasi/LICENSE-APACHE-LLVM",
}

// A variant is what a pack adds to CPython.
type variant struct {
	sources  []source
	modules  []string                    // for moduleTable
	archives []string                    // to link
	check    func(context.Context) error // of the host, before anything is fetched
	// prepare makes the archives, and adds to the folders root and licences.
	prepare func(*build, context.Context, *interpreter) error
}

// python builds a pack's file. The folder root becomes its files.
func (b *build) python(ctx context.Context, name string, v variant, zig source) ([]byte, error) {
	if err := b.layOut(ctx, v, zig); err != nil {
		return nil, err
	}
	units, err := b.units()
	if err != nil {
		return nil, err
	}
	if err := b.compile(ctx, units); err != nil {
		return nil, err
	}
	// Two modules share CPython's objects: a plain program that helps to build, and the pack's own.
	helper, err := b.startInterpreter(ctx, pick(units, func(file string) bool {
		return !under(file, "c", "generated") || under(file, "c/start.c", "c/wait.c", "c/lock.c", "c/compiler.c", "generated/plain.c")
	}))
	if err != nil {
		return nil, err
	}
	defer helper.engine.Close(ctx)
	if v.prepare != nil {
		if err := v.prepare(b, ctx, helper); err != nil {
			return nil, err
		}
	}
	wasm, err := b.link(ctx, "reactor", append(pick(units, func(file string) bool {
		return !under(file, "c/compiler.c", "generated/plain.c")
	}), v.archives...))
	if err != nil {
		return nil, err
	}
	if err := b.compileLibrary(ctx, helper); err != nil {
		return nil, err
	}
	files, err := b.collect("root", "compiled")
	if err != nil {
		return nil, err
	}
	texts, err := b.collect("licences")
	if err != nil {
		return nil, err
	}
	return pack.Encode(pack.Info{Name: name, Version: pythonVersion}, wasm, files, texts)
}

// layOut unpacks the sources, and writes the files that configure would.
func (b *build) layOut(ctx context.Context, v variant, zig source) error {
	archives := []struct {
		source
		visit visitor
	}{
		{cpythonSource, b.sortCPython},
		{zig, into(b.path("zig"), unusedByZig)},
		{sqliteSource, into(b.path("sqlite"), func(name string) bool { return !under(name, "sqlite3") })},
		{zlibSource, into(b.path("zlib"), func(name string) bool { return !under(name, "src/zlib") })},
		{zonesSource, b.sortZones},
	}
	step := b.progress("unpacking", len(archives))
	var g errgroup.Group
	for _, a := range archives {
		g.Go(func() error {
			defer step()
			return b.unpack(ctx, a.source, a.visit)
		})
	}
	if err := g.Wait(); err != nil {
		return err
	}
	if err := os.Chmod(b.path("zig/zig"), 0o755); err != nil {
		return err
	}
	if err := os.CopyFS(b.dir, embedded); err != nil {
		return err
	}
	for _, e := range edits {
		if err := b.apply(e); err != nil {
			return err
		}
	}
	for name, file := range licences {
		if err := b.copy(file, "licences/"+name); err != nil {
			return err
		}
	}
	for name, text := range map[string]string{"pyconfig.h": configHeader(), "plain.c": moduleTable(), "modules.c": moduleTable(v.modules...)} {
		if err := b.write("generated/"+name, text); err != nil {
			return err
		}
	}
	return b.copy("py/sysconfigdata.py", path.Join("root", library, "_sysconfigdata__wasi_wasm32-wasi.py"))
}

func (b *build) sortCPython(name string, content io.Reader) error {
	_, file, _ := strings.Cut(name, "/")
	module, ok := strings.CutPrefix(file, "Lib/")
	if ok && path.Ext(module) == ".py" && (!under(module, leftOut...) || under(module, forPydoc...)) {
		return create(b.path(path.Join("root", library, module)), content)
	}
	if under(file, "Include", "Modules", "Objects", "Parser", "Python", "LICENSE", "Doc/license.rst") {
		return create(b.path("cpython/"+file), content)
	}
	return nil
}

func (b *build) sortZones(name string, content io.Reader) error {
	if zone, ok := strings.CutPrefix(name, "tzdata/zoneinfo/"); ok && path.Ext(zone) != ".py" {
		return create(b.path("root/usr/share/zoneinfo/"+zone), content)
	}
	if isLicence(name) {
		return create(b.path("licences/tzdata/"+path.Base(name)), content)
	}
	return nil
}

func (b *build) copy(from, to string) error {
	text, err := os.ReadFile(b.path(from))
	if err != nil {
		return err
	}
	return b.write(to, string(text))
}

// collect reads the files of some folders as one, leaving out Python source.
func (b *build) collect(dirs ...string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, dir := range dirs {
		names, err := b.list(dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if path.Ext(name) == ".py" {
				continue
			}
			if files[name], err = fs.ReadFile(os.DirFS(b.path(dir)), name); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}
