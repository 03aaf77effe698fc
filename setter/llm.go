package setter

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/orrery/orrery/runtime/model"
	"github.com/orrery/orrery/setter/internal/llm"
)

// LLMOptions describes a language model as a setter. Only Model is required.
type LLMOptions struct {
	Model model.Settings
	// Attempts bounds the replies for one bundle; zero means 3. Concurrency bounds
	// the requests under way; zero means 4.
	Attempts, Concurrency int
	// InputPrice and OutputPrice are for a million tokens, in any one currency. If set, they
	// replace those in Model.Prices.
	InputPrice, OutputPrice float64
	// MaxCost, if set, caps what all runs into the folder spend together. Each shard has its own.
	MaxCost float64
}

func generateWithLLM(ctx context.Context, o GenerateOptions) (Summary, error) {
	// Shards may share a folder, so each keeps its own account.
	ledger := "spending.jsonl"
	if o.Shard.Count > 0 {
		ledger = fmt.Sprintf("spending-%d-of-%d.jsonl", o.Shard.Index, o.Shard.Count)
	}
	setter, err := llm.New(llm.Options(*o.LLM), filepath.Join(o.Out, ledger))
	if err != nil {
		return Summary{}, err
	}
	s, err := generate(ctx, o, setter.Job())
	s.InputTokens, s.OutputTokens, s.Cost = setter.Spent()
	return s, err
}
