package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/sandbox"
	"github.com/orrery/orrery/setter"
)

func buildCommand() *cobra.Command {
	var o setter.BuildOptions
	var family, instance, state, out string
	var seed uint64
	var size mechanisms.Size
	var rules mechanisms.Rules
	var force bool
	cmd := &cobra.Command{
		Use:   "build FILE.go|FILE.wasm --out BUNDLE",
		Short: "Compile and admit one guest",
		Long: "Compiles a guest, puts it through admission and writes its bundle. With no family it makes a plain tool bundle.\n" +
			"The file may be a model's whole reply to `orrery prompt`, with the guest in a fenced block.\n" +
			"A source that is refused is exit status 2, and a gate that is failed 1.",
		Example: "  orrery build depot.go --family routing --rules route=open --out depot.orrery\n  orrery build crm.go --state crm.json --out crm.orrery",
		Args:    takes(1, 1),
	}
	cmd.Flags().StringVar(&family, "family", "", "the family that the guest renders")
	settingsFlags(cmd, &size, &rules)
	cmd.Flags().Uint64Var(&seed, "seed", 0, "draws the pinned task")
	cmd.Flags().StringVar(&instance, "instance", "", "take the pinned task's true values from this `FILE`")
	cmd.Flags().StringVar(&state, "state", "", "the JSON `FILE` that a plain tool bundle starts from")
	cmd.Flags().StringVar(&o.Title, "title", "", "the bundle's title")
	cmd.Flags().StringVar(&out, "out", "", "the `BUNDLE` to write")
	compilerFlag(cmd, &o.Compiler)
	forceFlag(cmd, &force)
	asJSON := jsonFlag(cmd)
	required(cmd, "out")
	cmd.MarkFlagsMutuallyExclusive("family", "state")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		switch {
		case family != "":
			o.Task, err = chooseTask(family, instance, seed, size, rules)
		case len(size)+len(rules) > 0 || instance != "" || cmd.Flags().Changed("seed"):
			err = errors.New("--size, --rules, --seed and --instance choose a family's task; give --family too")
		case state != "":
			o.State, err = setter.OpenState(state)
		}
		if err != nil {
			return err
		}
		if err := readGuest(args[0], &o); err != nil {
			return err
		}
		file, err := setter.Build(cmd.Context(), o)
		if err != nil {
			return notBuilt(cmd, args[0], err, *asJSON)
		}
		b, err := bundle.Decode(file)
		if err != nil {
			return err
		}
		if err := files.Write(out, file, force); err != nil {
			return err
		}
		return printBuilt(cmd, out, b, *asJSON)
	}
	return cmd
}

func readGuest(path string, o *setter.BuildOptions) (err error) {
	limit := sandbox.DefaultLimits().Module
	if isModule(path) {
		o.Wasm, err = files.Read(path, limit)
		return err
	}
	source, err := files.ReadText(path, limit)
	o.Source, o.Filename = []byte(source), path
	return err
}

func notBuilt(cmd *cobra.Command, path string, err error, asJSON bool) error {
	failures, failed := errors.AsType[setter.Failures](err)
	diagnostics, refused := errors.AsType[compiler.Diagnostics](err)
	if failed {
		err = failure{fmt.Errorf("%s is not admitted:\n%w", path, err)}
	} else if !refused {
		return files.Named(path, err)
	}
	if !asJSON {
		return err
	}
	return errors.Join(err, printJSON(cmd, struct {
		Admitted    bool                 `json:"admitted"`
		Diagnostics compiler.Diagnostics `json:"diagnostics,omitempty"`
		Failures    setter.Failures      `json:"failures,omitempty"`
	}{false, diagnostics, failures}))
}

func printBuilt(cmd *cobra.Command, path string, b *bundle.Bundle, asJSON bool) error {
	if asJSON {
		return printJSON(cmd, struct {
			Admitted bool   `json:"admitted"`
			Path     string `json:"path"`
			ID       string `json:"id"`
			bundle.Admission
		}{true, path, b.ID, b.Admission})
	}
	printf(cmd, "%s: admitted as %.12s\n", path, b.ID)
	var rows [][]string
	for _, g := range b.Admission.Gates {
		rows = append(rows, []string{g.Name, g.Detail})
	}
	if tokens := b.Admission.EpisodeTokens; tokens > 0 {
		rows = append(rows, []string{"tokens", fmt.Sprintf("about %d in an episode", tokens)})
	}
	return printTable(cmd, rows)
}
