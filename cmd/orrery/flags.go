package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/sandbox"
	"github.com/orrery/orrery/setter"
)

// takes checks the positional arguments, and shows the usage line if they are wrong.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("got %s; usage: %s", count(len(args), "argument"), cmd.UseLine())
		}
		return nil
	}
}

// required marks flags that a command cannot do without.
func required(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
}

// pairs is a flag of the form K=V,K=V, which may be given more than once.
type pairs[M ~map[string]V, V any] struct {
	into  *M
	form  string
	parse func(string) (V, error)
}

func (p pairs[M, V]) String() string { return "" }
func (p pairs[M, V]) Type() string   { return p.form }

func (p pairs[M, V]) Set(text string) error {
	if *p.into == nil {
		*p.into = M{}
	}
	for pair := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		key, value, ok := strings.Cut(strings.ToLower(pair), "=")
		if !ok {
			return fmt.Errorf("write it as %s", p.form)
		}
		key = strings.TrimSpace(key)
		if _, twice := (*p.into)[key]; twice {
			return fmt.Errorf("%s is given twice", key)
		}
		v, err := p.parse(strings.TrimSpace(value))
		if err != nil {
			return fmt.Errorf("%s takes a whole number", key)
		}
		(*p.into)[key] = v
	}
	return nil
}

// optionsFlag adds a flag of the form K=V,… whose values are words.
func optionsFlag[M ~map[string]string](cmd *cobra.Command, into *M, name, usage string) {
	cmd.Flags().Var(pairs[M, string]{into, "K=V,…", func(s string) (string, error) { return s, nil }}, name, usage)
}

// settingsFlags adds --size and --rules.
func settingsFlags(cmd *cobra.Command, size *mechanisms.Size, rules *mechanisms.Rules) {
	cmd.Flags().Var(pairs[mechanisms.Size, int]{size, "K=N,…", strconv.Atoi}, "size", "size settings, as 'orrery families' lists them")
	optionsFlag(cmd, rules, "rules", "rule switches, as 'orrery families' lists them")
}

func viewFlag(cmd *cobra.Command, view *mechanisms.View) {
	cmd.Flags().StringVar((*string)(view), "view", string(mechanisms.Hidden), "how the task is presented: hidden, informed or written")
}

// tasksFlags adds --tasks and --seed. A seed alone asks for one fresh task.
func tasksFlags(cmd *cobra.Command, tasks *int, seed *uint64) {
	cmd.Flags().IntVar(tasks, "tasks", 0, "fresh tasks for each bundle, instead of its pinned one")
	cmd.Flags().Uint64Var(seed, "seed", 0, "chooses the fresh tasks")
	cmd.PreRun = func(*cobra.Command, []string) {
		if cmd.Flags().Changed("seed") && *tasks == 0 {
			*tasks = 1
		}
	}
}

func shardFlag(cmd *cobra.Command, part *rollout.Shard) {
	cmd.Flags().Var(parsed{"I/N", "", func(text string) error {
		index, count, _ := strings.Cut(text, "/")
		i, errI := strconv.Atoi(strings.TrimSpace(index))
		n, errN := strconv.Atoi(strings.TrimSpace(count))
		if errI != nil || errN != nil || n == 0 {
			return errors.New("a shard is I/N, such as 2/8")
		}
		*part = rollout.Shard{Index: i, Count: n}
		_, _, err := part.Range(0)
		return err
	}}, "shard", "do only part I of N, counting from 1; the parts together are the whole run")
}

// setupFlags adds the flags that choose what one episode plays, and returns the function that reads them.
func setupFlags(cmd *cobra.Command) func() (episode.Setup, error) {
	var setup episode.Setup
	seed := cmd.Flags().Uint64("seed", 0, "play a fresh task instead of the pinned one")
	state := cmd.Flags().String("state", "", "a JSON `FILE` for a plain tool bundle to start from")
	viewFlag(cmd, &setup.View)
	return func() (_ episode.Setup, err error) {
		if cmd.Flags().Changed("seed") {
			setup.Seed = seed
		}
		if *state != "" {
			setup.State, err = setter.OpenState(*state)
		}
		return setup, err
	}
}

func forceFlag(cmd *cobra.Command, force *bool) {
	cmd.Flags().BoolVar(force, "force", false, "replace the output of another run")
}

func jsonFlag(cmd *cobra.Command) *bool { return cmd.Flags().Bool("json", false, "print JSON") }

// parsed is a flag that checks its value as it is set.
type parsed struct {
	form, initial string
	set           func(string) error
}

func (p parsed) String() string        { return p.initial }
func (p parsed) Type() string          { return p.form }
func (p parsed) Set(text string) error { return p.set(text) }

func engineFlag(cmd *cobra.Command, engine *sandbox.Engine) {
	cmd.Flags().Var(parsed{"engine", string(sandbox.Wazero), func(text string) (err error) {
		*engine, err = sandbox.ParseEngine(text)
		return err
	}}, "engine", "wazero, interpreter or wasmtime")
}

// limitFlag adds a flag for a limit, which holds its default until it is set.
func limitFlag[N int | int64](cmd *cobra.Command, limit *N, name, usage string) {
	initial := ""
	if *limit != 0 {
		initial = fmt.Sprint(*limit)
	}
	cmd.Flags().Var(parsed{"N", initial, func(text string) error {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < 1 {
			return errors.New("a limit is a whole number of at least 1")
		}
		*limit = N(n)
		return nil
	}}, name, usage)
}

// sandboxFlags adds the flags for the limits of one call or program.
func sandboxFlags(cmd *cobra.Command, limits *sandbox.Limits) {
	limitFlag(cmd, &limits.Fuel, "fuel", "fuel for each call")
	limitFlag(cmd, &limits.Memory, "max-memory", "bytes of guest memory")
	limitFlag(cmd, &limits.Depth, "max-depth", "weighted depth of calls")
	limitFlag(cmd, &limits.Output, "max-output", "bytes of output for each call")
	limitFlag(cmd, &limits.Module, "max-module", "bytes of Wasm")
}

// episodeFlags adds the flags for the engine and the limits of an episode.
func episodeFlags(cmd *cobra.Command, options *episode.Options) {
	engineFlag(cmd, &options.Engine)
	options.Limits.Limits = sandbox.DefaultLimits()
	sandboxFlags(cmd, &options.Limits.Limits)
	limitFlag(cmd, &options.Limits.Arguments, "max-arguments", "bytes of arguments for each call (default 65536)")
	limitFlag(cmd, &options.Limits.Calls, "max-calls", "calls in an episode (default 10000)")
}

func compilerFlag(cmd *cobra.Command, kind *compiler.Kind) {
	cmd.Flags().Var(parsed{"builtin|go", string(compiler.Builtin), func(text string) error {
		if *kind = compiler.Kind(text); *kind != compiler.Builtin && *kind != compiler.Go {
			return errors.New("use builtin or go")
		}
		return nil
	}}, "compiler", "Orrery's own compiler, or the Go toolchain on the PATH")
}

func bundlesFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "bundles", "", "the bundle, or the folder of bundles, at this `PATH`")
	required(cmd, "bundles")
}
