package recipe

import (
	"context"
	"fmt"
	"io"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

// An interpreter is c/compiler.c: the Python that a build needs, made of the same objects as
// the pack's. It sees the folder root as /, and the whole build as /work. Its clock and
// entropy are wazero's fixed ones.
type interpreter struct {
	engine wazero.Runtime
	code   wazero.CompiledModule
	config wazero.ModuleConfig
}

// importers are the modules that CPython needs before it can import.
var importers = []string{"_bootstrap", "_bootstrap_external"}

func importerFile(name string) string { return library + "/importlib/" + name + ".py" }

// startInterpreter links and loads it. The caller closes its engine.
func (b *build) startInterpreter(ctx context.Context, objects []string) (_ *interpreter, err error) {
	defer b.progress("linking", 1)()
	wasm, err := b.link(ctx, "command", objects)
	if err != nil {
		return nil, err
	}
	mounts := wazero.NewFSConfig().WithDirMount(b.path("root"), "/").WithDirMount(b.dir, "/work")
	in := &interpreter{engine: wazero.NewRuntime(ctx), config: wazero.NewModuleConfig().WithName("").WithFSConfig(mounts).WithStderr(b.log)}
	defer func() {
		if err != nil {
			_ = in.engine.Close(ctx)
		}
	}()
	wasi_snapshot_preview1.MustInstantiate(ctx, in.engine)
	if in.code, err = in.engine.CompileModule(experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), wasm); err != nil {
		return nil, err
	}
	for _, name := range importers {
		// CPython hides frames from tracebacks by these names.
		file := "/" + importerFile(name)
		if err := in.run(ctx, nil, "<frozen importlib."+name+">", file, file+"c"); err != nil {
			return nil, err
		}
	}
	return in, nil
}

func (in *interpreter) run(ctx context.Context, stdin io.Reader, args ...string) error {
	instance, err := in.engine.InstantiateModule(ctx, in.code, in.config.WithStdin(stdin).WithArgs(append([]string{"compiler"}, args...)...))
	if err != nil {
		return fmt.Errorf("running the new Python: %w", err)
	}
	return instance.Close(ctx)
}
