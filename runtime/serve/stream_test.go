package serve

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/episode"
)

type stream struct {
	t testing.TB
	io.ReadWriteCloser
	lines *bufio.Reader
}

func (f *fixture) stream() stream {
	f.t.Helper()
	request := testenv.Must(http.NewRequest(http.MethodGet, f.url+"/v1/stream", nil))(f.t)
	request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"orrery-lines"}}
	r := testenv.Must(http.DefaultClient.Do(request))(f.t)
	f.t.Cleanup(func() { _ = r.Body.Close() })
	return stream{f.t, r.Body.(io.ReadWriteCloser), bufio.NewReader(r.Body)}
}

func (s stream) send(tag, route string, body any) {
	s.t.Helper()
	testenv.Must(fmt.Fprintf(s, "%s %s %s\n", tag, route, text(body)))(s.t)
}

func (s stream) next() (tag string, _ response) {
	s.t.Helper()
	parts := strings.SplitN(testenv.Must(s.lines.ReadString('\n'))(s.t), " ", 3)
	status := testenv.Must(strconv.Atoi(parts[1]))(s.t)
	return parts[0], response{Result: gjson.Parse(strings.TrimSuffix(parts[2], "\n")), status: status}
}

func (s stream) ask(route string, body any) response {
	s.t.Helper()
	s.send("tag", route, body)
	tag, r := s.next()
	equal(s.t, "tag", tag, "tag")
	return r
}

func (s stream) ends() {
	s.t.Helper()
	if rest, _ := io.ReadAll(s.lines); len(rest) > 0 {
		s.t.Errorf("the stream went on with %q", rest)
	}
}

func TestAStreamAnswersAsHTTPDoes(t *testing.T) {
	f := newFixture(t, Options{MaxBody: 1000})
	s := f.stream()
	// A request that is repeated under its ID must get the same answer either way.
	same := func(route string, body any) response {
		t.Helper()
		got, want := s.ask(route, body), testenv.Must(f.try(route, body))(t)
		equal(t, route, fmt.Sprint(got.status, got.Raw), fmt.Sprint(want.status, want.Raw))
		return got
	}
	path := pathOf(same("POST /v1/episodes", object{"seed": 7, "request_id": "start"}))
	for _, wrong := range []string{"", "{", "[]", `{"tol": "touch"}`, strings.Repeat(" ", 1001)} {
		same("POST "+path+"/call", wrong)
	}
	same("POST /v1/episodes/absent/call", call{Tool: "touch"})
	same("GET "+path+"/trace", "")
	for i, c := range oracle(t, 7) {
		same("POST "+path+"/call", object{"tool": c.Tool, "arguments": c.Arguments, "request_id": i})
	}
	has(t, same("POST "+path+"/outcome", ""), "reward", "1")
	same("GET "+path+"/trace", "")
	same("DELETE "+path+"?cut_off=true", "")

	for route, code := range map[string]string{
		"GET /metrics": "not_found", "GET /v1/stream": "not_found", "PUT " + path: "not_found", "GET /v1//episodes": "not_found", "GET %": "not_found", "": "invalid",
		"POST /v1/episodes " + strings.Repeat(" ", 100_000): "too_large",
	} {
		equal(t, "code", s.ask(route, "").Get("failure.code").Str, code)
	}
	f.fails("400 invalid", "GET /v1/stream", nil)
	equal(t, "traces", len(f.traces()), 1)
	s.ends()
}

func TestAStreamAnswersMoreRequestsThanItHoldsAtOnce(t *testing.T) {
	const requests = 5000
	f := newFixture(t, Options{})
	s, path := f.stream(), f.start(nil)
	go func() {
		for i := range requests {
			_, _ = fmt.Fprintf(s, "%d POST %s/call {\"tool\": \"touch\"}\n", i, path) // a failure shows below
		}
	}()
	tags := map[string]bool{}
	for range requests {
		tag, r := s.next()
		tags[tag] = true
		equal(t, "status", r.status, http.StatusOK)
	}
	equal(t, "tags", len(tags), requests)
	has(t, f.ok("GET "+path, nil), "calls", strconv.Itoa(requests))
}

// A silentUser says when it is asked, and never answers.
type silentUser chan struct{}

func (silentUser) Name() string { return "silent" }

func (u silentUser) Answer(ctx context.Context, _ string, _ []string) (episode.Answer, error) {
	u <- struct{}{}
	<-ctx.Done()
	return episode.Answer{}, ctx.Err()
}

func TestAStreamGoesOnPastASlowCallAndAnswersItAtAStop(t *testing.T) {
	user := make(silentUser)
	f := newFixture(t, Options{Bundles: withBank(t).Bundles, User: user})
	s := f.stream()
	s.send("slow", "POST "+f.start(object{"task": "brief"})+"/call", object{"say": "Hello"})
	<-user
	has(t, s.ask("POST /v1/episodes", ""), "done", "false")
	equal(t, "traces", len(f.traces()), 2)
	tag, last := s.next()
	equal(t, "the last answer", tag+" "+last.Get("failure.code").Str, "slow closing")
	s.ends()
}

func TestAnIdleStreamIsClosed(t *testing.T) {
	newFixture(t, Options{Idle: 50 * time.Millisecond}).stream().ends()
}

func TestAStreamWhoseRepliesPileUpIsClosed(t *testing.T) {
	f := newFixture(t, Options{MaxMemory: leastMemory})
	s, path := f.stream(), f.start(nil)
	// A retry costs the episode nothing, so only the stream can bound these.
	retry := "tag POST " + path + "/call " + text(object{"tool": "echo", "arguments": object{"text": strings.Repeat("x", 15_000)}, "request_id": "a"}) + "\n"
	stuck := time.AfterFunc(20*time.Second, func() { _ = s.Close() })
	for err := error(nil); err == nil; {
		_, err = io.WriteString(s, retry)
	}
	if !stuck.Stop() {
		t.Error("the server kept every reply for a client that reads none")
	}
	has(t, f.ok("GET "+path, nil), "calls", "1")
}
