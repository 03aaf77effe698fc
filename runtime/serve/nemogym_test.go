package serve

import (
	"strings"
	"testing"

	"github.com/orrery/orrery/runtime/trace"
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

func TestGymsPrefixReachesOnlyItsRoutes(t *testing.T) {
	f := newFixture(t, Options{})
	for _, prefix := range []string{"ng-rollout/3-0-a1/", "envs/knapsack/ng-rollout/3-0/"} {
		g := &gym{fixture: f}
		g.must(prefix+"seed_session", object{"seed": 7})
		for _, c := range oracle(t, 7) {
			g.must(prefix+c.Tool, string(c.Arguments))
		}
		has(t, g.must(prefix+"verify", verifyRequest), "reward", "1", "mask_sample", "false")
		has(t, f.ok("POST /"+prefix+"aggregate_metrics", `{"verify_responses": [{"reward": 1}]}`), "key_metrics", `{"mean/reward":1}`)
		for _, route := range []string{"v1/episodes", "reset", "mcp", "v1%2Fepisodes", "..%2F..%2Freset"} {
			f.fails("404 not_found", "POST /"+prefix+route, object{})
		}
	}
}

func TestGymClosesASessionByItsID(t *testing.T) {
	f := newFixture(t, Options{})
	named := func(id string) object { return object{"resources_session_id": id} }
	a, b := &gym{fixture: f}, &gym{fixture: f}
	a.must("seed_session", named("a"))
	b.must("seed_session", named("b"))
	has(t, a.must("seed_session", named("a")), "resources_session_id", `"a"`)
	f.ok("POST /v1/episodes", object{"request_id": "native"})

	// A model that forges a close quits its own episode, whichever session it names.
	b.must("close_session", named("a"))
	has(t, b.must("verify", verifyRequest), "reward", "0", "mask_sample", "false")
	f.ok("POST /close_session", named("native"))
	equal(t, "open", f.metric("orrery_episodes_open"), 2)

	for _, id := range []string{"a", "a", "never seeded"} {
		has(t, f.ok("POST /close_session", named(id)), "resources_session_id", `"`+id+`"`)
		f.fails("409 conflict", "POST /seed_session", named(id))
	}
	equal(t, "a late seeding with the cookie", a.must("seed_session", named("a")).status, 409)
	equal(t, "started", f.metric("orrery_episodes_started_total"), 3)
	has(t, a.must("verify", verifyRequest), "reward", "0", "mask_sample", "true", "failure_kind", `"cancelled"`)
	f.ok("POST /close_session", named("old"), "Cookie", "orrery_session=FORGOTTEN.3")
	f.fails("400 invalid", "POST /close_session", object{"resources_session_id": object{}})
	equal(t, "the end", f.traces()[1].End, trace.CutOff)
}

func TestGymIsNeverSentANullReward(t *testing.T) {
	g := &gym{fixture: newFixture(t, Options{})}
	g.must("seed_session", object{"bundle": "plain/stockroom"})
	r := g.must("verify", `{"response": {}, "reward": null}`)
	has(t, r, "reward", "0", "mask_sample", "true", "failure_kind", `"orrery:no_reward"`, "orrery.reward", "null")
}
