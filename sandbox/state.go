package sandbox

import (
	"crypto/sha256"
	"errors"

	"github.com/orrery/orrery/sandbox/internal/image"
)

// A State is all that a guest keeps between calls: its memory, its mutable
// globals, and the positions of its clock and random stream. It never
// changes, so a copy is a fork. It shares unchanged memory with the state that
// it came from, and runs on any engine. The zero State belongs to no module.
type State struct {
	saved *saved
}

type saved struct {
	shape   *shape
	memory  image.Image
	globals []uint64
	world   world

	base   *saved    // what it is encoded against, or nil
	digest *[32]byte // set exactly if it is itself a base
}

// heirsBase returns the base of the states that calls make from s, or nil.
func (s *saved) heirsBase() *saved {
	if s.digest != nil {
		return s
	}
	return s.base
}

// bottom returns the lowest of the bases that s is or lies over, or nil.
func (s *saved) bottom() *saved {
	base := s.heirsBase()
	for base != nil && base.base != nil {
		base = base.base
	}
	return base
}

// AsBase returns the same state, with the same encoding and digest, marked as
// a base. It reads the whole state, to work out that digest once. The states
// that calls derive from a base are encoded as its digest and what differs
// from it, and [Module.RestoreOver] reads them. Such a state can be a base in turn.
func (s State) AsBase() State {
	if s.saved == nil || s.saved.digest != nil {
		return s
	}
	base := *s.saved
	base.memory, base.digest = base.memory.AsFloor(), new(s.Digest())
	return State{&base}
}

// Size returns the bytes of memory that the state holds, in blocks that are
// not all zeros, whether or not other states share them.
func (s State) Size() int {
	if s.saved == nil {
		return 0
	}
	return s.saved.memory.Size()
}

// Own returns, in constant time, about the bytes of heap that the state's
// memory holds beyond its base or, if it has none, beyond the module's static
// data. A base holds nothing beyond itself.
func (s State) Own() int {
	if s.saved == nil {
		return 0
	}
	return s.saved.memory.Own()
}

// Digest returns the SHA-256 of the state's encoding, or zeros for the zero State.
func (s State) Digest() (digest [32]byte) {
	if s.saved == nil {
		return digest
	}
	if s.saved.digest != nil {
		return *s.saved.digest
	}
	const spillAt = 2 << 20
	size := s.saved.encodedSize()
	if size < spillAt {
		return sha256.Sum256(s.saved.encode(size, nil))
	}
	h := sha256.New()
	h.Write(s.saved.encode(spillAt, func(part []byte) { h.Write(part) }))
	return [32]byte(h.Sum(nil))
}

// MarshalBinary encodes the state for [Module.Restore] or, if it derives from
// a base, for [Module.RestoreOver]. Equal states over the same base give equal bytes.
func (s State) MarshalBinary() ([]byte, error) {
	if s.saved == nil {
		return nil, errors.New("the zero State cannot be saved")
	}
	return s.saved.encode(s.saved.encodedSize(), nil), nil
}
