package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/orrery/orrery/runtime/serve/internal/idle"
	"github.com/orrery/orrery/runtime/serve/internal/store"
)

const (
	streamProtocol = "orrery-lines"
	// longestLine and mostUnanswered bound what one stream's requests can hold.
	longestLine    = 32 << 10
	mostUnanswered = 2048
	longestTag     = 32
)

// Streams serves connections that carry many requests at once, each as a line
// "TAG METHOD PATH BODY". Each is answered when it is done, with "TAG STATUS BODY".
type Streams struct {
	Body int64
	Idle time.Duration
	// Unread is the bytes of replies that may wait for one client. Past it, the stream is closed.
	Unread int64
	// Linger is how long a closing stream waits for its last replies to be read.
	Linger time.Duration
	Crew   *Crew

	open sync.WaitGroup
	// vigilant is set while one of them keeps a vigil.
	vigilant atomic.Bool
}

// Wait returns once all the streams have closed, or ctx has ended. An [http.Server] does not wait for them.
func (s *Streams) Wait(ctx context.Context) {
	ctx, closed := context.WithCancel(ctx)
	go func() {
		s.open.Wait()
		closed()
	}()
	<-ctx.Done()
}

// A Responder appends the body of the answer to one request. It must keep neither slice.
type Responder func(out []byte, method, path string, body []byte) (_ []byte, status int)

// Serve upgrades a connection, and returns when it has closed.
func (s *Streams) Serve(w http.ResponseWriter, r *http.Request, respond Responder) {
	if !strings.EqualFold(r.Header.Get("Upgrade"), streamProtocol) {
		Fail(w, store.Failf(store.Invalid, "a stream needs the headers Connection: Upgrade and Upgrade: %s", streamProtocol))
		return
	}
	s.open.Add(1)
	defer s.open.Done()
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		Fail(w, err)
		return
	}
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	socket, err := watch(conn, early)
	if err != nil {
		return
	}
	defer socket.Close()
	if _, err := io.WriteString(socket, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: "+streamProtocol+"\r\n\r\n"); err != nil {
		return
	}
	st := &stream{Streams: s, conn: socket, respond: respond, places: make(chan struct{}, mostUnanswered)}
	stop := func() { socket.stop(s.Linger) }
	defer context.AfterFunc(r.Context(), stop)()
	st.idle.Start(s.Idle, stop)
	defer st.idle.Stop()
	st.workers.Add(1)
	st.read(bufio.NewReaderSize(socket, longestLine))
	st.workers.Wait()
}

type stream struct {
	*Streams
	conn    *watched
	respond Responder
	idle    idle.Timer
	vigil   vigil
	// workers counts the requests that are running, and the reading, whichever goroutine does it.
	workers sync.WaitGroup
	// places has an element for each request whose reply has not been written.
	places chan struct{}

	mu            sync.Mutex
	unsent, spare []byte
	// replies is how many are in unsent. If sending is set, a worker will write them.
	replies int
	sending bool
}

// read gives each request a worker to itself, so that a slow one holds up no other.
func (s *stream) read(in *bufio.Reader) {
	for {
		text, err := in.ReadSlice('\n')
		line := bytes.Clone(text)
		// Only the beginning of a long line is kept, which is enough to refuse it.
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = in.ReadSlice('\n')
		}
		if err != nil {
			s.workers.Done()
			return
		}
		s.idle.Touch()
		s.places <- struct{}{}
		if s.beginVigil(in) {
			if !s.keepVigil(in, line) {
				return
			}
			continue
		}
		s.workers.Add(1)
		s.Crew.begin(func() {
			defer s.workers.Done()
			s.answer(line)
		})
	}
}

func (s *stream) answer(line []byte) {
	b := buffers.Get().(*buffer)
	defer b.release()
	line, whole := bytes.CutSuffix(line, []byte("\n"))
	tag, request, _ := bytes.Cut(line, []byte(" "))
	method, request, _ := bytes.Cut(request, []byte(" "))
	path, body, _ := bytes.Cut(request, []byte(" "))
	var status int
	switch {
	case len(tag) > longestTag || len(path) == 0:
		tag = tag[:min(len(tag), longestTag)]
		b.out, status = Failed(b.out[:0], store.Failf(store.Invalid, `a line is "TAG METHOD PATH BODY", with a tag of at most %d bytes`, longestTag))
	case !whole:
		b.out, status = Failed(b.out[:0], store.Failf(store.TooLarge, "a line may have %d bytes; send this request by HTTP", longestLine))
	case int64(len(body)) > s.Body:
		b.out, status = Failed(b.out[:0], TooLarge(s.Body))
	default:
		b.out, status = s.try(b.out[:0], string(method), string(path), body)
	}
	// In JSON, the end of a line is only ever white space.
	if bytes.IndexByte(b.out, '\n') >= 0 {
		b.out = bytes.ReplaceAll(b.out, []byte("\n"), []byte(" "))
	}
	s.send(tag, status, b.out)
}

func (s *stream) try(out []byte, method, path string, body []byte) (reply []byte, status int) {
	defer func() {
		if s.Crew.panicked(recover()) {
			reply, status = Failed(out, errPanicked)
		}
	}()
	return s.respond(out, method, path, body)
}

// send writes a reply, together with those that are ready at about the same time.
func (s *stream) send(tag []byte, status int, body []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if int64(len(s.unsent)) > s.Unread {
		s.conn.stop(0) // to wait for room would only keep the reply elsewhere
	} else {
		s.unsent = strconv.AppendInt(append(append(s.unsent, tag...), ' '), int64(status), 10)
		s.unsent = append(append(append(s.unsent, ' '), body...), '\n')
	}
	if s.replies++; s.sending {
		return
	}
	for s.sending = true; s.replies > 0; {
		if len(s.places) > s.replies {
			// A write takes about as long as a call, so the workers that can run go first.
			s.mu.Unlock()
			runtime.Gosched()
			s.mu.Lock()
		}
		text, count := s.unsent, s.replies
		s.unsent, s.spare, s.replies = s.spare, nil, 0
		s.mu.Unlock()
		s.write(text, count)
		if s.mu.Lock(); cap(text) <= pooledBytes {
			s.spare = text[:0]
		}
	}
	s.sending = false
}

func (s *stream) write(text []byte, replies int) {
	if _, err := s.conn.Write(text); err != nil {
		s.conn.stop(0)
	}
	for range replies {
		<-s.places
	}
}
