//go:build !unix

package wire

import (
	"bytes"
	"io"
	"net"
	"time"
)

// A watched socket is a plain one here, so no vigil pays.
type watched struct {
	net.Conn
	in io.Reader
}

func watch(conn net.Conn, ahead []byte) (*watched, error) {
	return &watched{conn, io.MultiReader(bytes.NewReader(ahead), conn)}, nil
}

func (w *watched) Read(into []byte) (int, error) { return w.in.Read(into) }

func (*watched) arrives(time.Time) bool { return false }

func (w *watched) stop(linger time.Duration) {
	_ = w.SetReadDeadline(time.Now())
	_ = w.SetWriteDeadline(time.Now().Add(linger))
}
