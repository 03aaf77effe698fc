package openenv

import (
	"net/http"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/runtime/serve/internal/store"
	"github.com/orrery/orrery/runtime/serve/internal/wire"
)

// codes gives OpenEnv's names for failures. Any other is an EXECUTION_ERROR.
var codes = map[store.Code]string{
	store.Invalid:   "VALIDATION_ERROR",
	store.NotFound:  "VALIDATION_ERROR",
	store.Conflict:  "SESSION_ERROR",
	store.Closing:   "SESSION_ERROR",
	store.Capacity:  "CAPACITY_REACHED",
	store.BadBundle: "FACTORY_ERROR",
}

func (srv *server) socket(w http.ResponseWriter, r *http.Request) {
	s, err := srv.session(r, "")
	if err != nil {
		wire.Fail(w, err)
		return
	}
	expired := false
	if s.id == "" {
		defer func() { s.close(expired) }()
	}
	expired = srv.sockets.Serve(w, r, func(out, message []byte) []byte {
		if s.id != "" {
			s.idle.Touch()
		}
		return srv.answer(out, message, r, s)
	})
}

func (srv *server) answer(out, message []byte, r *http.Request, s *session) []byte {
	m, err := wire.Parse(message)
	if err != nil {
		return appendError(out, "INVALID_JSON", err.Error())
	}
	var kind, requestID string
	var data gjson.Result
	m.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "type":
			kind = value.Str
		case "data":
			data = value
		case "request_id":
			requestID, err = wire.Label(key.Str, value)
		}
		return err == nil
	})
	var reply any
	switch {
	case err != nil:
	case kind == "step":
		var step []byte
		if step, err = s.appendStep(append(out, `{"type":"observation","data":`...), data, requestID); err == nil {
			return append(step, '}')
		}
	case kind == "reset":
		kind = "observation"
		reply, err = s.reset(data, requestID)
	case kind == "state":
		reply, err = s.state()
	case kind == "mcp":
		reply = srv.rpc(r, data, s)
	case kind == "close":
		return nil
	default:
		return appendError(out, "UNKNOWN_TYPE", "a message's type is reset, step, state, mcp or close")
	}
	if err != nil {
		code, ok := codes[store.FailureOf(err).Code]
		if !ok {
			code = "EXECUTION_ERROR"
		}
		return appendError(out, code, err.Error())
	}
	return wire.Append(out, wire.Object{"type": kind, "data": reply})
}

func appendError(out []byte, code, message string) []byte {
	return wire.Append(out, wire.Object{"type": "error", "data": wire.Object{"code": code, "message": message}})
}
