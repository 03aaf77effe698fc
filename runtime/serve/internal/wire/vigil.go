package wire

import (
	"bufio"
	"math"
	"runtime"
	"time"
)

const (
	// vigilSpan is the time in which a request must be answered, and the next must come, for a vigil to pay.
	vigilSpan = 600 * time.Microsecond
	// relief is how long a call may keep a stream's reader from reading.
	relief = 5 * time.Millisecond
	// longestRest is the most requests that go by between vigils that do not pay.
	longestRest = 255
)

// A vigil is for a client that makes quick calls one after another. Waking threads would take longer than
// those, so the stream's reader makes each call itself, and keeps its core until the next comes.
// A server keeps one vigil at a time, and only if it has another core.
type vigil struct {
	skips, rest int
	// relief starts another reader. It belongs to the present one.
	relief *time.Timer
}

// beginVigil reports whether the reader should answer the request that it has just read.
func (s *stream) beginVigil(in *bufio.Reader) bool {
	if len(s.places) > 1 || in.Buffered() > 0 {
		return false
	}
	if s.vigil.skips > 0 {
		s.vigil.skips--
		return false
	}
	return runtime.GOMAXPROCS(0) > 1 && s.vigilant.CompareAndSwap(false, true)
}

// keepVigil answers a request and waits for the next. It returns false if another goroutine has become the reader.
func (s *stream) keepVigil(in *bufio.Reader, line []byte) (reading bool) {
	s.workers.Add(1)
	defer s.workers.Done()
	v, until := &s.vigil, time.Now().Add(vigilSpan)
	if v.relief == nil {
		v.relief = time.AfterFunc(math.MaxInt64, func() {
			v.relief = nil
			s.endVigil(false)
			s.read(in)
		})
	}
	timer := v.relief
	timer.Reset(relief)
	if s.answer(line); !timer.Stop() {
		return false
	}
	s.endVigil(s.conn.arrives(until))
	return true
}

func (s *stream) endVigil(paid bool) {
	s.vigilant.Store(false)
	if v := &s.vigil; paid {
		v.rest = 0
	} else {
		v.skips, v.rest = v.rest, min(2*v.rest+1, longestRest)
	}
}
