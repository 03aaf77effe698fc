package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/runtime/trace"
)

// Clients share the cores with the server, so they do as little as they can.

// web keeps a connection for each client, and uses no proxy.
var web = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

// A socket exchanges one message for another.
type socket struct {
	*websocket.Conn
	reply bytes.Buffer
}

func dial(ctx context.Context, url string) (*socket, error) {
	conn, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPClient: web})
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(-1)
	return &socket{Conn: conn}, nil
}

// exchange fails unless the reply holds what is wanted that many times.
// It takes no context, which would cost more than a step: an interrupt ends the server.
func (s *socket) exchange(message, want []byte, times int) error {
	if err := s.Write(context.Background(), websocket.MessageText, message); err != nil {
		return err
	}
	_, reply, err := s.Reader(context.Background())
	if err != nil {
		return err
	}
	s.reply.Reset()
	if _, err := s.reply.ReadFrom(reply); err != nil {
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

func (s *socket) close() { _ = s.CloseNow() }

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

// begin starts n episodes of a seed's task by the native API, and returns their IDs.
func (s *server) begin(ctx context.Context, seed, n int) (episodes []string, err error) {
	for range n {
		reply, err := request(ctx, http.MethodPost, s.URL+"/v1/episodes", fmt.Appendf(nil, `{"seed":%d}`, seed))
		if err != nil {
			return nil, err
		}
		episodes = append(episodes, gjson.GetBytes(reply, "episode").Str)
	}
	return episodes, nil
}

// playGroup starts n episodes of a seed's task, and makes their calls in batches.
func (s *server) playGroup(ctx context.Context, calls *socket, seed, n int, steps []trace.Step) error {
	episodes, err := s.begin(ctx, seed, n)
	for i := 0; err == nil && i < len(steps); i++ {
		err = calls.batch(episodes, &steps[i])
	}
	return err
}
