package report

import (
	"bytes"
	"encoding/base64"
	"encoding/json"

	"github.com/klauspost/compress/gzip"
)

// chunkSize is about how much a browser unpacks to show one episode. The rest
// stay compressed, which is what keeps a page of 35,000 quick.
const chunkSize = 256 << 10

// A shelf numbers JSON values, and stores them in compressed chunks, one to a line.
type shelf struct {
	chunks []string
	// firsts holds the number of each chunk's first value.
	firsts  []int
	count   int
	pending []byte
	packer  *gzip.Writer
}

func (s *shelf) add(value []byte) (place int) {
	if len(s.pending) == 0 {
		s.firsts = append(s.firsts, s.count)
	}
	s.count++
	if s.pending = append(append(s.pending, value...), '\n'); len(s.pending) >= chunkSize {
		s.flush()
	}
	return s.count - 1
}

func (s *shelf) flush() {
	if len(s.pending) > 0 {
		s.chunks, s.pending = append(s.chunks, s.pack(s.pending)), s.pending[:0]
	}
}

// pack compresses data into base64url, which holds nothing that HTML would read as markup.
func (s *shelf) pack(data []byte) string {
	var b bytes.Buffer
	if s.packer == nil {
		s.packer, _ = gzip.NewWriterLevel(nil, 7) // it fails only for an unknown level
	}
	s.packer.Reset(&b)
	// Nothing fails in writing to memory.
	_, _ = s.packer.Write(data)
	_ = s.packer.Close()
	return base64.RawURLEncoding.EncodeToString(b.Bytes())
}

// encode returns one line of JSON. It takes only this package's own values, whose numbers are finite.
func encode(v any) []byte {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return text
}
