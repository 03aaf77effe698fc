package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/gobwas/ws"
	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/runtime/trace"
)

// Clients share the cores with the server, so they do as little as they can.

// web keeps a connection for each client, and uses no proxy.
var web = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

// A socket exchanges one message for another.
type socket struct {
	conn           net.Conn
	from           *bufio.Reader
	message, reply bytes.Buffer
	// starts is a stream to the same server, once an episode has been begun through it.
	starts *stream
}

func dial(ctx context.Context, url string) (*socket, error) {
	conn, _, _, err := ws.Dial(ctx, "ws"+strings.TrimPrefix(url, "http"))
	if err != nil {
		return nil, err
	}
	return &socket{conn: conn, from: bufio.NewReader(conn)}, nil
}

// send writes a frame at once. A mask of zeros leaves its text as it is.
func (s *socket) send(kind ws.OpCode, text []byte) error {
	s.message.Reset()
	if err := ws.WriteFrame(&s.message, ws.Frame{Header: ws.Header{Fin: true, OpCode: kind, Masked: true, Length: int64(len(text))}, Payload: text}); err != nil {
		return err
	}
	_, err := s.conn.Write(s.message.Bytes())
	return err
}

// receive puts the next message in s.reply, and answers any ping before it.
func (s *socket) receive() error {
	for s.reply.Reset(); ; {
		header, err := ws.ReadHeader(s.from)
		if err != nil {
			return err
		}
		s.reply.Grow(int(header.Length))
		text := s.reply.AvailableBuffer()[:header.Length]
		if _, err := io.ReadFull(s.from, text); err != nil {
			return err
		}
		if header.OpCode.IsControl() {
			if err := s.send(ws.OpPong, text); err != nil {
				return err
			}
		} else if s.reply.Write(text); header.Fin {
			return nil
		}
	}
}

// exchange fails unless the reply holds what is wanted that many times.
// It takes no context, which would cost more than a step: an interrupt ends the server.
func (s *socket) exchange(message, want []byte, times int) error {
	if err := s.send(ws.OpText, message); err != nil {
		return err
	}
	if err := s.receive(); err != nil {
		return err
	}
	rest := s.reply.Bytes()
	for range times {
		var found bool
		if _, rest, found = bytes.Cut(rest, want); !found {
			return fmt.Errorf("%.200s was answered with %.300s, which lacks %.200s", message, s.reply.Bytes(), want)
		}
	}
	return nil
}

func (s *socket) close() {
	if _ = s.conn.Close(); s.starts != nil {
		_ = s.starts.Close()
	}
}

// batch makes one call of each episode. A step with no result may have any.
func (s *socket) batch(episodes []string, step *trace.Step) error {
	message := append(make([]byte, 0, 128*len(episodes)), `{"calls":[`...)
	rest := fmt.Sprintf(`","tool":%q,"arguments":%s},`, step.Tool, step.Arguments)
	for _, id := range episodes {
		message = append(append(append(message, `{"episode":"`...), id...), rest...)
	}
	return s.exchange(append(message[:len(message)-1], "]}"...), append([]byte(`{"result":`), step.Result...), len(episodes))
}

func request(ctx context.Context, method, url string, body []byte) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := web.Do(req)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s %s: %s", method, url, reply)
	}
	return reply, err
}

// A stream takes the native API's requests as lines.
type stream struct {
	io.ReadWriteCloser
	lines *bufio.Reader
}

func (s *server) openStream(ctx context.Context) (*stream, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+"/v1/stream", nil)
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"orrery-lines"}}
	response, err := web.Do(req)
	if err != nil {
		return nil, err
	}
	conn, ok := response.Body.(io.ReadWriteCloser)
	if !ok {
		return nil, errors.Join(fmt.Errorf("a stream was refused: %s", response.Status), response.Body.Close())
	}
	return &stream{conn, bufio.NewReaderSize(conn, 64<<10)}, nil
}

// begin starts n episodes of a seed's task, and returns their IDs.
func (s *stream) begin(seed, n int) (episodes []string, err error) {
	if _, err := s.Write(bytes.Repeat(fmt.Appendf(nil, "1 POST /v1/episodes {\"seed\":%d}\n", seed), n)); err != nil {
		return nil, err
	}
	for range n {
		line, err := s.lines.ReadSlice('\n')
		body, ok := bytes.CutPrefix(line, []byte("1 200 "))
		if err != nil || !ok {
			return nil, fmt.Errorf("a start was answered with %.300s: %w", line, err)
		}
		episodes = append(episodes, gjson.GetBytes(body, "episode").Str)
	}
	return episodes, nil
}

// playGroup starts n episodes of a seed's task, and makes their calls in batches.
func (s *server) playGroup(ctx context.Context, calls *socket, seed, n int, steps []trace.Step) (err error) {
	if calls.starts == nil {
		if calls.starts, err = s.openStream(ctx); err != nil {
			return err
		}
	}
	episodes, err := calls.starts.begin(seed, n)
	for i := 0; err == nil && i < len(steps); i++ {
		err = calls.batch(episodes, &steps[i])
	}
	return err
}
