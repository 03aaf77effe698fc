package strings

import (
	"io"
	"unicode"
	"unicode/utf8"

	"github.com/orrery/orrery/guest/internal/std/internal/host"
)

type Builder struct {
	addr *Builder // where it was first written, to catch writes to a copy
	buf  []byte
}

func (b *Builder) claim() {
	if b.addr != nil && b.addr != b {
		panic("strings: illegal use of non-zero Builder copied by value")
	}
	b.addr = b
}

func (b *Builder) String() string { return host.String(b.buf) }
func (b *Builder) Len() int       { return len(b.buf) }
func (b *Builder) Cap() int       { return cap(b.buf) }
func (b *Builder) Reset()         { *b = Builder{} }

func (b *Builder) Grow(n int) {
	b.claim()
	if n < 0 {
		panic("strings.Builder.Grow: negative count")
	}
	if len(b.buf)+n > cap(b.buf) {
		b.buf = append(make([]byte, 0, 2*cap(b.buf)+n), b.buf...)
	}
}

func (b *Builder) WriteString(s string) (int, error) {
	b.claim()
	b.buf = append(b.buf, s...)
	return len(s), nil
}

func (b *Builder) Write(p []byte) (int, error) { return b.WriteString(host.String(p)) }

func (b *Builder) WriteByte(c byte) error {
	b.claim()
	b.buf = append(b.buf, c)
	return nil
}

func (b *Builder) WriteRune(r rune) (int, error) {
	b.claim()
	before := len(b.buf)
	b.buf = utf8.AppendRune(b.buf, r)
	return len(b.buf) - before, nil
}

func Clone(s string) string { return host.String([]byte(s)) }

func Join(elems []string, sep string) string {
	size := 0
	for _, e := range elems {
		size += len(sep) + len(e)
	}
	out := make([]byte, 0, size)
	for i, e := range elems {
		if i > 0 {
			out = append(out, sep...)
		}
		out = append(out, e...)
	}
	return host.String(out)
}

func Repeat(s string, count int) string {
	if count < 0 {
		panic("strings: negative Repeat count")
	}
	if s != "" && count > (1<<63-1)/len(s) {
		panic("strings: Repeat output length overflow")
	}
	out := make([]byte, len(s)*count)
	for done := copy(out, s); done < len(out); done *= 2 {
		copy(out[done:], out[:done])
	}
	return host.String(out)
}

// Map allocates only once a rune changes.
func Map(mapping func(rune) rune, s string) string {
	var out []byte
	for i, r := range s {
		to := mapping(r)
		if out == nil {
			if to == r && r != utf8.RuneError {
				continue
			}
			out = append(make([]byte, 0, len(s)), s[:i]...)
		}
		if to >= 0 {
			out = utf8.AppendRune(out, to)
		}
	}
	if out == nil {
		return s
	}
	return host.String(out)
}

func ToUpper(s string) string { return Map(unicode.ToUpper, s) }
func ToLower(s string) string { return Map(unicode.ToLower, s) }
func ToTitle(s string) string { return Map(unicode.ToTitle, s) }

func Title(s string) string {
	inWord := false
	return Map(func(r rune) rune {
		begins := !inWord
		if r < utf8.RuneSelf {
			inWord = r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
		} else {
			inWord = !unicode.IsSpace(r)
		}
		if begins {
			return unicode.ToTitle(r)
		}
		return r
	}, s)
}

func ToValidUTF8(s, replacement string) string {
	out := make([]byte, 0, len(s))
	for wasBad := false; s != ""; {
		r, size := utf8.DecodeRuneInString(s)
		bad := r == utf8.RuneError && size == 1
		if !bad {
			out = append(out, s[:size]...)
		} else if !wasBad {
			out = append(out, replacement...)
		}
		s, wasBad = s[size:], bad
	}
	return host.String(out)
}

func ReplaceAll(s, old, new string) string { return Replace(s, old, new, -1) }

func Replace(s, old, new string, n int) string {
	if found := Count(s, old); n < 0 || n > found {
		n = found
	}
	if n == 0 {
		return s
	}
	out := make([]byte, 0, len(s)+n*(len(new)-len(old)))
	for i := range n {
		before := ""
		if old != "" || i > 0 {
			before, s, _ = piece(s, old, 0)
		}
		out = append(append(out, before...), new...)
	}
	return host.String(append(out, s...))
}

type Replacer struct{ pairs []string }

func NewReplacer(oldnew ...string) *Replacer {
	if len(oldnew)%2 != 0 {
		panic("strings.NewReplacer: odd argument count")
	}
	return &Replacer{append([]string(nil), oldnew...)}
}

func (r *Replacer) Replace(s string) string {
	out := make([]byte, 0, len(s))
	// An empty old string matches at most once in each place.
	for emptyUsed := false; ; {
		pair := r.pairs
		for len(pair) > 0 && (emptyUsed && pair[0] == "" || !HasPrefix(s, pair[0])) {
			pair = pair[2:]
		}
		switch {
		case len(pair) > 0:
			out, s, emptyUsed = append(out, pair[1]...), s[len(pair[0]):], pair[0] == ""
		case s != "":
			out, s, emptyUsed = append(out, s[0]), s[1:], false
		default:
			return host.String(out)
		}
	}
}

func (r *Replacer) WriteString(w io.Writer, s string) (n int, err error) {
	return io.WriteString(w, r.Replace(s))
}
