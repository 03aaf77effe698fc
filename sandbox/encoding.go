package sandbox

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"

	"github.com/orrery/orrery/sandbox/internal/image"
)

// The encoding of a state is the magic text, three bytes of versions, the
// module's hash, the digest of its base if it has one, a little-endian uint64
// each for the pages, the clock, the random stream and every global, and then
// the memory.
const (
	stateMagic    = "orrstate"
	formatWhole   = 1
	formatLayered = 2
)

// encodedSize estimates the length of the encoding.
func (s *saved) encodedSize() int {
	size := s.memory.Own()
	if s.base == nil {
		size = s.memory.Size()
	}
	return 256 + size + size/16
}

// encode takes spill as [image.Image.Append] does.
func (s *saved) encode(capacity int, spill func([]byte)) []byte {
	format, baseDigest, base := byte(formatWhole), []byte(nil), image.Image{}
	if s.base != nil {
		format, baseDigest, base = formatLayered, s.base.digest[:], s.base.memory
	}
	b := append(make([]byte, 0, capacity), stateMagic...)
	b = append(b, format, byte(s.shape.versions.ABI), byte(s.shape.versions.FuelTable))
	b = append(append(b, s.shape.hash[:]...), baseDigest...)
	for _, words := range [][]uint64{{uint64(s.memory.Pages), s.world.clock, s.world.random}, s.globals} {
		for _, w := range words {
			b = binary.LittleEndian.AppendUint64(b, w)
		}
	}
	return s.memory.Append(b, base, spill)
}

// Restore decodes a state of this module, which has no base, from untrusted
// bytes. Its error is a [*Refusal].
func (m *Module) Restore(data []byte) (State, error) { return m.RestoreOver(State{}, data) }

// RestoreOver decodes, from untrusted bytes, a state that derives from base
// or is base itself. It costs only what differs between the two. With the zero
// State as the base it is [Module.Restore]. Its error is a [*Refusal].
func (m *Module) RestoreOver(base State, data []byte) (State, error) {
	if base.saved != nil && !m.owns(base) {
		return State{}, refuse("the base is not a state of this module")
	}
	over, rest, err := m.readHeader(data)
	if err != nil {
		return State{}, err
	}
	switch base = base.AsBase(); {
	case base.saved == nil && over == nil:
	case base.saved == nil:
		return State{}, refuse("the state holds only its changes from the base %.8x, and no base was given", over)
	case bytes.Equal(over, base.saved.digest[:]):
	case sha256.Sum256(data) == *base.saved.digest:
		return base, nil
	case over == nil:
		return State{}, refuse("the state was saved with no base, and not over the base %.8x", base.Digest())
	default:
		return State{}, refuse("the state was saved over the base %.8x, and not over %.8x", over, base.Digest())
	}
	s, err := m.decodeState(base.saved, rest)
	if err != nil {
		return State{}, refuse("the state is not valid: %v", err)
	}
	return State{s}, nil
}

// readHeader returns the digest of a state's base, if it has one, and what follows.
func (m *Module) readHeader(data []byte) (base, rest []byte, err error) {
	data, ok := bytes.CutPrefix(data, []byte(stateMagic))
	if !ok {
		return nil, nil, refuse("not a saved state")
	}
	const versions, short = 3, "the state is not valid: it is cut short"
	if len(data) < versions+sha256.Size {
		return nil, nil, refuse(short)
	}
	format, need := data[0], Versions{ABI: int(data[1]), FuelTable: int(data[2])}
	if format != formatWhole && format != formatLayered || need.ABI > ABI || need.FuelTable > FuelTable {
		return nil, nil, refuse("the state has format, ABI and fuel table versions %d, and this program reads up to %d",
			data[:versions], []int{formatLayered, ABI, FuelTable})
	}
	if data, ok = bytes.CutPrefix(data[versions:], m.shape.hash[:]); !ok {
		return nil, nil, refuse("the state was saved from another module")
	}
	switch {
	case need != m.shape.versions:
		return nil, nil, refuse("the state is not valid: its versions are not its module's")
	case format == formatWhole:
		return nil, data, nil
	case len(data) < sha256.Size:
		return nil, nil, refuse(short)
	}
	return data[:sha256.Size], data[sha256.Size:], nil
}

func (m *Module) decodeState(base *saved, data []byte) (*saved, error) {
	words := make([]uint64, 3+len(m.shape.globals))
	n, err := binary.Decode(data, binary.LittleEndian, words)
	if err != nil {
		return nil, errors.New("it is cut short")
	}
	var under image.Image
	if base != nil {
		under = base.memory
	} else {
		under = m.pool.Load().staticData().Cleared()
	}
	pages := words[0]
	if pages < uint64(max(m.shape.pages.Min, under.Pages)) || pages > uint64(m.shape.pages.Max) {
		return nil, errors.New("its memory has a size that the module cannot have")
	}
	// A base may have been made under a larger budget than the module's limit.
	if err := m.limits.admit(uint32(pages)); err != nil && pages > uint64(under.Pages) {
		return nil, err
	}
	s := &saved{shape: m.shape, base: base, world: world{clock: words[1], random: words[2]}, globals: words[3:]}
	for i, g := range m.shape.globals {
		if s.globals[i]&^mask(g.Type) != 0 {
			return nil, errors.New("a global is wider than its type")
		}
	}
	s.memory, err = image.Parse(data[n:], uint32(pages), under)
	return s, err
}
