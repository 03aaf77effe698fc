package rollout_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/rollout"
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
