package mcpserver

import (
	"context"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/orrery/orrery/runtime/serve/internal/store"
	"github.com/orrery/orrery/runtime/serve/internal/wire"
)

// offerKey carries an offer through the SDK's handler.
type offerKey struct{}

// Handler serves streamable HTTP until ctx ends. Each session plays one episode of
// what the address asks for. With ?episode=ID there are no sessions, and every
// request reaches that episode, which a trainer has started.
func Handler(ctx context.Context, s *store.Store, version string) http.Handler {
	handler := func(stateless bool) http.Handler {
		return mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
			return newServer(version, r.Context().Value(offerKey{}).(offer))
		}, &mcp.StreamableHTTPOptions{
			Stateless: stateless, JSONResponse: true,
			// A session outlasts its episode, so that the client learns of an expiry from its next call.
			SessionTimeout: 2 * s.Idle,
			// The guard checks the host and the size.
			DisableLocalhostProtection: true, MaxRequestBodyBytes: -1,
		})
	}
	sessions, attached := handler(false), handler(true)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var o offer
		var err error
		next := sessions
		if query := r.URL.Query(); query.Has("episode") {
			var e *store.Episode
			e, err = s.Episode(query.Get("episode"))
			// That trainer has the instruction, and its prompt should not change unasked.
			next, o = attached, offer{only(e), query.Get("read_task") == "true"}
		} else {
			var setup store.Setup
			setup, err = wire.Addressed(r, "mcp")
			o = offer{(&session{server: ctx, store: s, setup: setup}).episode, true}
		}
		if err != nil {
			wire.Fail(w, err)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), offerKey{}, o)))
	})
}

func only(e *store.Episode) episodeOf {
	return func(mcp.Session) (*store.Episode, error) { return e, nil }
}

// A session starts its episode when it is first needed, and closes it with itself.
type session struct {
	server context.Context
	store  *store.Store
	setup  store.Setup

	once    sync.Once
	started *store.Episode
	err     error
}

func (s *session) episode(of mcp.Session) (*store.Episode, error) {
	s.once.Do(func() {
		ss := of.(*mcp.ServerSession)
		if s.started, s.err = s.store.Start(s.setup, ""); s.err != nil {
			// Closing waits for this request's answer.
			go ss.Close()
			return
		}
		go func() {
			defer context.AfterFunc(s.server, func() { _ = ss.Close() })()
			_ = ss.Wait()
			s.started.Close()
		}()
	})
	return s.started, s.err
}
