package sandbox

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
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
}

// The encoding of a state is the magic text, three bytes of versions, the
// module's hash, a little-endian uint64 each for the pages, the clock, the
// random stream and every global, and then the memory.
const (
	stateMagic  = "orrstate"
	stateFormat = 1
)

var stateVersions = []byte{stateFormat, ABI, FuelTable}

// Size returns the bytes of memory that the state holds, in blocks that are
// not all zeros, whether or not other states share them.
func (s State) Size() int {
	if s.saved == nil {
		return 0
	}
	return s.saved.memory.Size()
}

// Digest returns the SHA-256 of the state's encoding, or zeros for the zero State.
func (s State) Digest() [32]byte {
	if s.saved == nil {
		return [32]byte{}
	}
	return sha256.Sum256(s.saved.encode())
}

// MarshalBinary encodes the state for [Module.Restore]. Equal states give equal bytes.
func (s State) MarshalBinary() ([]byte, error) {
	if s.saved == nil {
		return nil, errors.New("the zero State cannot be saved")
	}
	return s.saved.encode(), nil
}

func (s *saved) encode() []byte {
	size := s.memory.Size()
	b := append(make([]byte, 0, 256+size+size/16), stateMagic...)
	b = append(append(b, stateVersions...), s.shape.hash[:]...)
	for _, words := range [][]uint64{{uint64(s.memory.Pages), s.world.clock, s.world.random}, s.globals} {
		for _, w := range words {
			b = binary.LittleEndian.AppendUint64(b, w)
		}
	}
	return s.memory.Append(b)
}

// Restore decodes a state of this module from untrusted bytes. Its error is a [*Refusal].
func (m *Module) Restore(data []byte) (State, error) {
	data, ok := bytes.CutPrefix(data, []byte(stateMagic))
	if !ok {
		return State{}, refuse("not a saved state")
	}
	if n := len(stateVersions); len(data) >= n && !bytes.Equal(data[:n], stateVersions) {
		return State{}, refuse("the state has format, ABI and fuel table versions %d, and this program reads %d", data[:n], stateVersions)
	}
	if len(data) < len(stateVersions)+sha256.Size {
		return State{}, refuse("the state is not valid: it is cut short")
	}
	if data, ok = bytes.CutPrefix(data[len(stateVersions):], m.shape.hash[:]); !ok {
		return State{}, refuse("the state was saved from another module")
	}
	s, err := m.decodeState(data)
	if err != nil {
		return State{}, refuse("the state is not valid: %v", err)
	}
	return State{s}, nil
}

func (m *Module) decodeState(data []byte) (*saved, error) {
	words := make([]uint64, 3+len(m.shape.globals))
	n, err := binary.Decode(data, binary.LittleEndian, words)
	if err != nil {
		return nil, errors.New("it is cut short")
	}
	pages := words[0]
	if pages < uint64(m.shape.pages.Min) || pages > uint64(m.shape.pages.Max) {
		return nil, errors.New("its memory has a size that the module cannot have")
	}
	if err := m.limits.admit(uint32(pages)); err != nil {
		return nil, err
	}
	s := &saved{shape: m.shape, world: world{clock: words[1], random: words[2]}, globals: words[3:]}
	for i, g := range m.shape.globals {
		if s.globals[i]&^mask(g.Type) != 0 {
			return nil, errors.New("a global is wider than its type")
		}
	}
	s.memory, err = image.Parse(data[n:], uint32(pages), m.pool.Load().staticData())
	return s, err
}
