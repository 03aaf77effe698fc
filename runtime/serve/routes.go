package serve

import (
	"context"
	_ "embed"
	"encoding/json"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/orrery/orrery/runtime/serve/internal/mcpserver"
	"github.com/orrery/orrery/runtime/serve/internal/native"
	"github.com/orrery/orrery/runtime/serve/internal/nemogym"
	"github.com/orrery/orrery/runtime/serve/internal/openenv"
	"github.com/orrery/orrery/runtime/serve/internal/store"
	"github.com/orrery/orrery/runtime/serve/internal/wire"
)

//go:embed openapi.json
var openAPI []byte

func routes(ctx context.Context, s *store.Store, o *Options, streams *wire.Streams) (http.Handler, error) {
	sockets := wire.Sockets{Message: o.MaxBody, Idle: o.Idle, Crew: streams.Crew}

	// These are served at the root, and again for each bundle under /envs/NAME/.
	env := http.NewServeMux()
	env.Handle("GET /health", constant(`{"status":"healthy"}`))
	env.Handle("GET /openapi.json", constant(string(openAPI)))
	attached := mcpserver.NewAttached(s, o.Version)
	if err := openenv.Register(env, s, sockets, mcpserver.Handler(ctx, s, o.Version, attached)); err != nil {
		return nil, err
	}
	gym := nemogym.New(s)
	gym.Register(env)

	root := http.NewServeMux()
	root.Handle("GET /metrics", promhttp.HandlerFor(s.Metrics(), promhttp.HandlerOpts{}))
	root.Handle("GET /ready", wire.Handler(func(*http.Request) (any, error) { return wire.Object{"status": "ready"}, s.Ready() }))
	native.Register(root, s, sockets, streams)
	root.Handle("/envs/", underBundle(s, orFailure(env)))
	root.Handle("/", orFailure(env))
	return nemogym.KeepCookie(guard(s, o.Token, o.MaxBody, gym.Sessions(root), agentRoutes(s, attached))), nil
}

func constant(text string) wire.Handler {
	body := json.RawMessage(text)
	return func(*http.Request) (any, error) { return body, nil }
}

// underBundle serves /envs/NAME/ROUTE as /ROUTE. A name may hold slashes, and a route has none but in NeMo Gym's prefix.
func underBundle(s *store.Store, env http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name, route := path.Split(strings.TrimPrefix(r.URL.Path, "/envs/"))
		name = strings.TrimSuffix(name, "/")
		if bundle, rollout, prefixed := strings.Cut(name, nemogym.Prefix); prefixed && !strings.Contains(rollout, "/") {
			name, route = bundle, nemogym.Prefix[1:]+rollout+"/"+route
		}
		if err := s.Known(name); err != nil {
			wire.Fail(w, err)
			return
		}
		query := r.URL.Query()
		query.Set("bundle", name)
		inner := *r
		inner.URL = &url.URL{Path: "/" + route, RawQuery: query.Encode()}
		env.ServeHTTP(w, &inner)
	}
}

// orFailure answers in JSON where mux has no route.
func orFailure(mux *http.ServeMux) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := mux.Handler(r); pattern != "" {
			mux.ServeHTTP(w, r)
			return
		}
		wire.Fail(w, store.Failf(store.NotFound,
			"there is no route %.8s %.80q; /openapi.json lists them, and NeMo Gym's tools and /verify need the cookie that /seed_session sets", r.Method, r.URL.Path))
	}
}
