package image

import (
	"encoding/binary"
	"errors"

	"github.com/orrery/orrery/internal/wasm"
)

const (
	word       = 8
	headerSize = 8
	spillSize  = 1 << 20
)

// Append appends each longest run of 8-byte words in which m differs from
// base, as its address, its length and its bytes, and then an empty run. Equal
// memories give equal bytes, however their images came to be.
//
// If spill is not nil, it is given what has gathered from time to time, and
// Append returns only the rest.
func (m Image) Append(out []byte, base Image, spill func([]byte)) []byte {
	le := binary.LittleEndian
	header, end := 0, -1 // of the last run: where its header is, and its end in memory
	var rooms [2]block
	base.tree.blockDifferences(&m.tree, func(address int, a, b cell) bool {
		was, now := a.bytes(&rooms[0]), b.bytes(&rooms[1])
		for at := 0; at < BlockSize; at += word {
			from := at
			for at < BlockSize && le.Uint64(now[at:]) != le.Uint64(was[at:]) {
				at += word
			}
			if at == from {
				continue
			}
			if address+from != end {
				if spill != nil && len(out) > spillSize {
					spill(out)
					out = out[:0]
				}
				header = len(out)
				out = le.AppendUint64(out, uint64(address+from))
			}
			out, end = append(out, now[from:at]...), address+at
			le.PutUint32(out[header+4:], uint32(len(out)-header-headerSize))
		}
		return true
	})
	return le.AppendUint64(out, 0)
}

// Cleared returns a memory of zeros over the floor that m has.
func (m Image) Cleared() Image { return Image{floor: m.floor} }

// Parse reads what Append wrote against base, for a memory of the given size,
// which is no smaller than base. The result has the floor that base has.
func Parse(data []byte, pages uint32, base Image) (Image, error) {
	var w writer
	w.begin(base)
	w.Pages = pages
	for end := int64(0); ; {
		if len(data) < headerSize {
			return Image{}, errors.New("it is cut short")
		}
		at, n := int64(binary.LittleEndian.Uint32(data)), int64(binary.LittleEndian.Uint32(data[4:]))
		data = data[headerSize:]
		switch {
		case n == 0 && at == 0 && len(data) == 0:
			return w.flush(), nil
		case n > int64(len(data)):
			return Image{}, errors.New("it is cut short")
		case n == 0 || at < end || at+n > int64(pages)*wasm.PageSize:
			return Image{}, errors.New("its memory is damaged")
		}
		end = at + n
		w.write(int(at), data[:n])
		data = data[n:]
	}
}
