package serve

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/orrery/orrery/internal/testenv"
)

// Nothing here is bound or dialled.
func TestOtherAddressesNeedAToken(t *testing.T) {
	for _, listen := range []string{"127.0.0.1:8000", "127.0.0.2:0", "[::1]:8000", "localhost:8000", "LOCALHOST:0"} {
		if _, err := listenAddress(listen, ""); err != nil {
			t.Errorf("%s: %v", listen, err)
		}
	}
	for _, listen := range []string{":8000", "0.0.0.0:8000", "[::]:8000", "192.0.2.1:8000", "trainer.example:8000", "localhost.example:80"} {
		_, err := listenAddress(listen, "")
		testenv.WantError(t, err, "ORRERY_TOKEN")
		equal(t, "with a token", testenv.Must(listenAddress(listen, "token"))(t), listen)
	}
	_, err := listenAddress("8000", "token")
	testenv.WantError(t, err, "a host and a port")
}

var guarded = []string{
	"GET /v1/bundles", "POST /v1/episodes", "GET /v1/calls", "GET /metrics", "GET /ws", "POST /mcp",
	"POST /reset", "POST /seed_session", "GET /envs/knapsack/schema", "POST /health",
}

func TestTheTokenGuardsEveryRouteButHealth(t *testing.T) {
	f := newFixture(t, Options{Token: "open sesame"})
	for _, route := range guarded {
		for _, header := range []string{"", "Bearer", "Bearer open", "Basic open sesame", "open sesame"} {
			f.fails("401 unauthorized", route, nil, "Authorization", header)
		}
	}
	f.ok("GET /health", nil)
	f.ok("POST /v1/episodes", nil, "Authorization", "bearer open sesame", "Host", "trainer.example")
}

func TestWebPagesAreRefused(t *testing.T) {
	f := newFixture(t, Options{})
	for _, route := range guarded {
		for _, origin := range []string{"https://page.example", "null", "http://127.0.0.1:1"} {
			f.fails("403 forbidden", route, nil, "Origin", origin)
		}
		f.fails("403 forbidden", route, nil, "Host", "rebound.example", "Origin", "http://rebound.example")
	}
	_, _, err := websocket.Dial(t.Context(), f.url+"/ws", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {"https://page.example"}}})
	testenv.WantError(t, err, "403")
	f.ok("GET /v1/bundles", nil, "Origin", f.url)
	f.ok("GET /v1/bundles", nil, "Host", "localhost:8000")
	equal(t, "started", f.metric("orrery_episodes_started_total"), 0)
}

func TestRequestsAreBounded(t *testing.T) {
	f := newFixture(t, Options{MaxBody: 1000})
	large := `{"policy": "` + strings.Repeat("x", 1000) + `"}`
	for _, path := range []string{"/v1/episodes", "/v1/calls", "/mcp", "/seed_session", "/reset"} {
		f.fails("413 too_large", "POST "+path, large)
		// This one does not declare its length.
		r := testenv.Must(http.Post(f.url+path, "application/json", io.MultiReader(strings.NewReader(large))))(t)
		r.Body.Close()
		equal(t, path, r.StatusCode, http.StatusRequestEntityTooLarge)
	}
	g := &gym{fixture: f}
	g.must("seed_session", nil)
	equal(t, "a large call", g.must("echo", large).status, http.StatusRequestEntityTooLarge)
	equal(t, "the next call", g.must("touch", nil).Raw, `"done"`)
	_, err := f.dial("/ws").try(large)
	equal(t, "the socket's status", websocket.CloseStatus(err), websocket.StatusMessageTooBig)
	f.fails("413 too_large", "POST "+f.start(nil)+"/snapshot", nil)
}

func TestBadOptionsAreRefused(t *testing.T) {
	dir := bundles(t)
	for says, o := range map[string]Options{
		"at least 16":      {Bundles: dir, SnapshotKey: "short"},
		"negative":         {Bundles: dir, Idle: -1},
		"not a bundle":     {Bundles: "openapi.json"},
		"holds no":         {Bundles: t.TempDir()},
		"not a trace file": {Bundles: dir, Traces: dir + "/knapsack.orrery"},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		o.Listen, o.Ready = "127.0.0.1:0", func(string, int) { cancel() }
		testenv.WantError(t, Serve(ctx, o), says)
		cancel()
	}
}
