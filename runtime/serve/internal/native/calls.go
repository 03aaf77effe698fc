package native

import (
	"encoding/json"
	"hash/maphash"
	"net/http"
	"runtime"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/runtime/serve/internal/store"
	"github.com/orrery/orrery/runtime/serve/internal/wire"
)

const (
	mostCalls = 10_000
	// laneCalls is how many calls make another goroutine worth its start.
	laneCalls = 32
)

// A job is one call and, once it has run, its answer.
type job struct {
	episode, tool, arguments, requestID string

	reply store.Reply
	err   error
}

func readJob(v gjson.Result) (j job) {
	named := false
	v.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "episode":
			j.episode = value.Str
		case "tool":
			j.tool, named = value.Str, value.Type == gjson.String
		case "arguments":
			j.arguments = value.Raw
		case "request_id":
			j.requestID, j.err = wire.Label(key.Str, value)
		default:
			j.err = wire.UnknownKey(key.Str, "episode", "tool", "arguments", "request_id")
		}
		return j.err == nil
	})
	if j.err == nil && !named {
		j.err = store.Failf(store.Invalid, `a call is an object whose "tool" is a string`)
	}
	return j
}

func (j *job) run(e *store.Episode) {
	j.reply, j.err = e.Call(j.tool, []byte(j.arguments), j.requestID)
}

func call(e *store.Episode, body gjson.Result) (any, error) {
	j := readJob(body)
	if j.err == nil {
		j.run(e)
	}
	return json.RawMessage(appendReply(nil, j.reply, true)), j.err
}

func (a api) batch(r *http.Request) (any, error) {
	body, err := wire.Body(r)
	if err != nil {
		return nil, err
	}
	replies, err := a.appendBatch(nil, body)
	return json.RawMessage(replies), err
}

func (a api) socket(w http.ResponseWriter, r *http.Request) {
	a.sockets.Serve(w, r, func(out, message []byte) []byte {
		replies, err := a.appendBatch(out, message)
		if err != nil {
			return wire.AppendFailure(out, err)
		}
		return replies
	})
}

func (a api) appendBatch(out, message []byte) ([]byte, error) {
	jobs, text, err := readBatch(message)
	if err != nil {
		return nil, err
	}
	a.runAll(jobs)
	out = append(out, `{"replies":[`...)
	for i := range jobs {
		if out = jsontext.Comma(out); jobs[i].err != nil {
			out = wire.AppendFailure(out, jobs[i].err)
		} else {
			out = appendReply(out, jobs[i].reply, text)
		}
	}
	return append(out, "]}"...), nil
}

func readBatch(message []byte) (jobs []job, text bool, err error) {
	body, err := wire.Parse(message)
	if err != nil {
		return nil, false, err
	}
	var calls gjson.Result
	body.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "calls":
			calls = value
		case "text":
			text = value.Bool()
		default:
			err = wire.UnknownKey(key.Str, "calls", "text")
		}
		return err == nil
	})
	if err != nil {
		return nil, false, err
	}
	if !calls.IsArray() {
		return nil, false, store.Failf(store.Invalid, `a batch needs "calls", an array`)
	}
	for v := range calls.Values() {
		if len(jobs) == mostCalls {
			return nil, false, store.Failf(store.TooLarge, "a batch may hold at most %d calls", mostCalls)
		}
		jobs = append(jobs, readJob(v))
	}
	return jobs, text, nil
}

var laneSeed = maphash.MakeSeed()

// runAll spreads the episodes over lanes. An episode has one lane, so its calls keep their order.
func (a api) runAll(jobs []job) {
	lanes := uint64(max(1, min(runtime.GOMAXPROCS(0), len(jobs)/laneCalls)))
	run := func(lane uint64) {
		for i := range jobs {
			if j := &jobs[i]; maphash.String(laneSeed, j.episode)%lanes == lane && j.err == nil {
				var e *store.Episode
				if e, j.err = a.store.Episode(j.episode); j.err == nil {
					j.run(e)
				}
			}
		}
	}
	var others sync.WaitGroup
	for lane := uint64(1); lane < lanes; lane++ {
		others.Go(func() { run(lane) })
	}
	run(0)
	others.Wait()
}

func appendReply(b []byte, r store.Reply, text bool) []byte {
	if r.Error != "" {
		b = jsontext.AppendString(append(b, `{"error":`...), r.Error)
	} else {
		b = append(append(b, `{"result":`...), r.Result...)
	}
	if text {
		b = jsontext.AppendString(append(b, `,"text":`...), r.Text())
	}
	if r.Outcome == nil {
		return append(b, `,"done":false}`...)
	}
	return append(wire.Append(append(b, `,"done":true,"outcome":`...), r.Outcome), '}')
}
