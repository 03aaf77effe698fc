package wire

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/runtime/serve/internal/store"
)

var statuses = map[store.Code]int{
	store.Invalid:      http.StatusBadRequest,
	store.Unauthorized: http.StatusUnauthorized,
	store.Forbidden:    http.StatusForbidden,
	store.NotFound:     http.StatusNotFound,
	store.Conflict:     http.StatusConflict,
	store.NotEnded:     http.StatusConflict,
	store.Ended:        http.StatusConflict,
	store.Gone:         http.StatusGone,
	store.TooLarge:     http.StatusRequestEntityTooLarge,
	store.BadBundle:    http.StatusUnprocessableEntity,
	store.Host:         http.StatusInternalServerError,
	store.Capacity:     http.StatusServiceUnavailable,
	store.Closing:      http.StatusServiceUnavailable,
}

// An Object is a JSON object off the quick path.
type Object = map[string]any

// A Handler answers with a value as JSON, or with a failure. A [json.RawMessage]
// is sent as it is.
type Handler func(r *http.Request) (any, error)

func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	v, err := h(r)
	Answer(w, v, err)
}

// Answer writes what a [Handler] returns.
func Answer(w http.ResponseWriter, v any, err error) {
	if err != nil {
		Fail(w, err)
		return
	}
	body, ok := v.(json.RawMessage)
	if !ok {
		body = Append(nil, v)
	}
	send(w, http.StatusOK, body)
}

// Fail writes a failure, with its status.
func Fail(w http.ResponseWriter, err error) {
	body, status := Failed(nil, err)
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	send(w, status, body)
}

// Failed appends a failure, and gives its status.
func Failed(b []byte, err error) (_ []byte, status int) {
	return AppendFailure(b, err), statuses[store.FailureOf(err).Code]
}

func send(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client has gone, and may retry
}

// Append appends v as JSON. The server's own values always have a spelling.
func Append(b []byte, v any) []byte {
	line, err := jsontext.Line(v)
	if err != nil {
		panic(err)
	}
	return append(b, bytes.TrimSuffix(line, []byte("\n"))...)
}

// AppendFailure appends {"failure": {code, message}}.
func AppendFailure(b []byte, err error) []byte {
	return Append(b, Object{"failure": store.FailureOf(err)})
}

// RPCError returns a failure as an error of JSON-RPC.
func RPCError(err error) *jsonrpc.Error {
	f := store.FailureOf(err)
	code := int64(jsonrpc.CodeInvalidParams)
	if statuses[f.Code] >= http.StatusInternalServerError {
		code = jsonrpc.CodeInternalError
	}
	return &jsonrpc.Error{Code: code, Message: f.Message, Data: Append(nil, f)}
}
