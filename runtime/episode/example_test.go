package episode_test

import (
	"context"
	"fmt"
	"log"

	"github.com/orrery/orrery/runtime/episode"
)

// Play a fresh task with the optimal plan, and replay the trace.
func Example() {
	ctx := context.Background()
	env, err := episode.Open(ctx, "testdata/stored/1/inventory-0001.orrery", episode.Options{})
	if err != nil {
		log.Fatal(err)
	}
	ep, err := env.Start(ctx, episode.Setup{Seed: new(uint64(7))})
	if err != nil {
		log.Fatal(err)
	}
	if err := ep.Follow(ctx, ep.Task().Plan()); err != nil {
		log.Fatal(err)
	}
	t, err := ep.Trace(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.End, "with reward", *t.Reward)
	fmt.Println("replay:", env.Replay(ctx, t))
	// Output:
	// finished with reward 1
	// replay: <nil>
}

// A call's error is for the agent to read. A fork, or a restored snapshot, goes its own way.
func ExampleEpisode_Fork() {
	ctx := context.Background()
	env, err := episode.Open(ctx, "testdata/stored/1/stockroom.orrery", episode.Options{})
	if err != nil {
		log.Fatal(err)
	}
	ep, err := env.Start(ctx, episode.Setup{State: []byte(`{"stock": {"bolts": 5}}`)})
	if err != nil {
		log.Fatal(err)
	}
	ship := func(ep *episode.Episode) {
		step, err := ep.Call(ctx, "ship", []byte(`{"item": "bolts", "quantity": 4}`))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(step.Text())
	}
	fork := ep.Fork()
	ship(ep)
	ship(ep)
	ship(fork)

	snapshot, err := fork.Snapshot()
	if err != nil {
		log.Fatal(err)
	}
	restored, err := env.Restore(ctx, snapshot)
	if err != nil {
		log.Fatal(err)
	}
	ship(restored)
	// Output:
	// Shipped 4 bolts.
	// Error: only 1 bolts are in stock
	// Shipped 4 bolts.
	// Error: only 1 bolts are in stock
}
