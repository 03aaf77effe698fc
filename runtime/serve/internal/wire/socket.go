package wire

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"github.com/orrery/orrery/runtime/serve/internal/idle"
)

const (
	// pooledBytes is the largest buffer that is worth keeping.
	pooledBytes = 1 << 20
	// leaving is how long a client has to close its side.
	leaving = 5 * time.Second
)

// Sockets holds the limits of a server's WebSockets.
type Sockets struct {
	Message int64
	Idle    time.Duration
	Crew    *Crew
	// Sent, if set, is called when a reply has been written, or never will be.
	Sent func()
}

// Most sockets wait for a model most of the time, so they borrow buffers for one message.
var buffers = sync.Pool{New: func() any { return new(buffer) }}

type buffer struct {
	in  bytes.Buffer
	out []byte
}

func (b *buffer) release() {
	if b.in.Cap()+cap(b.out) <= pooledBytes {
		buffers.Put(b)
	}
}

// An Answerer appends the reply to one message, or returns nil to close the socket.
// It must keep neither slice.
type Answerer func(out, message []byte) []byte

// Serve accepts a WebSocket, and answers each of its messages with one. It returns
// when the socket closes, and reports whether that was for being idle.
func (s Sockets) Serve(w http.ResponseWriter, r *http.Request, answer Answerer) (expired bool) {
	// UpgradeHTTP would drop the connection, which a plain client means to use again.
	if r.Header.Get("Upgrade") == "" {
		w.Header().Set("Upgrade", "websocket")
		http.Error(w, "this route is a WebSocket", http.StatusUpgradeRequired)
		return false
	}
	// The guard has checked the origin.
	conn, buffered, _, err := ws.UpgradeHTTP(r, w)
	if conn != nil {
		defer conn.Close()
	}
	if err != nil {
		return false // UpgradeHTTP has answered
	}
	// A context for each read and write would cost more than the step, so one closes the socket instead.
	ctx, expire := context.WithCancel(r.Context())
	defer expire()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	var timer idle.Timer
	timer.Start(s.Idle, expire)
	defer timer.Stop()

	if buffered.Reader.Buffered() == 0 {
		buffered.Reader.Reset(conn) // which leaves out the locks of net/http
	}
	control := wsutil.ControlFrameHandler(conn, ws.StateServerSide)
	open := &socket{Sockets: s, conn: conn, frames: wsutil.Reader{Source: buffered.Reader, State: ws.StateServerSide, OnIntermediate: control}}
	answered := make(chan error, 1)
	job := func() {
		err := errPanicked
		defer func() { answered <- err }()
		err = open.exchange(answer)
	}
	for err == nil {
		var first ws.Header
		switch first, err = open.frames.NextFrame(); {
		case err != nil:
		case first.OpCode.IsControl():
			err = control(first, &open.frames)
		default:
			s.Crew.begin(job)
			err = <-answered
			timer.Touch()
		}
	}
	expired = ctx.Err() != nil && r.Context().Err() == nil
	open.takeLeave(err)
	return expired
}

// A socket is used by one goroutine at a time, and so needs none of the locks that a shared one would take.
type socket struct {
	Sockets
	conn    net.Conn
	frames  wsutil.Reader
	message io.LimitedReader
}

var (
	errPanicked = errors.New("the host failed; the server's log has the cause")
	errLeft     = errors.New("the client asked for the socket to be closed")
	errTooLong  = errors.New("the message is larger than the server's limit")
)

// exchange reads the message that has begun, and answers it in one write.
func (s *socket) exchange(answer Answerer) error {
	b := buffers.Get().(*buffer)
	defer b.release()
	if s.Sent != nil {
		defer s.Sent()
	}
	b.in.Reset()
	s.message = io.LimitedReader{R: &s.frames, N: min(s.Message, math.MaxInt64-1) + 1}
	if _, err := b.in.ReadFrom(&s.message); err != nil {
		return err
	}
	if s.message.N == 0 {
		return errTooLong
	}
	if b.out = answer(append(b.out[:0], make([]byte, ws.MaxHeaderSize)...), b.in.Bytes()); b.out == nil {
		return errLeft
	}
	header := ws.Header{Fin: true, OpCode: ws.OpText, Length: int64(len(b.out) - ws.MaxHeaderSize)}
	b.in.Reset()
	if err := ws.WriteHeader(&b.in, header); err != nil {
		return err
	}
	frame := b.out[ws.MaxHeaderSize-b.in.Len():]
	copy(frame, b.in.Bytes())
	_, err := s.conn.Write(frame)
	return err
}

// takeLeave tells the client why the socket is closing, unless the client has closed or broken it.
func (s *socket) takeLeave(cause error) {
	var body []byte
	switch _, misspoke := errors.AsType[ws.ProtocolError](cause); {
	case errors.Is(cause, errLeft):
		body = ws.NewCloseFrameBody(ws.StatusNormalClosure, "")
	case errors.Is(cause, errTooLong):
		body = ws.NewCloseFrameBody(ws.StatusMessageTooBig, cause.Error())
	case misspoke:
		body = ws.NewCloseFrameBody(ws.StatusProtocolError, cause.Error())
	default:
		return
	}
	_ = s.conn.SetDeadline(time.Now().Add(leaving))
	_ = ws.WriteFrame(s.conn, ws.NewCloseFrame(body))
	// Closing with text unread would reset the connection, and the client might not learn why.
	if half, ok := s.conn.(*net.TCPConn); ok && half.CloseWrite() == nil {
		_, _ = io.Copy(io.Discard, half)
	}
}
