package serve

import (
	"context"
	"net/http"
	"net/http/httptest"
	"path"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/sync/errgroup"

	"github.com/orrery/orrery/runtime/serve/internal/wire"
)

// BenchmarkSockets times a step over 1,000 sockets, clients included, beside an echo
// on the same loop.
func BenchmarkSockets(b *testing.B) {
	const sockets, batch = 1000, 32
	var o Options
	o.Sandbox.Limits.Calls = 1 << 30
	touch := []byte(text(step(call{"touch", []byte("{}")}.action())))

	run := func(b *testing.B, steps int, open func() (socket, []byte)) {
		var left atomic.Int64
		var group errgroup.Group
		left.Store(int64(b.N))
		begin := make(chan struct{})
		for range sockets {
			s, message := open()
			group.Go(func() (err error) {
				for <-begin; err == nil && left.Add(-int64(steps)) >= 0; {
					if err = s.conn.Write(context.Background(), websocket.MessageText, message); err == nil {
						_, _, err = s.conn.Read(context.Background())
					}
				}
				return err
			})
		}
		b.ResetTimer()
		close(begin)
		if err := group.Wait(); err != nil {
			b.Fatal(err)
		}
	}
	b.Run("echo", func(b *testing.B) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			wire.Sockets{Message: defaultBody, Idle: time.Hour}.Serve(w, r, func(out, message []byte) []byte { return append(out, message...) })
		}))
		b.Cleanup(server.Close)
		f := &fixture{t: b, url: server.URL}
		run(b, 1, func() (socket, []byte) { return f.dial("/"), touch })
	})
	b.Run("openenv", func(b *testing.B) {
		f := newFixture(b, o)
		run(b, 1, func() (socket, []byte) {
			s := f.dial("/ws")
			s.send(reset(nil))
			has(b, s.send(string(touch)), "data.observation.result.data", `"done"`)
			return s, touch
		})
	})
	b.Run("batches", func(b *testing.B) {
		f := newFixture(b, o)
		run(b, batch, func() (socket, []byte) {
			var calls []object
			for id := path.Base(f.start(nil)); len(calls) < batch; {
				calls = append(calls, object{"episode": id, "tool": "touch", "arguments": object{}})
			}
			s, message := f.dial("/v1/calls"), text(object{"calls": calls})
			has(b, s.send(message), "replies.0.result", `"done"`)
			return s, []byte(message)
		})
	})
}
