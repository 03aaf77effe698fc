package strings

import (
	"io"
	"unicode/utf8"
)

type Reader struct{ rest string }

func NewReader(s string) *Reader { return &Reader{s} }

func (r *Reader) Len() int       { return len(r.rest) }
func (r *Reader) Reset(s string) { r.rest = s }

// advance drops n bytes. It reports the end only when there was nothing left.
func (r *Reader) advance(n int) error {
	if r.rest == "" {
		return io.EOF
	}
	r.rest = r.rest[n:]
	return nil
}

func (r *Reader) Read(b []byte) (n int, err error) {
	n = copy(b, r.rest)
	return n, r.advance(n)
}

func (r *Reader) ReadByte() (c byte, err error) {
	if r.rest != "" {
		c = r.rest[0]
	}
	return c, r.advance(1)
}

func (r *Reader) ReadRune() (ch rune, size int, err error) {
	if r.rest != "" {
		ch, size = utf8.DecodeRuneInString(r.rest)
	}
	return ch, size, r.advance(size)
}
