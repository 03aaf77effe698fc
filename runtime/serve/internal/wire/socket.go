package wire

import (
	"bytes"
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/orrery/orrery/runtime/serve/internal/idle"
)

// pooledBytes is the largest buffer that is worth keeping.
const pooledBytes = 1 << 20

// Sockets holds the limits of a server's WebSockets.
type Sockets struct {
	Message int64
	Idle    time.Duration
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
	// The guard has checked the origin.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return false // Accept has answered
	}
	defer conn.CloseNow() //nolint:errcheck // there is no one left to tell
	conn.SetReadLimit(s.Message)

	// A context for each read and write would cost more than the step, so one closes the socket instead.
	ctx, expire := context.WithCancel(r.Context())
	defer expire()
	defer context.AfterFunc(ctx, func() { _ = conn.CloseNow() })()
	var timer idle.Timer
	timer.Start(s.Idle, expire)
	defer timer.Stop()
	for s.exchange(conn, answer) {
		timer.Touch()
	}
	return ctx.Err() != nil && r.Context().Err() == nil
}

func (s Sockets) exchange(conn *websocket.Conn, answer Answerer) (more bool) {
	_, message, err := conn.Reader(context.Background())
	if err != nil {
		return false
	}
	b := buffers.Get().(*buffer)
	defer b.release()
	if s.Sent != nil {
		defer s.Sent()
	}
	b.in.Reset()
	if _, err := b.in.ReadFrom(message); err != nil {
		return false
	}
	if b.out = answer(b.out[:0], b.in.Bytes()); b.out == nil {
		_ = conn.Close(websocket.StatusNormalClosure, "")
		return false
	}
	return conn.Write(context.Background(), websocket.MessageText, b.out) == nil
}
