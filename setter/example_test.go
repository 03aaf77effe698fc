package setter_test

import (
	"context"
	"fmt"
	"log"
	"os"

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
