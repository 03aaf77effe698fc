package setter

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/bundlecode"
	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/internal/python"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/trace"
)

// Python is a guest or a checker in Python, or both. Files have relative paths with slashes.
type Python struct {
	// Files is the guest, and Entry its module, or that and its class as "shop:Shop".
	Files map[string][]byte
	Entry string
	// CheckerFiles is the checker, which the guest never sees, and CheckerEntry its module.
	CheckerFiles map[string][]byte
	CheckerEntry string
	// Packages is installed pure-Python packages that either may import.
	Packages map[string][]byte
	// Pack is "python" or "python-full". The default is the second only for code that imports pydantic.
	Pack string
	// Date is what the clock reads as each task starts. The default is noon UTC on 15 January 2026.
	Date time.Time
	// Thin has the bundle name its pack, and not carry it.
	Thin bool
}

// add compiles the Python into a bundle's contents.
func (p *Python) add(ctx context.Context, c *bundle.Contents) error {
	if p.Files == nil && p.CheckerFiles == nil {
		return nil
	}
	found, err := pack.Find(cmp.Or(p.Pack, python.PackFor(p.Files, p.CheckerFiles)))
	if err != nil {
		return err
	}
	sources := python.Runtime()
	python.Place(sources, python.App, p.Files)
	python.Place(sources, python.Site, p.Packages)
	python.Place(sources, python.Checker, p.CheckerFiles)
	maps.DeleteFunc(sources, func(name string, _ []byte) bool { return python.IsBytecode(name) })
	all, err := python.Compile(ctx, found, sources)
	if err != nil {
		return err
	}
	if c.Files = all; p.Files == nil {
		c.Files, c.CheckerFiles = nil, all
	} else if p.CheckerFiles != nil {
		c.CheckerFiles = maps.Clone(all)
		maps.DeleteFunc(c.CheckerFiles, func(name string, _ []byte) bool { return !strings.HasPrefix(name, python.Checker) })
		maps.DeleteFunc(c.Files, func(name string, _ []byte) bool { return strings.HasPrefix(name, python.Checker) })
	}
	c.Manifest.Language = &bundle.Language{
		Pack: found.Name, Version: found.Version, Digest: found.Digest,
		Entry: p.Entry, CheckerEntry: p.CheckerEntry, Date: cmp.Or(p.Date, python.DefaultDate).UTC(), Text: c.Files != nil,
	}
	if !p.Thin {
		c.Pack = found.Bytes()
	}
	return nil
}

// pythonLimits fills in what Python needs with a state of some size. It takes about thirty times
// the fuel of Go, and a call's lasts about two seconds.
func pythonLimits(l *trace.Limits, size int64) {
	const callFuel, onceFuel, memory = 5_000_000_000, 30_000_000_000, 256 << 20
	const fuelPerByte, memoryPerByte = 3000, 40
	if size <= largestWhole {
		size = 0
	}
	l.Fuel = cmp.Or(l.Fuel, callFuel)
	l.Memory = cmp.Or(l.Memory, min(memory+memoryPerByte*size, mostMemory))
	for _, fuel := range []*int64{&l.LoadFuel, &l.StartFuel, &l.CheckFuel} {
		*fuel = cmp.Or(*fuel, min(onceFuel+fuelPerByte*size, mostFuel))
	}
}

// refusedSource returns the diagnostics of a fault in which an interpreter refused its source.
func refusedSource(err error) (compiler.Diagnostics, bool) {
	f, ok := errors.AsType[*abi.Fault](err)
	if !ok || f.Source == nil {
		return nil, false
	}
	return compiler.Diagnostics{compiler.Diagnostic(*f.Source)}, true
}

// checkPython is checkSource for all that a bundle's pack runs.
func checkPython(ctx context.Context, c *bundle.Contents) (Status, error) {
	p, err := bundlecode.Pack(c)
	switch {
	case err != nil:
		return Unchecked, err
	case !p.Known():
		return Unchecked, fmt.Errorf("its pack, %s %.12s, is not a known one", p.Name, p.Digest)
	}
	held := map[string][]byte{}
	maps.Copy(held, c.CheckerFiles)
	maps.Copy(held, c.Files)
	sources := maps.Clone(held)
	maps.DeleteFunc(sources, func(name string, _ []byte) bool { return python.IsBytecode(name) })
	runtime := maps.Clone(sources)
	maps.DeleteFunc(runtime, func(name string, _ []byte) bool { return !strings.HasPrefix(name, abi.RuntimeFolder) })
	if !maps.EqualFunc(runtime, python.Runtime(), bytes.Equal) {
		return Unchecked, errors.New("its Python runtime is not this release's")
	}
	compiled, err := python.Compile(ctx, p, sources)
	if err != nil {
		return Unchecked, err
	}
	for _, name := range slices.Sorted(maps.Keys(held)) {
		// Python would import bytecode that has no source, wherever it lay.
		if !bytes.Equal(held[name], compiled[name]) || strings.HasSuffix(name, ".pyc") && !python.IsBytecode(name) {
			return Failed, fmt.Errorf("its bytecode %.200q is not what its source compiles to", name)
		}
	}
	return Verified, nil
}
