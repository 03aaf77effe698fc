package serve

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/orrery/orrery/internal/testenv"
)

// conforms checks a response against a schema of the OpenAPI document.
func conforms(t *testing.T, name string, r response) response {
	t.Helper()
	var document struct {
		Components struct{ Schemas map[string]*jsonschema.Schema }
	}
	var value any
	if err := json.Unmarshal([]byte(strings.ReplaceAll(string(openAPI), "#/components/schemas/", "#/$defs/")), &document); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(r.Raw), &value); err != nil {
		t.Fatal(err)
	}
	for other, s := range document.Components.Schemas {
		if s.Properties != nil && other != "Trace" {
			// No key may go undocumented.
			s.AdditionalProperties = &jsonschema.Schema{Not: new(jsonschema.Schema)}
		}
	}
	root := jsonschema.Schema{Ref: "#/$defs/" + name, Defs: document.Components.Schemas}
	if err := testenv.Must(root.Resolve(nil))(t).Validate(value); err != nil {
		t.Errorf("not a %s: %v", name, err)
	}
	return r
}

func TestAnEpisodeThroughTheNativeAPI(t *testing.T) {
	f := newFixture(t, Options{})
	started := conforms(t, "Episode", f.ok("POST /v1/episodes", object{"bundle": "knapsack", "seed": 7, "policy": "test"}))
	has(t, started, "instruction", `"Take the best items."`, "tools.0.name", `"given"`, "calls", "0", "done", "false")
	path, id := pathOf(started), started.Get("trace").Raw
	conforms(t, "Failed", f.fails("409 not_ended", "GET "+path+"/trace", nil))

	last := conforms(t, "Reply", f.play(path, oracle(t, 7)...))
	has(t, last, "done", "true", "outcome.reward", "1", "outcome.trace", id)
	has(t, conforms(t, "Episode", f.ok("GET "+path, nil)), "done", "true", "calls", last.Get("outcome.calls").Raw)
	has(t, conforms(t, "Trace", f.ok("GET "+path+"/trace", nil)), "id", id, "seed", "7", "policy", `"test"`, "name", `"knapsack"`)
	has(t, f.play(path, call{Tool: "next"}), "error", `"the episode is over"`, "done", "true")
	f.fails("409 ended", "POST "+path+"/fork", nil)

	// The outcome can be read any number of times, even once the rest has been freed.
	for _, route := range []string{"POST " + path + "/outcome", "DELETE " + path, "DELETE " + path, "POST " + path + "/outcome"} {
		equal(t, route, conforms(t, "Outcome", f.ok(route, nil)).Raw, last.Get("outcome").Raw)
	}
	f.fails("410 gone", "GET "+path+"/trace", nil)
	equal(t, "traces", len(f.traces()), 1)
}

func TestEveryDocumentedRouteIsServed(t *testing.T) {
	f := newFixture(t, Options{})
	for path, operations := range f.ok("GET /openapi.json", nil).Get("paths").Map() {
		for method := range operations.Map() {
			if method == "parameters" || path == "/verify" { // it needs a session
				continue
			}
			filled := strings.NewReplacer("/v1/episodes/{episode}", f.start(nil), "{bundle}", "knapsack").Replace(path)
			if r := testenv.Must(f.try(strings.ToUpper(method)+" "+filled, nil))(t); r.status == 404 || r.status >= 500 {
				t.Errorf("%s %s: status %d: %s", method, path, r.status, r.Raw)
			}
		}
	}
}

func TestAPlainRequestToASocketIsToldToUpgrade(t *testing.T) {
	f := newFixture(t, Options{})
	for _, route := range []string{"GET /ws", "GET /v1/calls"} {
		equal(t, route, testenv.Must(f.try(route, nil))(t).status, 426)
	}
}

