package json

import "io"

type Token any

type Delim rune

func (d Delim) String() string { return string(d) }

// A place is what a Decoder expects next, within the brackets that Token has opened.
type place uint8

const (
	wantValue place = iota
	wantFirst       // an element, a key or the closing bracket
	wantComma       // or the closing bracket
	wantKey
	wantColon
)

// closer returns the bracket that ends the innermost open value, if there is one.
func (dec *Decoder) closer() byte {
	if len(dec.closers) == 0 {
		return 0
	}
	return dec.closers[len(dec.closers)-1]
}

func (dec *Decoder) atValue() bool {
	return dec.place == wantValue || dec.place == wantFirst && dec.closer() == ']'
}

func (dec *Decoder) passedValue() {
	if dec.place = wantComma; dec.closer() == 0 {
		dec.place = wantValue
	}
}

// peek returns a scanner at the next token, or why there is none.
func (dec *Decoder) peek() (*scanner, error) {
	s := dec.fill()
	switch {
	case s.at < len(s.text):
		return s, nil
	case dec.ended != nil:
		return nil, dec.ended
	}
	return nil, io.EOF
}

// reachValue passes the comma or colon that Token has left before a value.
func (dec *Decoder) reachValue() error {
	mark, complaint := byte(':'), "expected colon after object key"
	switch {
	case dec.atValue():
		return nil
	case dec.place == wantComma && dec.closer() == ']':
		mark, complaint = ',', "expected comma after array element"
	case dec.place != wantColon:
		return &SyntaxError{"not at beginning of value", 0}
	}
	s, err := dec.peek()
	if err != nil {
		return err
	}
	if !s.take(mark) {
		return &SyntaxError{complaint, int64(s.at)}
	}
	dec.pending, dec.place = dec.pending[s.at:], wantValue
	return nil
}

func (dec *Decoder) Token() (Token, error) {
	s, err := dec.peek()
	if err != nil {
		return nil, err
	}
	c, inObject := s.peek(), dec.closer() == '}'
	switch {
	case c|0x20 == '{' && dec.atValue():
		dec.closers, dec.place = append(dec.closers, c+2), wantFirst
	case c == dec.closer() && (dec.place == wantFirst || dec.place == wantComma):
		dec.closers = dec.closers[:len(dec.closers)-1]
		dec.passedValue()
	case c == ',' && dec.place == wantComma && inObject:
		dec.place = wantKey
	case c == ',' && dec.place == wantComma, c == ':' && dec.place == wantColon:
		dec.place = wantValue
	case c == '"' && inObject && (dec.place == wantFirst || dec.place == wantKey):
		key, err := dec.scalar()
		if err == nil {
			dec.place = wantColon
		}
		return key, err
	case dec.atValue():
		return dec.scalar()
	default:
		return nil, dec.misplaced(s)
	}
	if dec.pending = dec.pending[s.at+1:]; c == ',' || c == ':' {
		return dec.Token()
	}
	return Delim(c), nil
}

func (dec *Decoder) scalar() (Token, error) {
	var value any
	if err := dec.next(&value); err != nil {
		return nil, err
	}
	return value, nil
}

func (dec *Decoder) misplaced(s *scanner) error {
	switch {
	case dec.place == wantColon:
		s.refuse("after object key")
	case dec.place != wantComma:
		s.refuse("looking for beginning of object key string")
	case dec.closer() == '}':
		s.refuse("after object key:value pair")
	default:
		s.refuse("after array element")
	}
	return s.err
}
