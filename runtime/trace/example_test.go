package trace_test

import (
	"fmt"
	"log"

	"github.com/orrery/orrery/runtime/trace"
)

// Reading traces needs no bundle. An episode that the host cut off would have a nil Reward.
func ExampleOpen() {
	for t, err := range trace.Open("../../docs/played/tutorial/episodes.jsonl") {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %d steps, reward %.3f\n", t.Name, len(t.Steps), *t.Reward)
	}
	// Output:
	// routing-0001: 34 steps, reward 0.724
	// knapsack-0001: 103 steps, reward 1.000
	// inventory-0001: 31 steps, reward 0.151
}
