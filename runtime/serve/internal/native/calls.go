package native

import (
	"cmp"
	"encoding/json"
	"hash/maphash"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/serve/internal/store"
	"github.com/orrery/orrery/runtime/serve/internal/wire"
)

const (
	mostCalls = 10_000
	// laneCalls is how many calls make another goroutine worth its start.
	laneCalls = 32
	// waitingLanes is how many calls of a batch may wait on a user model at once.
	waitingLanes = 64
)

// A job is one call and, once it has run, its answer.
type job struct {
	episode, tool, arguments, requestID string
	// say is set for words to the user, and answer if the caller plays that part.
	say    *string
	answer *episode.Answer

	reply store.Reply
	err   error
}

func readJob(v gjson.Result) (j job) {
	named := false
	var say, user, done gjson.Result
	v.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "episode":
			j.episode = value.Str
		case "tool":
			j.tool, named = value.Str, value.Type == gjson.String
		case "arguments":
			j.arguments = value.Raw
		case "say":
			say = value
		case "user":
			user = value
		case "done":
			done = value
		case "request_id":
			j.requestID, j.err = wire.Label(key.Str, value)
		default:
			j.err = wire.UnknownKey(key.Str, "episode", "tool", "arguments", "say", "user", "done", "request_id")
		}
		return j.err == nil
	})
	switch answered := user.Type == gjson.String; {
	case j.err != nil, named && say.Type == gjson.Null && user.Type == gjson.Null && done.Type == gjson.Null:
	case named || say.Type != gjson.String || !answered && user.Type != gjson.Null || !done.IsBool() && done.Type != gjson.Null:
		j.err = store.Failf(store.Invalid, `a call is an object whose "tool" is a string, or whose "say" is one, with "user" and "done" if the caller answers it`)
	default:
		if j.say = new(say.Str); answered || done.Bool() {
			j.answer = &episode.Answer{Text: user.Str, Ends: done.Bool()}
		}
	}
	return j
}

func (j *job) run(e *store.Episode) {
	if j.say != nil {
		j.reply, j.err = e.Say(*j.say, j.answer, j.requestID)
		return
	}
	j.reply, j.err = e.Call(j.tool, []byte(j.arguments), j.requestID)
}

// size is about the length of the reply.
func (j *job) size() int {
	size := 64 + len(j.reply.Result) + len(j.reply.Error)
	if o := j.reply.Outcome; o != nil {
		size += len(o.State) + len(o.Changes)
	}
	return size
}

func call(e *store.Episode, body gjson.Result) (any, error) {
	reply, err := appendCalled(nil, e, body)
	return json.RawMessage(reply), err
}

func appendCalled(out []byte, e *store.Episode, body gjson.Result) ([]byte, error) {
	j := readJob(body)
	if j.err == nil {
		j.run(e)
	}
	return appendReply(out, j.reply, true), j.err
}

// AgentCall is the call of an episode for the holder of its token, who may not play
// the user, and is told of the end but not the outcome.
func AgentCall(w http.ResponseWriter, r *http.Request, e *store.Episode) {
	body, err := wire.Read(r)
	j := readJob(body)
	if j.err = cmp.Or(err, j.err); j.err == nil && j.answer != nil {
		j.err = store.Failf(store.Forbidden, `an episode's token cannot answer for the user; leave out "user" and "done"`)
	}
	if j.err == nil {
		j.run(e)
	}
	reply := strconv.AppendBool(append(appendShown(nil, j.reply, true), `,"done":`...), j.reply.Outcome != nil)
	wire.Answer(w, json.RawMessage(append(reply, '}')), j.err)
}

func (a api) batch(w http.ResponseWriter, r *http.Request) {
	hold := a.store.Hold()
	defer hold.Release()
	body, err := wire.Body(r)
	if err == nil {
		body, err = a.appendBatch(nil, body, hold)
	}
	wire.Answer(w, json.RawMessage(body), err)
}

func (a api) socket(w http.ResponseWriter, r *http.Request) {
	hold, sockets := a.store.Hold(), a.sockets
	sockets.Sent = hold.Release
	sockets.Serve(w, r, func(out, message []byte) []byte {
		replies, err := a.appendBatch(out, message, hold)
		if err != nil {
			return wire.AppendFailure(out, err)
		}
		return replies
	})
}

func (a api) appendBatch(out, message []byte, hold *store.Hold) ([]byte, error) {
	jobs, text, err := readBatch(message)
	if err != nil {
		return nil, err
	}
	a.runAll(jobs, hold)
	size := 0
	for i := range jobs {
		size += jobs[i].size()
	}
	if text {
		size *= 2
	}
	out = append(slices.Grow(out, size), `{"replies":[`...)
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
	// A job is large, and growing the list would copy it.
	jobs = make([]job, 0, min(strings.Count(calls.Raw, `"episode"`), mostCalls))
	for v := range calls.Values() {
		if len(jobs) == mostCalls {
			return nil, false, store.Failf(store.TooLarge, "a batch may hold at most %d calls", mostCalls)
		}
		jobs = append(jobs, readJob(v))
	}
	return jobs, text, nil
}

var laneSeed = maphash.MakeSeed()

// runAll spreads the episodes over lanes. An episode has one lane, so its calls keep their
// order, and once one of them finds no room, none after it is made.
func (a api) runAll(jobs []job, hold *store.Hold) {
	lanes := uint64(max(1, min(runtime.GOMAXPROCS(0), len(jobs)/laneCalls)))
	if a.store.User != nil {
		lanes = uint64(max(1, min(waitingLanes, len(jobs))))
	}
	run := func(lane uint64) {
		stalled := map[string]error{}
		for i := range jobs {
			j := &jobs[i]
			if maphash.String(laneSeed, j.episode)%lanes != lane || j.err != nil {
				continue
			}
			var e *store.Episode
			if e, j.err = a.store.Episode(j.episode); j.err != nil {
				continue
			}
			if j.err = cmp.Or(stalled[j.episode], hold.BatchRoom()); j.err == nil {
				j.run(e)
				hold.Add(j.size())
			}
			if j.err != nil && store.FailureOf(j.err).Code == store.Capacity {
				stalled[j.episode] = j.err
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

// appendShown opens a reply, with what is for the model.
func appendShown(b []byte, r store.Reply, text bool) []byte {
	if r.Error != "" {
		b = jsontext.AppendString(append(b, `{"error":`...), r.Error)
	} else {
		b = append(append(b, `{"result":`...), r.Result...)
	}
	if r.Spoken {
		b = append(append(b, `,"user":`...), r.Result...)
	}
	if text {
		b = jsontext.AppendString(append(b, `,"text":`...), r.Text())
	}
	return b
}

func appendReply(b []byte, r store.Reply, text bool) []byte {
	if b = appendShown(b, r, text); r.Outcome == nil {
		return append(b, `,"done":false}`...)
	}
	return append(wire.Append(append(b, `,"done":true,"outcome":`...), r.Outcome), '}')
}
