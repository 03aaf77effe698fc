package bytes

import (
	"io"
	"slices"
	"unicode/utf8"
)

type Buffer struct {
	buf []byte
	off int // what lies before it has been read
}

func NewBuffer(buf []byte) *Buffer     { return &Buffer{buf: buf} }
func NewBufferString(s string) *Buffer { return NewBuffer([]byte(s)) }

func (b *Buffer) Bytes() []byte { return b.buf[b.off:] }
func (b *Buffer) Len() int      { return len(b.buf) - b.off }
func (b *Buffer) Cap() int      { return cap(b.buf) }
func (b *Buffer) Reset()        { b.buf, b.off = b.buf[:0], 0 }

func (b *Buffer) String() string {
	if b == nil {
		return "<nil>"
	}
	return string(b.Bytes())
}

func (b *Buffer) Truncate(n int) {
	if uint(n) > uint(b.Len()) {
		panic("bytes.Buffer: truncation out of range")
	}
	b.buf = b.buf[:b.off+n]
}

func (b *Buffer) Grow(n int) {
	if n < 0 {
		panic("bytes.Buffer.Grow: negative count")
	}
	if len(b.buf)+n > cap(b.buf) {
		b.buf, b.off = slices.Grow(b.Bytes(), n), 0
	}
}

func (b *Buffer) WriteString(s string) (n int, err error) {
	b.Grow(len(s))
	b.buf = append(b.buf, s...)
	return len(s), nil
}

func (b *Buffer) Write(p []byte) (n int, err error)   { return b.WriteString(view(p)) }
func (b *Buffer) WriteRune(r rune) (n int, err error) { return b.WriteString(string(r)) }

func (b *Buffer) WriteByte(c byte) error {
	b.Grow(1)
	b.buf = append(b.buf, c)
	return nil
}

func (b *Buffer) Next(n int) []byte {
	taken := b.Bytes()[:min(n, b.Len())]
	b.off += len(taken)
	return taken
}

func (b *Buffer) Read(p []byte) (n int, err error) {
	if b.Len() == 0 && len(p) > 0 {
		return 0, io.EOF
	}
	return copy(p, b.Next(len(p))), nil
}

func (b *Buffer) ReadByte() (byte, error) {
	if b.Len() == 0 {
		return 0, io.EOF
	}
	return b.Next(1)[0], nil
}

func (b *Buffer) ReadRune() (r rune, size int, err error) {
	if b.Len() == 0 {
		return 0, 0, io.EOF
	}
	r, size = utf8.DecodeRune(b.Bytes())
	b.off += size
	return r, size, nil
}

func (b *Buffer) ReadString(delim byte) (line string, err error) {
	size := IndexByte(b.Bytes(), delim) + 1
	if size == 0 {
		size, err = b.Len(), io.EOF
	}
	return string(b.Next(size)), err
}

func (b *Buffer) ReadBytes(delim byte) (line []byte, err error) {
	text, err := b.ReadString(delim)
	return append(line, text...), err
}

func (b *Buffer) WriteTo(w io.Writer) (n int64, err error) {
	if b.Len() == 0 {
		return 0, nil
	}
	written, err := w.Write(b.Bytes())
	if b.off += written; err == nil && b.Len() > 0 {
		err = io.ErrShortWrite
	}
	return int64(written), err
}

type Reader struct{ rest Buffer }

func NewReader(b []byte) *Reader { return &Reader{Buffer{buf: b}} }

func (r *Reader) Len() int                                 { return r.rest.Len() }
func (r *Reader) ReadByte() (byte, error)                  { return r.rest.ReadByte() }
func (r *Reader) ReadRune() (ch rune, size int, err error) { return r.rest.ReadRune() }

func (r *Reader) Read(b []byte) (n int, err error) {
	if r.Len() == 0 {
		return 0, io.EOF
	}
	return r.rest.Read(b)
}
