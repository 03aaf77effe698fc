package admission

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

// A short episode has up to this many of the opening reads, and of the calls after them.
const shortReads, shortCalls = 3, 10

// checkRepeatable plays a short episode on the compiler and on the interpreter.
func (x *examination) checkRepeatable() error {
	interpreted, unload, err := x.interpreted()
	if err != nil {
		return err
	}
	defer unload()
	steps, setup, reads := x.sample.ep.Steps(), episode.Setup{Task: x.sample.task}, 0
	if x.sample.read != nil {
		reads = x.sample.read.ep.Calls()
	}
	short := append(steps[:min(reads, shortReads)], steps[reads:min(len(steps), reads+shortCalls)]...)
	return x.compare(x.env, interpreted, setup, short)
}

// interpreted returns the bundle on the second engine, and a function that frees its code. Python there
// would be an interpreter on an interpreter, a thousand times slower than native, so a guest that
// runs on a pack is only loaded again. The pack's own tests compare the engines.
func (x *examination) interpreted() (_ *episode.Environment, unload func(), _ error) {
	engine := sandbox.Interpreter
	if x.bundle.Manifest.Language != nil {
		engine = sandbox.Wazero
	}
	module, err := x.guest.Module.On(engine)
	if err != nil {
		return nil, nil, err
	}
	env, err := x.env.Twin(x.ctx, x.bundle, engine)
	return env, func() { x.unload(module) }, err // the environment shares its code
}

// repeated says where the digests were found to agree.
func (x *examination) repeated(onInterpreter string) bundle.Gate {
	if x.bundle.Manifest.Language != nil {
		return passed(Repeatable, "the same calls give the same digest again")
	}
	return passed(Repeatable, "%s", onInterpreter)
}

// digestOf covers all that has happened in an episode, at no cost for checking it.
func digestOf(ep *episode.Episode) (string, error) {
	snapshot, err := ep.Snapshot()
	return fmt.Sprintf("%x", sha256.Sum256(snapshot)), err
}

func (x *examination) compare(first, second *episode.Environment, setup episode.Setup, calls []trace.Step) error {
	var digests [2]string
	var ep *episode.Episode
	for i, env := range []*episode.Environment{first, second} {
		var err error
		if ep, err = env.Start(x.ctx, setup); err != nil {
			return err
		}
		for _, call := range calls {
			_, callErr := ep.Call(x.ctx, call.Tool, call.Arguments)
			err = errors.Join(err, callErr)
		}
		digest, digestErr := digestOf(ep)
		if err := errors.Join(err, digestErr); err != nil {
			return err
		}
		digests[i] = digest
	}
	if digests[0] == digests[1] {
		return nil
	}
	return fail(Repeatable, "the same calls give the digest %.12s on wazero and %.12s on the interpreter. "+
		"No guest should be able to do that, so please report it as a bug in Orrery.", digests[0], digests[1]).in(&session{opening: x.sample.opening, ep: ep})
}