func TestListingStartsNothingAndSurvivesABadBundle(t *testing.T) {
	dir := bundles(t)
	if err := os.WriteFile(filepath.Join(dir, "torn.orrery"), []byte("PK"), 0o666); err != nil {
		t.Fatal(err)
	}
	f := newFixture(t, Options{Bundles: dir})
	list := conforms(t, "Bundles", f.ok("GET /v1/bundles", nil))
	has(t, list, "bundles.#.name", `["knapsack","plain/stockroom","torn"]`, "bundles.#.family", `["knapsack","",""]`,
		"bundles.0.tools.0.name", `"given"`, "bundles.2.failure.code", `"bad_bundle"`)
	has(t, f.ok("GET /v1/bundles?tools=false", nil), "bundles.0.family", `"knapsack"`, "bundles.0.tools", "")
	has(t, f.ok("GET /v1/bundles/knapsack?view=written", nil), "tools.#.name", `["submit_plan"]`)
	has(t, f.ok("GET /v1/bundles/"+list.Get("bundles.1.id").Str, nil), "name", `"plain/stockroom"`)
	f.fails("422 bad_bundle", "POST /v1/episodes", object{"bundle": "torn"})
	equal(t, "started", f.metric("orrery_episodes_started_total"), 0)
	equal(t, "open", f.metric("orrery_episodes_open"), 0)
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	f := newFixture(t, Options{})
	path := f.start(nil)
	for _, c := range []struct{ failure, route, body, says string }{
		{"400 invalid", "POST /v1/episodes", `{"sead": 1}`, `unknown key "sead"`},
		{"400 invalid", "POST /v1/episodes", `{"seed": -1}`, "whole number"},
		{"400 invalid", "POST /v1/episodes", `{"seed": 1.5}`, "whole number"},
		{"400 invalid", "POST /v1/episodes", `{"seed": true}`, "whole number"},
		{"400 invalid", "POST /v1/episodes", `{"seed": 1.2345678901234567e18}`, "lost digits"},
		{"400 invalid", "POST /v1/episodes", `{"view": "open"}`, "informed"},
		{"400 invalid", "POST /v1/episodes", `{"bundle": ["a"]}`, "bundle must be a string"},
		{"400 invalid", "POST /v1/episodes", `{"state": {}}`, "only a plain tool bundle"},
		{"400 invalid", "POST /v1/episodes", `{"bundle": "plain/stockroom", "seed": 1}`, "no family"},
		{"400 invalid", "POST /v1/episodes", `{"seed": 1`, "not JSON"},
		{"400 invalid", "POST /v1/episodes", `[]`, "JSON object"},
		{"400 invalid", "POST /v1/episodes", strings.Repeat("[", 1<<20), "nests"},
		{"404 not_found", "POST /v1/episodes", `{"bundle": "../knapsack"}`, "no bundle"},
		{"404 not_found", "POST /v1/episodes/AAAA/call", `{"tool": "next"}`, "no such episode"},
		{"404 not_found", "PUT /v1/episodes", ``, "no route"},
		{"400 invalid", "GET /v1/episodes?limit=0", ``, "from 1 to 10000"},
		{"400 invalid", "POST " + path + "/call", `{"tool": "take", "args": {}}`, `unknown key "args"`},
		{"400 invalid", "POST " + path + "/call", `{}`, `"tool"`},
		{"400 invalid", "POST /v1/calls", `{}`, `"calls"`},
		{"413 too_large", "POST /v1/calls", `{"calls": [` + strings.Repeat("0,", 10_000) + `0]}`, "at most 10000"},
		{"400 invalid", "POST /v1/restore", `{"snapshot": "x"}`, "not a snapshot"},
	} {
		if message := f.fails(c.failure, c.route, c.body).Get("failure.message").Str; !strings.Contains(message, c.says) {
			t.Errorf("%.60s: %q does not say %q", c.body, message, c.says)
		}
	}
	equal(t, "open", f.metric("orrery_episodes_open"), 1)
}

func TestOneSeedIsOneTaskInAnyProcessAndSpelling(t *testing.T) {
	other, _ := newProcess(t)
	servers := []*fixture{newFixture(t, Options{}), other}
	record := func(f *fixture, body string) string {
		path := f.start(body)
		f.ok("POST "+path+"/outcome", nil)
		return f.ok("GET "+path+"/trace", nil).Get("[group,digest,task]").Raw
	}
	want := record(servers[0], `{"seed": 50}`)
	for i, body := range []string{`{"seed": "50"}`, `{"seed": 5e1, "view": null}`, "\uFEFF" + `{"seed": 50.0, "view": "hidden"}` + "\r\n"} {
		equal(t, body, record(servers[i%2], body), want)
	}
	if record(servers[0], `{"seed": 18446744073709551615}`) == want {
		t.Error("another seed gave the same task")
	}
}

func TestRetriesAreAnsweredFromTheFirstReply(t *testing.T) {
	f := newFixture(t, Options{})
	start := object{"seed": 1, "request_id": "a start"}
	var firsts [8]response
	var all sync.WaitGroup
	for i := range firsts {
		all.Go(func() { firsts[i], _ = f.try("POST /v1/episodes", start) })
	}
	all.Wait()
	path := pathOf(firsts[0])
	for _, id := range []string{"a", "b", "a", "b", "a"} {
		f.ok("POST "+path+"/call", object{"tool": "touch", "request_id": id})
	}
	has(t, f.play(path, call{Tool: "touched"}), "result", "2")
	for _, other := range append(firsts[1:], f.ok("POST /v1/episodes", start)) {
		equal(t, "a repeated start", other.Raw, firsts[0].Raw)
	}
	f.fails("409 conflict", "POST "+path+"/call", object{"tool": "next", "request_id": "a"})
	f.fails("409 conflict", "POST /v1/episodes", object{"seed": 2, "request_id": "a start"})

	fork := object{"request_id": "a fork"}
	equal(t, "a repeated fork", f.ok("POST "+path+"/fork", fork).Raw, f.ok("POST "+path+"/fork", fork).Raw)
	restore := object{"snapshot": f.ok("POST "+path+"/snapshot", nil).Get("snapshot").Str, "request_id": "a restore"}
	equal(t, "a repeated restore", f.ok("POST /v1/restore", restore).Raw, f.ok("POST /v1/restore", restore).Raw)

	fatal := object{"tool": "peek_and_spin", "arguments": object{"item": 0}, "request_id": "the last"}
	equal(t, "the repeated last call", f.ok("POST "+path+"/call", fatal).Raw, f.ok("POST "+path+"/call", fatal).Raw)
	equal(t, "traces", len(f.traces()), 3)
}

