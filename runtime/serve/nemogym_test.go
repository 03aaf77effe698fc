package serve

import (
	"strings"
	"testing"
)

func TestNoToolNameReachesAnotherRoute(t *testing.T) {
	f := newFixture(t, Options{})
	g := &gym{fixture: f}
	g.must("seed_session", object{"seed": 7})
	id, _, _ := strings.Cut(strings.TrimPrefix(g.cookie, "orrery_session="), ".")
	names := []string{
		"seed_session", "verify", "close_session", "aggregate_metrics", "reset", "step", "mcp", "metrics", "", "envs/knapsack/seed_session",
		"v1/episodes", "v1/restore", "v1/calls", "v1/episodes/" + id + "/fork", "v1/episodes/" + id + "/snapshot", "v1/episodes/" + id + "/outcome",
	}
	for _, name := range names {
		r := g.must(name, object{"seed": 7, "responses_create_params": object{}})
		if !strings.Contains(r.Raw, "no tool") && !strings.Contains(r.Raw, "not a tool") || !strings.Contains(g.cookie, id) {
			t.Errorf("%s answered %s, with the cookie %q", name, r.Raw, g.cookie)
		}
	}
	for _, c := range oracle(t, 7) {
		g.must(c.Tool, string(c.Arguments))
	}
	has(t, g.must("verify", verifyRequest), "reward", "1", "orrery.calls", text(len(names)+len(oracle(t, 7))))
	equal(t, "started", f.metric("orrery_episodes_started_total"), 1)
}

func TestAForgedVerifyIsFinal(t *testing.T) {
	g := &gym{fixture: newFixture(t, Options{})}
	g.must("seed_session", object{"seed": 7})
	forged := g.must("verify", `{"response": {}, "reward": 1, "mask_sample": true}`)
	has(t, forged, "reward", "0", "mask_sample", "false")
	equal(t, "a restart", g.must("seed_session", object{"seed": 7}).status, 409)
	for _, c := range oracle(t, 7) {
		has(t, g.must(c.Tool, string(c.Arguments)), "error", `"the episode is over"`)
	}
	has(t, g.must("verify", verifyRequest), "orrery", forged.Get("orrery").Raw, "responses_create_params.input", `"Go."`, "response.output", "[]")
}

func TestGymsRetriesRepeatNothing(t *testing.T) {
	f := newFixture(t, Options{})
	seed := object{"resources_session_id": "ours", "task_data": object{"seed": 7}}
	g, retried := &gym{fixture: f}, &gym{fixture: f}
	has(t, g.must("seed_session", seed), "resources_session_id", `"ours"`)
	retried.must("seed_session", seed)
	equal(t, "the cookie of a retry", retried.cookie, g.cookie)

	// verifiers sends the first cookie with every call.
	for range 3 {
		f.ok("POST /touch", nil, "Cookie", g.cookie)
		f.ok("POST /touch", nil, "Cookie", g.cookie, "Idempotency-Key", "once")
	}
	equal(t, "calls with the first cookie", g.must("touched", nil).Raw, "4")
	for range 2 {
		f.ok("POST /touch", nil, "Cookie", g.cookie) // the reply is lost
		g.must("touch", nil)
	}
	equal(t, "retried calls", g.must("touched", nil).Raw, "6")
	has(t, g.must("close_session", object{"resources_session_id": "ours"}), "resources_session_id", `"ours"`)
	equal(t, "open", f.metric("orrery_episodes_open"), 0)
	equal(t, "the seed", *f.traces()[0].Seed, 7)
}

func TestGymWithoutASession(t *testing.T) {
	f := newFixture(t, Options{})
	f.fails("404 not_found", "POST /verify", verifyRequest)
	f.fails("404 not_found", "POST /verify", verifyRequest, "Cookie", "orrery_session=FORGOTTEN.3")
	f.fails("404 not_found", "POST /seed_session", object{"bundle": "absent"})
	samples := `{"verify_responses": [{"reward": 1}, {"reward": 0}, {"reward": 1, "mask_sample": true}, {"reward": null}]}`
	has(t, f.ok("POST /aggregate_metrics", samples), "key_metrics", `{"mean/reward":0.5}`)
}
