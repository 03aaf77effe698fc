// Package native serves the trainers' API under /v1, as openapi.json specifies it.
package native

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/runtime/serve/internal/store"
	"github.com/orrery/orrery/runtime/serve/internal/wire"
)

type api struct {
	store   *store.Store
	sockets wire.Sockets
}

// Register adds the routes.
func Register(mux *http.ServeMux, s *store.Store, sockets wire.Sockets, streams *wire.Streams) {
	a, ofEpisodes := api{s, sockets}, http.NewServeMux()
	for pattern, handler := range map[string]wire.Handler{
		"GET /v1/bundles":                      a.list,
		"GET /v1/bundles/{bundle...}":          a.describe,
		"POST /v1/episodes":                    a.start,
		"GET /v1/episodes":                     a.episodes,
		"POST /v1/picks":                       a.pick,
		"GET /v1/curricula/{curriculum}":       a.curriculum,
		"PUT /v1/curricula/{curriculum}":       a.setCurriculum,
		"DELETE /v1/curricula/{curriculum}":    a.deleteCurriculum,
		"POST /v1/restore":                     a.restore,
		"GET /v1/episodes/{episode}":           a.of(status),
		"DELETE /v1/episodes/{episode}":        a.release,
		"POST /v1/episodes/{episode}/call":     a.of(call),
		"POST /v1/episodes/{episode}/outcome":  a.of(outcome),
		"GET /v1/episodes/{episode}/trace":     a.of(record),
		"POST /v1/episodes/{episode}/fork":     a.of(fork),
		"POST /v1/episodes/{episode}/snapshot": a.of(a.snapshot),
	} {
		if mux.Handle(pattern, handler); strings.Contains(pattern, " /v1/episodes") {
			ofEpisodes.Handle(pattern, handler)
		}
	}
	respond := a.streamed(ofEpisodes)
	mux.HandleFunc("GET /v1/stream", func(w http.ResponseWriter, r *http.Request) { streams.Serve(w, r, respond) })
	mux.HandleFunc("POST /v1/calls", a.batch)
	mux.HandleFunc("GET /v1/calls", a.socket)
}

// of makes a handler of something that is done to the episode in the path.
func (a api) of(do func(*store.Episode, gjson.Result) (any, error)) wire.Handler {
	return func(r *http.Request) (any, error) {
		body, err := wire.Read(r)
		if err != nil {
			return nil, err
		}
		e, err := a.store.Episode(r.PathValue("episode"))
		if err != nil {
			return nil, err
		}
		return do(e, body)
	}
}

func (a api) list(r *http.Request) (any, error) {
	view, err := wire.View(r.URL.Query().Get("view"))
	if err != nil {
		return nil, err
	}
	tools, err := strconv.ParseBool(cmp.Or(r.URL.Query().Get("tools"), "true"))
	if err != nil {
		return nil, store.Failf(store.Invalid, "tools must be true or false")
	}
	list, err := a.store.Bundles(r.Context(), view, tools)
	return wire.Object{"bundles": list}, err
}

func (a api) describe(r *http.Request) (any, error) {
	view, err := wire.View(r.URL.Query().Get("view"))
	if err != nil {
		return nil, err
	}
	b, err := a.store.Bundle(r.PathValue("bundle"), view)
	if err == nil {
		b.Tasks, err = a.store.Tasks(b.ID)
	}
	return b, err
}

var startKeys = append(slices.Clone(wire.SetupKeys), "request_id")

func (a api) start(r *http.Request) (any, error) {
	body, err := wire.Read(r)
	if err != nil {
		return nil, err
	}
	setup, badSetup := wire.Setup(body, store.Setup{Policy: "native"})
	id, badID := wire.RequestID(body)
	if err := cmp.Or(wire.Only(body, startKeys...), badSetup, badID); err != nil {
		return nil, err
	}
	return opening(a.store.Start(setup, id))
}

func (a api) restore(r *http.Request) (any, error) {
	body, err := wire.Read(r)
	if err != nil {
		return nil, err
	}
	id, err := wire.RequestID(body)
	if err := cmp.Or(wire.Only(body, "snapshot", "request_id"), err); err != nil {
		return nil, err
	}
	return opening(a.store.Restore(body.Get("snapshot").Str, id))
}

func fork(e *store.Episode, body gjson.Result) (any, error) {
	practice, badSeed := wire.Seed("practice", body.Get("practice"))
	id, badID := wire.RequestID(body)
	if err := cmp.Or(wire.Only(body, "practice", "request_id"), badSeed, badID); err != nil {
		return nil, err
	}
	return opening(e.Fork(practice, id))
}

func opening(e *store.Episode, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	d, err := e.Opening()
	return described{d, e.Token()}, err
}

type described struct {
	store.Description
	Token string `json:"token"`
}

func status(e *store.Episode, _ gjson.Result) (any, error) {
	calls, outcome, failed := e.Status()
	d, gone := e.Opening()
	d.Calls, d.Done = calls, outcome != nil
	return described{d, e.Token()}, cmp.Or(failed, gone)
}

func (a api) snapshot(e *store.Episode, _ gjson.Result) (any, error) {
	// envelope leaves room for the rest of a request to restore.
	const envelope = 512
	text, err := e.Snapshot()
	if int64(len(text)+envelope) > a.sockets.Message {
		return nil, store.Failf(store.TooLarge, "the snapshot has %d bytes, too many to restore in a request of at most %d", len(text), a.sockets.Message)
	}
	return wire.Object{"snapshot": text}, err
}

func outcome(e *store.Episode, _ gjson.Result) (any, error) { return e.Finish() }

func record(e *store.Episode, _ gjson.Result) (any, error) { return e.Trace() }

func (a api) release(r *http.Request) (any, error) {
	cutOff, err := strconv.ParseBool(cmp.Or(r.URL.Query().Get("cut_off"), "false"))
	if err != nil {
		return nil, store.Failf(store.Invalid, "cut_off must be true or false")
	}
	e, err := a.store.Episode(r.PathValue("episode"))
	if err != nil {
		return nil, err
	}
	if cutOff {
		e.Abandon()
	}
	e.Close()
	return e.Finish()
}
