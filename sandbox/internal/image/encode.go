package image

import (
	"encoding/binary"
	"errors"

	"github.com/orrery/orrery/internal/wasm"
)

const (
	word       = 8
	headerSize = 8
)

// Append appends each longest run of 8-byte words that are not zero, as its
// address, its length and its bytes, and then an empty run. Equal memories
// give equal bytes, however their images came to be.
func (m Image) Append(out []byte) []byte {
	le := binary.LittleEndian
	header, end := 0, -1 // of the last run: where its header is, and its end in memory
	for base, b := range m.blocks {
		for at := 0; at < BlockSize; at += word {
			from := at
			for at < BlockSize && le.Uint64(b[at:]) != 0 {
				at += word
			}
			if at == from {
				continue
			}
			if base+from != end {
				header = len(out)
				out = le.AppendUint64(out, uint64(base+from))
			}
			out, end = append(out, b[from:at]...), base+at
			le.PutUint32(out[header+4:], uint32(len(out)-header-headerSize))
		}
	}
	return le.AppendUint64(out, 0)
}

// Parse reads what Append wrote, for a memory of the given size, which is no
// smaller than base. Where the result equals base, it shares with base.
func Parse(data []byte, pages uint32, base Image) (Image, error) {
	memory := make([]byte, len(base.spans)*spanSize)
	for end := int64(0); ; {
		if len(data) < headerSize {
			return Image{}, errors.New("it is cut short")
		}
		at, n := int64(binary.LittleEndian.Uint32(data)), int64(binary.LittleEndian.Uint32(data[4:]))
		data = data[headerSize:]
		switch {
		case n == 0 && at == 0 && len(data) == 0:
			return base.resized(memory, pages), nil
		case n > int64(len(data)):
			return Image{}, errors.New("it is cut short")
		case n == 0 || at < end || at+n > int64(pages)*wasm.PageSize:
			return Image{}, errors.New("its memory is damaged")
		}
		end = at + n
		memory = write(memory, int(at), data[:n])
		data = data[n:]
	}
}
