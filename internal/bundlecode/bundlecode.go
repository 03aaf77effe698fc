// Package bundlecode finds the code of a bundle's guest and checker, whichever language they have.
package bundlecode

import (
	"maps"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/runtime/bundle"
)

// Pack returns the language pack that a bundle carries or names, or nil if it needs none.
func Pack(c *bundle.Contents) (*pack.Pack, error) {
	switch l := c.Manifest.Language; {
	case l == nil:
		return nil, nil
	case c.Pack == nil:
		return pack.FindExact(l.Pack, l.Digest)
	}
	return pack.Open(c.Pack)
}

// Of returns the guest, and the checker or nil. The guest never sees the checker's files.
func Of(c *bundle.Contents) (guest, checker abi.Code, err error) {
	p, err := Pack(c)
	if err != nil {
		return nil, nil, err
	}
	l := c.Manifest.Language
	if guest = abi.Wasm(c.Wasm); c.Files != nil && p != nil {
		guest = abi.Source{Pack: p, Files: c.Files, Entry: l.Entry, Date: l.Date}
	}
	if c.CheckerWasm != nil {
		checker = abi.Wasm(c.CheckerWasm)
	} else if c.CheckerFiles != nil && p != nil {
		all := maps.Clone(c.CheckerFiles)
		maps.Copy(all, c.Files)
		checker = abi.Source{Pack: p, Files: all, Entry: l.CheckerEntry, Checker: true, Date: l.Date}
	}
	return guest, checker, nil
}
