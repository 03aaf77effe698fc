package serve

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/testenv"
)

func TestAFullServerRefusesUntilAnEpisodeEnds(t *testing.T) {
	f := newFixture(t, Options{MaxEpisodes: 2})
	first, second := f.start(nil), f.start(nil)
	for _, route := range []string{"POST /v1/episodes", "POST " + first + "/fork", "POST /seed_session", "POST /reset"} {
		f.fails("503 capacity", route, object{"request_id": "later"})
	}
	// Some clients never close an episode, so one that has ended holds no place.
	f.ok("POST "+second+"/outcome", nil)
	f.start(object{"request_id": "later"})
	f.ok("GET "+second+"/trace", nil)
}

func TestWhatIsIdleExpires(t *testing.T) {
	f := newFixture(t, Options{Idle: 50 * time.Millisecond})
	// A slow machine may let a connection expire before its first request, so try until all have begun.
	var path string
	var silent socket
	for silent.conn == nil {
		s, err := f.tryDial("/ws")
		if err == nil {
			_, err = s.try(reset(nil))
		}
		started, failed := f.try("POST /v1/episodes", nil)
		if err == nil && failed == nil {
			path, silent = pathOf(started), s
		}
	}
	if _, _, err := silent.conn.Read(context.Background()); err == nil {
		t.Error("the server spoke unasked")
	}
	f.await("orrery_episodes_open", 0)
	has(t, f.ok("POST "+path+"/outcome", nil, "Idempotency-Key", "lets net/http retry"), "end", `"cut_off"`, "cause", `"expired"`, "expired", "true", "reward", "null")
	expired := f.metric("orrery_episodes_expired_total")
	if traces := f.traces(); len(traces) < expired || expired < 2 {
		t.Errorf("%d episodes expired, and %d were recorded", expired, len(traces))
	}
}

func TestATraceFileGrowsAcrossRunsAndSurvivesATornLine(t *testing.T) {
	o := newFixture(t, Options{}).options
	for run, damage := range []func(string) string{
		func(string) string { return `{"form` },
		func(old string) string { return old + old[:len(old)/2] },
		func(old string) string { return strings.TrimSuffix(old, "\n") },
		func(old string) string { return old },
	} {
		if err := os.WriteFile(o.Traces, []byte(damage(string(testenv.Must(os.ReadFile(o.Traces))(t)))), 0o666); err != nil {
			t.Fatal(err)
		}
		f := newFixture(t, o)
		f.start(nil)
		equal(t, "traces", len(f.traces()), run+1)
		equal(t, "lines", strings.Count(string(testenv.Must(os.ReadFile(o.Traces))(t)), "\n"), run+1)
	}
}

func TestAnUnrecordedEpisodeIsNotPaid(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("it needs /dev/full")
	}
	f := newFixture(t, Options{Traces: "/dev/full"})
	f.fails("500 host", "POST "+f.start(nil)+"/outcome", nil)
	testenv.WantError(t, f.stop(), "no space")
}
