package openenv

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/runtime/serve/internal/store"
	"github.com/orrery/orrery/runtime/serve/internal/wire"
)

// rpcOr tells OpenEnv's JSON-RPC from MCP's, which has headers of its own on every
// request but the first.
func (srv *server) rpcOr(mcp http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost || r.Header.Get("Mcp-Session-Id") != "" || r.Header.Get("Mcp-Protocol-Version") != "" || r.URL.Query().Has("episode") {
			mcp.ServeHTTP(w, r)
			return
		}
		body, err := wire.Body(r)
		if err != nil {
			wire.Fail(w, err)
			return
		}
		switch request, err := wire.Parse(body); {
		case err != nil:
			wire.Answer(w, response(gjson.Result{}, "error", &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: err.Error()}), nil)
		case request.Get("method").Str == "initialize":
			r.Body = io.NopCloser(bytes.NewReader(body))
			mcp.ServeHTTP(w, r)
		default:
			wire.Answer(w, srv.rpc(r, request, nil), nil)
		}
	}
}

// rpc answers one request, in the session of the socket that it came on, if any.
func (srv *server) rpc(r *http.Request, request gjson.Result, socket *session) wire.Object {
	do, ok := methods[request.Get("method").Str]
	if !ok {
		code := int64(jsonrpc.CodeMethodNotFound)
		if !request.Get("method").Exists() {
			code = jsonrpc.CodeInvalidRequest
		}
		return response(request, "error", &jsonrpc.Error{Code: code,
			Message: "the method must be initialize, openenv/session/create, openenv/session/close, tools/list or tools/call"})
	}
	params, s := request.Get("params"), socket
	var result any
	var err error
	if s == nil {
		s, err = srv.session(r, params.Get("session_id").Str)
	}
	if err == nil {
		result, err = do(rpcCall{srv, s, params, socket != nil})
	}
	if err != nil {
		return response(request, "error", wire.RPCError(err))
	}
	return response(request, "result", result)
}

func response(request gjson.Result, key string, v any) wire.Object {
	return wire.Object{"jsonrpc": "2.0", "id": json.RawMessage(cmp.Or(request.Get("id").Raw, "null")), key: v}
}

type rpcCall struct {
	server   *server
	session  *session
	params   gjson.Result
	onSocket bool
}

var methods = map[string]func(rpcCall) (any, error){
	"openenv/session/create": rpcCall.create,
	"openenv/session/close":  rpcCall.close,
	"tools/list":             rpcCall.list,
	"tools/call":             rpcCall.call,
}

func (c rpcCall) create() (_ any, err error) {
	s := c.session
	if c.onSocket && s.id == "" {
		return nil, store.Failf(store.Invalid, "a socket is already a session; to share one, create it by POST /mcp")
	}
	if s.id == "" {
		if s.address, err = wire.Setup(c.params, s.address); err != nil {
			return nil, err
		}
		s.startsItself = true
		if _, err := c.server.share(s, ""); err != nil {
			return nil, err
		}
	}
	return wire.Object{"session_id": s.id}, nil
}

func (c rpcCall) close() (any, error) {
	if c.session.id == "" {
		return nil, store.Failf(store.Invalid, "closing needs a session_id")
	}
	c.server.close(c.session, false)
	return wire.Object{"session_id": c.session.id, "closed": true}, nil
}

func (c rpcCall) list() (any, error) {
	c.session.mu.Lock()
	defer c.session.mu.Unlock()
	return c.session.tools("inputSchema")
}

// call pays nothing: OpenEnv's client keeps only the data, so the reward waits for the next step.
func (c rpcCall) call() (any, error) {
	requestID, err := wire.RequestID(c.params)
	if err != nil {
		return nil, err
	}
	c.session.mu.Lock()
	defer c.session.mu.Unlock()
	reply, err := c.session.call(c.params.Get("name").Str, c.params.Get("arguments"), requestID)
	if err != nil && !c.onSocket {
		err = needsSession(c.session, err)
	}
	if err != nil {
		return nil, err
	}
	result := appendResult([]byte("{"), reply)
	result = wire.Append(append(result, `,"content":`...), []wire.Object{{"type": "text", "text": reply.Text()}})
	result = wire.Append(append(result, `,"done":`...), reply.Outcome != nil)
	result = wire.Append(append(result, `,"metadata":`...), reply.Outcome)
	return json.RawMessage(append(result, '}')), nil
}