func TestABatchKeepsEachEpisodesOrder(t *testing.T) {
	const episodes, turns = 5, 60
	f := newFixture(t, Options{})
	for name, send := range map[string]func(object) response{
		"http":   func(batch object) response { return f.ok("POST /v1/calls", batch) },
		"socket": func(batch object) response { return response{Result: f.dial("/v1/calls").send(batch)} },
	} {
		var ids []string
		for range episodes {
			ids = append(ids, filepath.Base(f.start(nil)))
		}
		var calls []object
		for range turns {
			for _, id := range ids {
				calls = append(calls, object{"episode": id, "tool": "touch"}, object{"episode": id, "tool": "touched"})
			}
		}
		calls = append(calls, object{"episode": "unknown", "tool": "next"}, object{"episode": ids[0]}, object{"episode": ids[0], "tool": "refuse"})
		replies := conforms(t, "Replies", send(object{"calls": calls, "text": true})).Get("replies").Array()
		for i := 1; i < 2*episodes*turns; i += 2 {
			equal(t, name, int(replies[i].Get("result").Int()), 1+i/(2*episodes))
		}
		rest := replies[2*episodes*turns:]
		has(t, rest[0], "failure.code", `"not_found"`)
		has(t, rest[1], "failure.code", `"invalid"`)
		has(t, rest[2], "error", `"no"`, "text", `"Error: no"`)
	}
	has(t, f.dial("/v1/calls").send("{"), "failure.code", `"invalid"`)
}

func TestForksAndSnapshotsGoOnIndependently(t *testing.T) {
	const key = "sixteen or more characters"
	f, peer, stranger := newFixture(t, Options{SnapshotKey: key}), newFixture(t, Options{SnapshotKey: key}), newFixture(t, Options{})
	calls := oracle(t, 3)
	path := f.start(object{"seed": 3, "group": "ours"})
	f.play(path, calls[:4]...)
	snapshot := conforms(t, "Snapshot", f.ok("POST "+path+"/snapshot", nil))
	fork, practice := f.ok("POST "+path+"/fork", nil), f.ok("POST "+path+"/fork", object{"practice": 1})
	has(t, fork, "calls", "4")
	has(t, f.ok("POST "+pathOf(practice)+"/outcome", nil), "reward", "null", "optimum", "null")

	digest := f.play(path, calls[4:]...).Get("outcome.digest").Raw
	has(t, f.play(pathOf(fork), calls[4:]...), "outcome.reward", "1", "outcome.digest", digest)
	has(t, peer.play(pathOf(peer.ok("POST /v1/restore", snapshot.Raw)), calls[4:]...), "outcome.reward", "1", "outcome.digest", digest)
	equal(t, "the restored group", peer.traces()[0].Group, "ours")

	stranger.fails("400 invalid", "POST /v1/restore", snapshot.Raw)
	sealed := snapshot.Get("snapshot").Str
	f.fails("400 invalid", "POST /v1/restore", object{"snapshot": sealed[:40] + strings.ToUpper(sealed[40:90]) + sealed[90:]})
	f.fails("400 invalid", "POST /v1/restore", object{"snapshot": sealed[:12]})
}

func TestUnclippedRewardsRankPoorAttempts(t *testing.T) {
	clipped, unclipped := newFixture(t, Options{}), newFixture(t, Options{Unclipped: true})
	idle := func(f *fixture) response { return f.ok("POST "+f.start(object{"seed": 7})+"/outcome", nil) }
	has(t, idle(clipped), "reward", "0", "end", `"quit"`)
	if o := idle(unclipped); o.Get("reward").Num >= 0 || o.Get("reward").Raw != o.Get("score").Raw {
		t.Errorf("doing nothing gave %s", o.Raw)
	}
	equal(t, "the recorded reward", *unclipped.traces()[0].Reward, 0)
}

func TestAPlainBundleGivesItsStateAndNoReward(t *testing.T) {
	f := newFixture(t, Options{})
	path := f.start(`{"bundle": "plain/stockroom", "state": {"stock": {"nails": 3}}}`)
	has(t, f.play(path, call{Tool: "list_stock"}), "result", `{"nails":3}`)
	has(t, conforms(t, "Outcome", f.ok("POST "+path+"/outcome", nil)), "reward", "null", "state.stock", `{"nails":3}`)
	equal(t, "traces", len(f.traces()), 1)
}
