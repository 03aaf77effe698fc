//go:build unix

package wire

import (
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// A watched socket can be read with no sleep, and with no thread woken: a socket that Go's
// poller knows wakes one for each message, even if another is reading. So the poller is
// given a copy of the descriptor, and only while someone has to wait.
//
// One goroutine may read while another writes. Close comes after both.
type watched struct {
	fd int
	// polled is the reader's copy, and ahead has arrived and not been read.
	polled *os.File
	ahead  []byte
	room   [1024]byte

	stopped atomic.Bool
	mu      sync.Mutex
	closed  bool
}

// watch takes a socket from a connection, which it closes. Its reading begins with what is ahead.
func watch(conn net.Conn, ahead []byte) (*watched, error) {
	defer conn.Close()
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return nil, err
	}
	w := &watched{ahead: ahead}
	closed := raw.Control(func(fd uintptr) { w.fd, err = duplicate(int(fd)) })
	return w, errors.Join(closed, err)
}

func duplicate(fd int) (int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Dup(fd)
	if err == nil {
		syscall.CloseOnExec(fd)
	}
	return fd, err
}

func (w *watched) forPoller() (*os.File, error) {
	fd, err := duplicate(w.fd)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "stream"), nil
}

func (w *watched) unpoll() {
	if w.polled != nil {
		_ = w.polled.Close()
		w.polled = nil
	}
}

// arrives looks for text again and again, and reports whether some came before a time.
func (w *watched) arrives(until time.Time) bool {
	for len(w.ahead) == 0 && time.Now().Before(until) {
		w.unpoll()
		n, err := syscall.Read(w.fd, w.room[:])
		if w.ahead = w.room[:max(n, 0)]; !errors.Is(err, syscall.EAGAIN) {
			break // Read meets any other error again
		}
	}
	return len(w.ahead) > 0
}

func (w *watched) Read(into []byte) (n int, err error) {
	if w.stopped.Load() {
		return 0, io.EOF
	}
	if len(w.ahead) > 0 {
		n = copy(into, w.ahead)
		w.ahead = w.ahead[n:]
		return n, nil
	}
	if w.polled == nil {
		if w.polled, err = w.forPoller(); err != nil {
			return 0, err
		}
	}
	return w.polled.Read(into)
}

func (w *watched) Write(text []byte) (int, error) {
	n, _ := syscall.Write(w.fd, text) // any error is met again below
	if n = max(n, 0); n == len(text) {
		return n, nil
	}
	file, err := w.forPoller()
	if err != nil {
		return n, err
	}
	defer file.Close()
	rest, err := file.Write(text[n:])
	return n + rest, err
}

// stop ends the reading now, and the writing after a while. It may be called at any time.
func (w *watched) stop(linger time.Duration) {
	w.stopped.Store(true)
	w.shut(syscall.SHUT_RD)
	time.AfterFunc(linger, func() { w.shut(syscall.SHUT_WR) })
}

func (w *watched) shut(how int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closed {
		_ = syscall.Shutdown(w.fd, how) // it fails only if the other side has gone
	}
}

func (w *watched) Close() error {
	w.unpoll()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	return syscall.Close(w.fd)
}
