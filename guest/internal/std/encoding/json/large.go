package json

import "reflect"

// layered guards the statements that a plain build leaves out.
const layered = true

// A partWriter takes the text of a value as it is made, though an error may follow.
type partWriter interface{ WritePart([]byte) }

const partSize = 32 << 10

// stream is the encoder whose text goes to a partWriter. Others may run beneath it.
var stream struct {
	from *encoder
	to   partWriter
}

// encodeInParts returns the last part of the text.
func encodeInParts(v any, rawHTML bool, to partWriter) ([]byte, error) {
	e := &encoder{rawHTML: rawHTML}
	outer := stream
	stream.from, stream.to = e, to
	e.dynamic(reflect.ValueOf(v))
	stream = outer
	return e.buf, e.err
}

// drain may be called before an item, when nothing that is written can be taken back.
func (e *encoder) drain() {
	if stream.from == e {
		stream.to.WritePart(e.buf)
		e.buf = e.buf[:0]
	}
}

// makeRoom doubles the capacity of a slice.
func makeRoom(v reflect.Value) {
	grown := reflect.MakeSlice(v.Type(), v.Len(), 2*v.Cap())
	for i := range v.Len() {
		grown.Index(i).Set(v.Index(i))
	}
	v.Set(grown)
}
