package rollout_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/runtime/trace"
)

func Example() {
	dir, err := os.MkdirTemp("", "rollout")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	ctx, out := context.Background(), filepath.Join(dir, "oracle.jsonl")
	const bundles = "../episode/testdata/stored/1/qp-0001.orrery"

	played, err := rollout.Run(ctx, rollout.Options{Bundles: bundles, Out: out, Player: rollout.Scripted(mechanisms.Oracle), Tasks: 5})
	if err != nil {
		log.Fatal(err)
	}
	replayed, err := rollout.Replay(ctx, rollout.ReplayOptions{Traces: out, Bundles: bundles})
	fmt.Println("mean reward", played.MeanReward, "replayed", replayed.Episodes, err)
	// Output: mean reward 1 replayed 5 <nil>
}

// A player of your own is a function that plays one episode. This one is right for one task in three.
func ExamplePlayer() {
	dir, err := os.MkdirTemp("", "rollout")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	ctx, out := context.Background(), filepath.Join(dir, "mine.jsonl")
	const bundles = "../episode/testdata/stored/2/library.orrery"

	player := rollout.Player{Policy: "lend-emma", Play: func(ctx context.Context, ep *episode.Episode, _ uint64) (*trace.Trace, error) {
		if _, err := ep.Call(ctx, "lend", []byte(`{"book": "b1", "member": "ann"}`)); err != nil {
			return nil, err
		}
		return ep.Trace(ctx)
	}}
	if _, err := rollout.Run(ctx, rollout.Options{Bundles: bundles, Out: out, Player: player}); err != nil {
		log.Fatal(err)
	}
	for t, err := range trace.Open(out) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(t.TaskID, *t.Reward)
	}
	// Output:
	// emma 1
	// any 0
	// brief 0
}
