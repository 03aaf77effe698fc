package serve

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/orrery/orrery/internal/testenv"
)

const loadTasks = 16

// A visitor plays one episode on a socket of its own. It signs the episode with
// its number, which no other visitor may see.
type visitor struct {
	socket
	number int
	trace  string
	calls  []call
	paid   float64
}

func (v *visitor) runsAway() bool { return v.number%20 == 1 }
func (v *visitor) vanishes() bool { return v.number%10 == 2 }
func (v *visitor) retries() bool  { return v.number%5 == 3 }

func (v *visitor) signature() string { return fmt.Sprintf(`{"text":"visitor %d"}`, v.number) }

func (v *visitor) send(message object, requestID string) (gjson.Result, error) {
	message["request_id"] = requestID
	reply, err := v.try(message)
	if err == nil && v.retries() {
		var again gjson.Result
		if again, err = v.try(message); err == nil && again.Raw != reply.Raw {
			err = fmt.Errorf("visitor %d: %s was retried as %s", v.number, reply.Raw, again.Raw)
		}
	}
	v.paid += reply.Get("data.reward").Num
	return succeeded(response{Result: reply}, err)
}

// play makes some of its calls.
func (v *visitor) play(from, to int) error {
	for i := from; i < to; i++ {
		reply, err := v.send(step(v.calls[i].action()), strconv.Itoa(i))
		if err != nil {
			return err
		}
		if said := reply.Get("data.observation.result.data").Str; i == 0 && said != fmt.Sprint("visitor ", v.number) {
			return fmt.Errorf("visitor %d was answered %q", v.number, said)
		}
	}
	return nil
}

func TestManyConnectedEpisodes(t *testing.T) {
	count := 300
	if testenv.Long() {
		count = 10_000
	}
	f, inUse := newProcess(t)
	var plans [loadTasks][]call
	for seed := range plans {
		plans[seed] = oracle(t, uint64(seed))
	}
	visitors := make([]*visitor, count)
	all := func(do func(v *visitor) error) {
		t.Helper()
		var group errgroup.Group
		group.SetLimit(200)
		for _, v := range visitors {
			group.Go(func() error { return do(v) })
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
	}
	for i := range visitors {
		v := &visitor{number: i}
		v.calls = []call{{"echo", []byte(v.signature())}}
		if v.runsAway() {
			v.calls = append(v.calls, call{Tool: "spin"}, call{Tool: "recurse"})
		}
		v.calls = append(v.calls, plans[i%loadTasks]...)
		visitors[i] = v
	}
	f.ok("GET /v1/bundles", nil)
	goroutines, before := f.metric("go_goroutines"), inUse()

	all(func(v *visitor) (err error) {
		if v.socket, err = f.tryDial("/ws"); err != nil {
			return err
		}
		first, err := v.send(reset(object{"seed": v.number % loadTasks}), "reset")
		if v.trace = first.Get("data.metadata.trace").Str; err != nil {
			return err
		}
		return v.play(0, len(v.calls)-1)
	})
	equal(t, "open", f.metric("orrery_episodes_open"), count)
	each := (inUse() - before) / count
	t.Logf("%d connected episodes, one call from their end, take %d KiB each", count, each>>10)
	if each >= 100<<10 {
		t.Errorf("an episode takes %d KiB", each>>10)
	}

	all(func(v *visitor) error {
		defer v.conn.CloseNow() //nolint:errcheck // the server may have closed it
		if v.vanishes() {
			return nil
		}
		if err := v.play(len(v.calls)-1, len(v.calls)); err != nil {
			return err
		}
		_, err := v.send(step(v.calls[0].action()), "late")
		return err
	})
	f.await("orrery_episodes_open", 0)
	for deadline := time.Now().Add(time.Minute); f.metric("go_goroutines") > goroutines+5; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines are left, from %d", f.metric("go_goroutines"), goroutines)
		}
	}

	byTrace := map[string]*visitor{}
	for _, v := range visitors {
		byTrace[v.trace] = v
	}
	for _, recorded := range f.traces() {
		v := byTrace[recorded.ID]
		if delete(byTrace, recorded.ID); v == nil {
			t.Fatalf("trace %s is no visitor's, or is there twice", recorded.ID)
		}
		steps, paid, faults := len(v.calls), 1.0, 0
		if v.vanishes() {
			steps, paid = steps-1, 0
		}
		if v.runsAway() {
			faults = 2
		}
		equal(t, "an episode", fmt.Sprintln(string(recorded.Steps[0].Arguments), *recorded.Seed, len(recorded.Steps), v.paid, recorded.Faults),
			fmt.Sprintln(v.signature(), v.number%loadTasks, steps, paid, faults))
	}
	equal(t, "unrecorded episodes", len(byTrace), 0)
}
