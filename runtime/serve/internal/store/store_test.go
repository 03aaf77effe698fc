package store

import (
	"log/slog"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/trace"
)

func open(t *testing.T) *Store {
	path := testbundle.Write(t, t.TempDir(), "knapsack", testbundle.Unruly(t))
	return testenv.Must(Open(t.Context(), Config{Bundles: path, Episodes: 10, Memory: 1 << 30, Idle: time.Hour, Log: slog.New(slog.DiscardHandler)}))(t)
}

func wantCode(t *testing.T, err error, code Code) {
	t.Helper()
	if err == nil || FailureOf(err).Code != code {
		t.Errorf("got %v, want a failure with the code %s", err, code)
	}
}

func TestEndedEpisodesLoseTheirPastAndThenTheirOutcome(t *testing.T) {
	s := open(t)
	s.ended = history{mostOutcomes: 3, mostBytes: 1}
	var all []*Episode
	for _, id := range []string{"a", "b", "c", "d", "e"} {
		e := testenv.Must(s.Start(Setup{}, id))(t)
		testenv.Must(e.Finish())(t)
		all = append(all, e)
	}
	_, err := s.Episode(all[1].ID)
	wantCode(t, err, NotFound)
	testenv.Must(testenv.Must(s.Episode(all[2].ID))(t).Finish())(t)
	_, err = all[3].Trace()
	wantCode(t, err, Gone)
	testenv.Must(all[4].Trace())(t)
	if all[4].Close(); len(s.episodes) != 3 || len(s.requests) != 3 || s.ended.bytes != 0 || s.open != 0 {
		t.Errorf("it keeps %d episodes, %d requests, %d bytes and %d places", len(s.episodes), len(s.requests), s.ended.bytes, s.open)
	}
}

func TestACrowdedStoreShedsAndLosesNothing(t *testing.T) {
	s := open(t)
	play := func() (held int64, replies []Reply, record trace.Trace) {
		e := testenv.Must(s.Start(Setup{}, ""))(t)
		call := func(id string) { replies = append(replies, testenv.Must(e.Call(id[1:], nil, id))(t)) }
		for _, id := range []string{"1touch", "2next", "3wrong", "4touch", "2next", "3wrong"} {
			call(id)
		}
		_, err := e.Call("next", nil, "1touch")
		wantCode(t, err, Conflict)
		held = e.held
		testenv.Must(e.Finish())(t)
		call("4touch")
		record = *testenv.Must(e.Trace())(t)
		record.ID = ""
		return held, replies, record
	}
	whole, wantReplies, want := play()
	s.ledger.held.Add(crowded + 1)
	shed, replies, got := play()
	if shed >= whole || !reflect.DeepEqual(replies, wantReplies) || !reflect.DeepEqual(got, want) || !replies[4].Repeated {
		t.Errorf("it held %d bytes of %d, and gave\n%+v\n%+v\nnot\n%+v\n%+v", shed, whole, replies, got, wantReplies, want)
	}
}

func TestAStopIsNotTakenForQuitting(t *testing.T) {
	s := open(t)
	finished, playing := testenv.Must(s.Start(Setup{}, ""))(t), testenv.Must(s.Start(Setup{}, ""))(t)
	testenv.Must(finished.Finish())(t)
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	testenv.Must(finished.Finish())(t)
	_, err := playing.Finish()
	wantCode(t, err, Closing)
	_, err = playing.Call("next", nil, "")
	wantCode(t, err, Closing)
	_, err = s.Start(Setup{}, "")
	wantCode(t, err, Closing)
}

func TestUseKeepsAnEpisodeOpen(t *testing.T) {
	s := open(t)
	testenv.Must(s.Bundle("", ""))(t)
	synctest.Test(t, func(t *testing.T) {
		used, left := testenv.Must(s.Start(Setup{}, ""))(t), testenv.Must(s.Start(Setup{}, ""))(t)
		for range 3 {
			time.Sleep(50 * time.Minute)
			testenv.Must(used.Call("touch", nil, ""))(t)
		}
		if testenv.Must(used.Finish())(t).Expired || !testenv.Must(left.Finish())(t).Expired {
			t.Error("the wrong episode expired")
		}
	})
}
