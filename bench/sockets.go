package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/sync/errgroup"
)

const (
	sockets   = 1000
	batchSize = 40
)

// overSockets measures servers in processes of their own, with this one as their clients.
func (r *run) overSockets(ctx context.Context) ([]row, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var servers []*server
	// One Python process can use only one core, so OpenEnv has one for each.
	programs := append([][]string{serveCommand(r.orrery, r.bundlePath()), {self, "echo"}},
		slices.Repeat([][]string{r.openEnvCommand()}, runtime.NumCPU())...)
	for _, program := range programs {
		s, err := startServer(ctx, program)
		if err != nil {
			return nil, err
		}
		defer s.stop()
		servers = append(servers, s)
	}
	orrery, echo, openEnv := servers[:1], servers[1:2], servers[2:]
	rates, err := inTurn(5,
		load{orrery, sockets, "/ws", r.stepping(false)}.sampler(ctx),
		load{orrery, sockets / batchSize, "/v1/calls", r.batching(ctx)}.sampler(ctx),
		load{openEnv, sockets, "/ws", r.stepping(false)}.sampler(ctx),
		load{echo, sockets, "/ws", r.stepping(true)}.sampler(ctx),
	)
	if err != nil {
		return nil, err
	}
	return []row{
		perSecond.lead("steps over 1,000 WebSockets", rates[0], "OpenEnv", rates[2]),
		perSecond.lead("steps over 1,000 WebSockets", rates[0], "a bare Go echo", rates[3]),
		perSecond.lead("steps of 1,000 episodes, 40 to a batch", rates[1], "OpenEnv", rates[2]),
	}, nil
}

// A client plays a seed's task from start to end, and adds its steps to a count.
type client func(to *server, s *socket, seed int, steps *atomic.Int64) error

// stepping speaks OpenEnv's protocol.
func (r *run) stepping(echoed bool) client {
	var messages [groups][][]byte
	for seed := range messages {
		for _, s := range r.steps(seed) {
			messages[seed] = append(messages[seed],
				fmt.Appendf(nil, `{"type":"step","data":{"type":"call_tool","tool_name":%q,"arguments":%s}}`, s.Tool, s.Arguments))
		}
	}
	return func(_ *server, s *socket, seed int, steps *atomic.Int64) error {
		if err := s.exchange(fmt.Appendf(nil, `{"type":"reset","data":{"seed":%d}}`, seed), nil, 0); err != nil {
			return err
		}
		for i, message := range messages[seed] {
			want := r.steps(seed)[i].Result
			if echoed {
				want = message
			}
			if err := s.exchange(message, want, 1); err != nil {
				return err
			}
			steps.Add(1)
		}
		return nil
	}
}

func (r *run) batching(ctx context.Context) client {
	return func(to *server, s *socket, seed int, steps *atomic.Int64) error {
		err := to.playGroup(ctx, s, seed, batchSize, r.steps(seed))
		steps.Add(int64(batchSize * len(r.steps(seed))))
		return err
	}
}

// A load is some servers, and the clients that are dealt among them.
type load struct {
	servers []*server
	clients int
	path    string
	play    client
}

// sampler gives steps a second. Each client plays whole episodes, for at least three seconds.
func (l load) sampler(ctx context.Context) sampler {
	return func() (float64, error) {
		var open []*socket
		for i := range l.clients {
			s, err := dial(ctx, l.servers[i%len(l.servers)].URL+l.path)
			if err != nil {
				return 0, err
			}
			defer s.close()
			open = append(open, s)
		}
		// The first episode loads the bundle.
		if err := l.play(l.servers[0], open[0], 0, new(atomic.Int64)); err != nil {
			return 0, err
		}
		var steps atomic.Int64
		var group errgroup.Group
		began := time.Now()
		for i, s := range open {
			group.Go(func() (err error) {
				for err == nil && time.Since(began) < 3*time.Second {
					err = l.play(l.servers[i%len(l.servers)], s, i%groups, &steps)
				}
				return err
			})
		}
		err := group.Wait()
		return float64(steps.Load()) / time.Since(began).Seconds(), err
	}
}

// serveEcho shows what these clients reach against a Go server that does no work.
func serveEcho() error {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		for err == nil {
			var message []byte
			if _, message, err = conn.Read(context.Background()); err == nil {
				err = conn.Write(context.Background(), websocket.MessageText, message)
			}
		}
	}))
	defer server.Close()
	fmt.Printf("{\"url\":%q}\n", server.URL)
	_, err := io.Copy(io.Discard, os.Stdin)
	return err
}
