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

// An agent reads the instruction, makes calls, and is paid at the end.
func ExampleEpisode_Call() {
	ctx := context.Background()
	env, err := episode.Open(ctx, "testdata/stored/2/library.orrery", episode.Options{})
	if err != nil {
		log.Fatal(err)
	}
	ep, err := env.Start(ctx, episode.Setup{TaskID: "emma"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ep.Instruction())
	for _, book := range []string{"b9", "b1"} {
		step, err := ep.Call(ctx, "lend", fmt.Appendf(nil, `{"book": %q, "member": "ann"}`, book))
		if err != nil {
			log.Fatal(err) // the host failed, so there is no reward
		}
		fmt.Println(step.Text())
	}
	outcome, err := ep.Finish(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("reward", *outcome.Reward)
	// Output:
	// You work at a library desk. Close the desk when you are done.
	//
	// Lend Emma to ann.
	// Error: that book is not on the shelf
	// Lent.
	// reward 1
}

// The task's script answers, unless the caller gives the answer itself.
func ExampleEpisode_Say() {
	ctx := context.Background()
	env, err := episode.Open(ctx, "testdata/stored/2/library.orrery", episode.Options{})
	if err != nil {
		log.Fatal(err)
	}
	ep, err := env.Start(ctx, episode.Setup{TaskID: "any"})
	if err != nil {
		log.Fatal(err)
	}
	for _, answer := range []*episode.Answer{nil, {Text: "Never mind.", Ends: true}} {
		step, err := ep.Say(ctx, "How can I help?", answer)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(step.Text(), ep.Done())
	}
	// Output:
	// I am bob. Any book will do. false
	// Never mind. true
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
