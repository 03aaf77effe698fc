package main

import (
	"encoding/json"
	"errors"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/runtime/model"
)

// modelFlags adds the flags of every command that calls a model, and reads
// OPENAI_BASE_URL and OPENAI_API_KEY. The key has no flag, which a process list would show.
func modelFlags(cmd *cobra.Command, settings *model.Settings) {
	settings.BaseURL, settings.APIKey = os.Getenv("OPENAI_BASE_URL"), os.Getenv("OPENAI_API_KEY")
	flags := cmd.Flags()
	flags.StringVar(&settings.Name, "model", "", "the model, as its server names it")
	flags.Var(parsed{"URL", "", func(text string) error {
		settings.BaseURL = text
		return nil
	}}, "base-url", "an OpenAI-compatible server, such as http://127.0.0.1:8000/v1 (or OPENAI_BASE_URL; the key is OPENAI_API_KEY)")
	flags.IntVar(&settings.Retries, "retries", 5, "further tries of a request after a rate limit, server error or time-out")
	flags.DurationVar(&settings.Timeout, "timeout", 10*time.Minute, "time allowed for each try of a request")
	flags.Var(parsed{"T", "", func(text string) error {
		t, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return errors.New("write a number, such as 0.7")
		}
		settings.Temperature = &t
		return nil
	}}, "temperature", "sampling temperature (default: the server's)")
	limitFlag(cmd, &settings.MaxTokens, "max-tokens", "tokens in each reply")
	flags.Var(parsed{"JSON", "", func(text string) error {
		settings.ExtraBody = json.RawMessage(text)
		return nil
	}}, "extra-body", `members to add to every request, such as '{"top_p": 0.9}'`)
}
