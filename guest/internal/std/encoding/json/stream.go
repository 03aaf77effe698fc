package json

import (
	"bytes"
	"io"
	"strings"

	"github.com/orrery/orrery/guest/internal/std/internal/host"
)

// indented lays out a checked text, with one item to a line.
func indented(text, prefix, indent string) []byte {
	out := make([]byte, 0, 2*len(text))
	depth := 0
	newline := func() {
		out = append(append(out, '\n'), prefix...)
		for range depth {
			out = append(out, indent...)
		}
	}
	body := strings.TrimRight(text, " \t\r\n")
	for s := (&scanner{text: body}); s.at < len(body); {
		c := s.token()
		start := s.at
		s.at++
		switch {
		case c == '"':
			s.at, _ = stringEnd(body, start)
			out = append(out, body[start:s.at]...)
		case c == ':':
			out = append(out, ": "...)
		case c|0x20 == '{' && s.token() == c+2:
			s.at++
			out = append(out, c, c+2)
		case c|0x20 == '}':
			depth--
			newline()
			out = append(out, c)
		case c|0x20 == '{':
			depth++
			fallthrough
		case c == ',':
			out = append(out, c)
			newline()
		default:
			out = append(out, c)
		}
	}
	return append(out, text[len(body):]...)
}

func MarshalIndent(v any, prefix, indent string) ([]byte, error) {
	data, err := Marshal(v)
	if err != nil {
		return nil, err
	}
	return indented(host.String(data), prefix, indent), nil
}

func Indent(dst *bytes.Buffer, src []byte, prefix, indent string) error {
	err := check(host.String(src))
	if err == nil {
		dst.Write(indented(host.String(src), prefix, indent))
	}
	return err
}

func Compact(dst *bytes.Buffer, src []byte) error {
	e := encoder{rawHTML: true}
	err := e.compact(host.String(src))
	dst.Write(e.buf)
	return err
}

type Encoder struct {
	w              io.Writer
	prefix, indent string
	rawHTML        bool
}

func NewEncoder(w io.Writer) *Encoder { return &Encoder{w: w} }

func (enc *Encoder) SetIndent(prefix, indent string) { enc.prefix, enc.indent = prefix, indent }
func (enc *Encoder) SetEscapeHTML(on bool)           { enc.rawHTML = !on }

func (enc *Encoder) Encode(v any) error {
	if layered && enc.prefix == "" && enc.indent == "" {
		if w, ok := enc.w.(partWriter); ok {
			last, err := encodeInParts(v, enc.rawHTML, w)
			if err == nil {
				_, err = enc.w.Write(append(last, '\n'))
			}
			return err
		}
	}
	data, err := marshal(v, enc.rawHTML)
	if err != nil {
		return err
	}
	if enc.prefix != "" || enc.indent != "" {
		data = indented(host.String(data), enc.prefix, enc.indent)
	}
	_, err = enc.w.Write(append(data, '\n'))
	return err
}

// A Decoder takes all that its reader has whenever it looks for a value.
type Decoder struct {
	r        io.Reader
	pending  []byte
	ended    error // why the reader last stopped
	settings decoder
	closers  []byte // of the brackets that Token has opened
	place    place
}

func NewDecoder(r io.Reader) *Decoder { return &Decoder{r: r} }

func (dec *Decoder) UseNumber()             { dec.settings.useNumber = true }
func (dec *Decoder) DisallowUnknownFields() { dec.settings.strictKeys = true }

// fill returns a scanner that stands at the next token.
func (dec *Decoder) fill() *scanner {
	var data []byte
	data, dec.ended = io.ReadAll(dec.r)
	dec.pending = append(dec.pending, data...)
	s := &scanner{text: host.String(dec.pending)}
	s.token()
	return s
}

func (dec *Decoder) More() bool {
	c := dec.fill().peek()
	return c != ' ' && c != ']' && c != '}'
}

func (dec *Decoder) Decode(v any) error {
	if err := dec.reachValue(); err != nil {
		return err
	}
	return dec.next(v)
}

// next decodes the value that comes next.
func (dec *Decoder) next(v any) error {
	s := dec.fill()
	empty := s.at == len(s.text)
	switch {
	case s.value():
		d, data := dec.settings, dec.pending[:s.at]
		dec.pending = dec.pending[s.at:]
		dec.passedValue()
		return d.decode(data, v)
	case s.at < len(s.text):
		return s.err
	case dec.ended != nil:
		return dec.ended
	case empty:
		return io.EOF
	}
	return io.ErrUnexpectedEOF
}
