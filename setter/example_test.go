package setter_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/setter"
)

func ExampleGenerate() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "envs")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	if _, err := setter.Generate(ctx, setter.GenerateOptions{Out: dir, Count: 2, Families: []string{"search"}}); err != nil {
		log.Fatal(err)
	}
	tally, err := setter.Census(ctx, dir, setter.CensusOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tally.Bundles, "bundles,", tally.Families, "family,", tally.RuleSets, "rule-sets")
	// Output: 2 bundles, 1 family, 2 rule-sets
}

// With no task and no task set, a guest becomes a bundle that has tools and no reward.
func ExampleBuild() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "envs")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "stockroom.orrery")

	source, err := os.ReadFile("../guest/examples/stockroom/main.go")
	if err != nil {
		log.Fatal(err)
	}
	built, err := setter.Build(ctx, setter.BuildOptions{Source: source, State: []byte(`{"stock": {"bolts": 5}}`)})
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(path, built, 0o666); err != nil {
		log.Fatal(err)
	}

	env, err := episode.Open(ctx, path, episode.Options{})
	if err != nil {
		log.Fatal(err)
	}
	ep, err := env.Start(ctx, episode.Setup{})
	if err != nil {
		log.Fatal(err)
	}
	step, err := ep.Call(ctx, "ship", []byte(`{"item": "bolts", "quantity": 4}`))
	fmt.Println(step.Text(), err)
	// Output: Shipped 4 bolts. <nil>
}
