package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/runtime/serve"
)

func serveCommand() *cobra.Command {
	o := serve.Options{Idle: 2 * time.Hour}
	cmd := &cobra.Command{
		Use:   "serve PATH",
		Short: "Serve a bundle, or a folder of them, to trainers and agents",
		Long: "Serves OpenEnv, NeMo Gym, MCP over streamable HTTP and a native API, and prints {url, bundles} once it is ready.\n" +
			"When it is stopped, it settles the open episodes as quitting and records them.\n\n" +
			"ORRERY_TOKEN sets a bearer token, which any address but loopback needs.\n" +
			"ORRERY_SNAPSHOT_KEY sets the key that seals snapshots, for servers that share them.",
		Example: "  orrery serve envs --traces served.jsonl",
		Args:    takes(1, 1),
	}
	cmd.Flags().StringVar(&o.Listen, "listen", "127.0.0.1:8000", "the `HOST:PORT`; port 0 takes any that is free")
	cmd.Flags().Var(parsed{"duration", "2h", func(text string) (err error) {
		if o.Idle, err = time.ParseDuration(text); err != nil || o.Idle <= 0 {
			return errors.New("give a time such as 90s, 30m or 2h")
		}
		return nil
	}}, "idle", "how long an episode or a connection may go unused")
	limitFlag(cmd, &o.MaxEpisodes, "max-episodes", "open episodes (default 100000)")
	limitFlag(cmd, &o.MaxBody, "max-body", "bytes in a request or a message (default 16777216)")
	withStdin := cmd.Flags().Bool("exit-with-stdin", false, "stop when standard input closes, as it does when the parent process ends")
	var level slog.Level
	cmd.Flags().Var(parsed{"level", "info", func(text string) error {
		if level.UnmarshalText([]byte(text)) != nil {
			return errors.New("use debug, info, warn or error")
		}
		return nil
	}}, "log-level", "the least that is logged: debug, info, warn or error")
	servingFlags(cmd, &o)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, stop := context.WithCancel(cmd.Context())
		defer stop()
		if *withStdin {
			go func() {
				_, _ = io.Copy(io.Discard, cmd.InOrStdin())
				stop()
			}()
		}
		o.Bundles, o.Log = args[0], logger(cmd, level)
		// A secret that was read from a file often ends in a newline.
		o.Token, o.SnapshotKey = strings.TrimSpace(os.Getenv("ORRERY_TOKEN")), strings.TrimSpace(os.Getenv("ORRERY_SNAPSHOT_KEY"))
		o.Ready = func(url string, bundles int) {
			_ = printJSON(cmd, struct {
				URL     string `json:"url"`
				Bundles int    `json:"bundles"`
			}{url, bundles})
		}
		return serve.Serve(ctx, o)
	}
	return cmd
}

// servingFlags adds the flags that serve and mcp share.
func servingFlags(cmd *cobra.Command, o *serve.Options) {
	o.Version = version()
	cmd.Flags().StringVar(&o.Traces, "traces", "", "append each episode to this trace `FILE` as it ends")
	cmd.Flags().Var(parsed{"clipped|score", "clipped", func(text string) error {
		if o.Unclipped = text == "score"; !o.Unclipped && text != "clipped" {
			return errors.New("use clipped or score")
		}
		return nil
	}}, "reward", "the score clipped to 0 and 1, or the score itself, which still ranks poor attempts")
	episodeFlags(cmd, &o.Sandbox)
}

// logger writes JSON Lines to standard error.
func logger(cmd *cobra.Command, level slog.Level) *slog.Logger {
	// When the parent has gone, so have its pipes, and the open episodes are yet to be recorded.
	signal.Ignore(syscall.SIGPIPE)
	return slog.New(slog.NewJSONHandler(passThrough(cmd.ErrOrStderr()), &slog.HandlerOptions{Level: level}))
}
