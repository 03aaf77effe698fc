package native

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/orrery/orrery/runtime/serve/internal/store"
	"github.com/orrery/orrery/runtime/serve/internal/wire"
)

// streamed answers the requests on a stream as routes does. A call skips the making of an [http.Request].
func (a api) streamed(routes http.Handler) wire.Responder {
	return func(out []byte, method, path string, body []byte) ([]byte, int) {
		if id, ok := calledEpisode(method, path); ok {
			reply, err := a.appendCall(out, id, body)
			if err != nil {
				return wire.Failed(out, err)
			}
			return reply, http.StatusOK
		}
		r, err := http.NewRequest(method, path, bytes.NewReader(body))
		if err != nil {
			return wire.Failed(out, errNotStreamed)
		}
		w := &recording{header: http.Header{}, body: out}
		routes.ServeHTTP(w, r)
		if w.header.Get("Content-Type") != "application/json" {
			return wire.Failed(out, errNotStreamed)
		}
		return w.body, w.status
	}
}

var errNotStreamed = store.Failf(store.NotFound, "a stream has no such route; it takes those of /v1/episodes")

func calledEpisode(method, path string) (id string, ok bool) {
	rest, under := strings.CutPrefix(path, "/v1/episodes/")
	id, action, _ := strings.Cut(rest, "/")
	return id, under && method == http.MethodPost && action == "call"
}

func (a api) appendCall(out []byte, id string, text []byte) ([]byte, error) {
	body, err := wire.Parse(text)
	if err != nil {
		return nil, err
	}
	e, err := a.store.Episode(id)
	if err != nil {
		return nil, err
	}
	return appendCalled(out, e, body)
}

// A recording keeps what a handler writes.
type recording struct {
	header http.Header
	status int
	body   []byte
}

func (r *recording) Header() http.Header    { return r.header }
func (r *recording) WriteHeader(status int) { r.status = status }

func (r *recording) Write(text []byte) (int, error) {
	r.body = append(r.body, text...)
	return len(text), nil
}
