package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/orrery/orrery/runtime/agent"
	"github.com/orrery/orrery/runtime/episode"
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

// userFlags adds the model's flags again, each as --user-NAME. The function that it returns
// gives the user, or nil if no model is named. Player is the model that plays, if any.
func userFlags(cmd *cobra.Command, player *model.Settings) func() (episode.User, error) {
	var settings model.Settings
	own := new(cobra.Command)
	modelFlags(own, &settings)
	own.Flags().VisitAll(func(f *pflag.Flag) {
		f.Name, f.Usage = "user-"+f.Name, "for the user model: "+f.Usage
		cmd.Flags().AddFlag(f)
	})
	cmd.Flags().Lookup("user-model").Usage = "the model that plays the user, in tasks whose user is a brief"
	cmd.Flags().Lookup("user-base-url").Usage = "the user model's server (default: the agent's, or OPENAI_BASE_URL); its key is ORRERY_USER_API_KEY"
	return func() (episode.User, error) {
		if settings.Name == "" {
			return nil, refuseGiven(own, "goes with --user-model")
		}
		usual := os.Getenv("OPENAI_BASE_URL")
		if player != nil {
			usual = player.BaseURL
		}
		if !cmd.Flags().Changed("user-base-url") {
			settings.BaseURL = usual
		} else if usual != "" && settings.BaseURL != usual {
			settings.APIKey = "" // it is another server's secret
		}
		settings.APIKey = cmp.Or(os.Getenv("ORRERY_USER_API_KEY"), settings.APIKey)
		return agent.NewUser(settings)
	}
}

// refuseGiven names one of a group's flags that was given, if any was, and says why it cannot be.
func refuseGiven(group *cobra.Command, why string) (err error) {
	group.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Changed {
			err = fmt.Errorf("--%s %s", f.Name, why)
		}
	})
	return err
}
