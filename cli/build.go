package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/taskset"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
	"github.com/orrery/orrery/setter"
)

func buildCommand() *cobra.Command {
	var o setter.BuildOptions
	var family, instance, state, taskSet, checker, out string
	var seed uint64
	var size mechanisms.Size
	var rules mechanisms.Rules
	var force bool
	var inPython pythonBuild
	cmd := &cobra.Command{
		Use:   "build FILE.go|FILE.py|FILE.wasm|DIR --out BUNDLE",
		Short: "Compile and admit one guest",
		Long: "Compiles a guest, puts it through admission and writes its bundle. With a task set it makes an environment\n" +
			"with rewards, and with neither that nor a family a plain tool bundle. The bundle records the limits that are given.\n" +
			"A Python guest is a file or a folder, and needs a language pack: see `orrery languages`.\n" +
			"A Go file may be a model's whole reply to `orrery prompt`, with the guest in a fenced block.\n" +
			"A source that is refused is exit status 2, and a gate that is failed 1.",
		Example: "  orrery build depot.go --family routing --rules route=open --out depot.orrery\n  orrery build crm.py --state crm.json --task-set tasks.jsonl --out crm.orrery",
		Args:    takes(1, 1),
	}
	cmd.Flags().StringVar(&family, "family", "", "the family that the guest renders")
	settingsFlags(cmd, &size, &rules)
	cmd.Flags().Uint64Var(&seed, "seed", 0, "draws the pinned task")
	cmd.Flags().StringVar(&instance, "instance", "", "take the pinned task's true values from this `FILE`")
	cmd.Flags().StringVar(&state, "state", "", "the JSON `FILE` that a guest with no family starts from")
	cmd.Flags().StringVar(&taskSet, "task-set", "", "the `FILE` of tasks over that state, as JSON Lines")
	cmd.Flags().StringVar(&checker, "checker", "", "the `FILE`, Go, Python or Wasm, that scores a task (default: 1 if the final state is the solution's)")
	cmd.Flags().BoolVar(&o.DropFlawed, "drop-flawed", false, "leave out tasks whose solution fails, and those that pay for doing nothing")
	limitFlags(cmd, episodeLimits(&o.Limits))
	limitFlag(cmd, &o.MinTools, "min-tools", "the fewest tools that a family's guest may have (default 1)")
	cmd.Flags().StringVar(&o.Title, "title", "", "the bundle's title")
	cmd.Flags().StringVar(&out, "out", "", "the `BUNDLE` to write")
	aboutFlags(cmd, &o.About)
	compilerFlag(cmd, &o.Compiler)
	inPython.addTo(cmd)
	chooseReader := readerFlags(cmd, paidModelFlags)
	forceFlag(cmd, &force)
	asJSON := jsonFlag(cmd)
	required(cmd, "out")
	for _, name := range []string{"state", "task-set", "checker", "drop-flawed"} {
		cmd.MarkFlagsMutuallyExclusive("family", name)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if err := files.Spare(out, args[0], instance, state, taskSet, checker); err != nil {
			return err
		}
		if o.Reader, err = chooseReader(nil); err != nil {
			return err
		}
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
		o.Filename, o.CheckerName, o.TaskSetName = args[0], checker, taskSet
		o.Python, err = inPython.read(cmd, args[0], checker, taskSet, state)
		if err == nil && o.Python.Files == nil {
			o.Source, o.Wasm, err = readCode(args[0], o.Limits.Module)
		}
		if err == nil && checker != "" && o.Python.CheckerFiles == nil {
			o.Checker, o.CheckerWasm, err = readCode(checker, o.Limits.Module)
		}
		if err == nil && taskSet != "" {
			o.TaskSet, err = setter.OpenTaskSet(taskSet)
		}
		if err != nil {
			return err
		}
		show, finish := progress(cmd, "playing the tasks")
		o.Progress = show
		file, err := setter.Build(cmd.Context(), o)
		if finish(); err != nil {
			inPython.relocate(err)
			return notBuilt(cmd, args[0], err, *asJSON)
		}
		b, err := bundle.Decode(file)
		if err != nil {
			return err
		}
		if err := files.Write(out, file, force); err != nil {
			return err
		}
		warnOfMixedUsers(cmd, b.Tasks)
		return printBuilt(cmd, out, b, *asJSON)
	}
	return cmd
}

// warnOfMixedUsers speaks if only some tasks have a user, since the tool that speaks to one is then offered in all.
func warnOfMixedUsers(cmd *cobra.Command, tasks []byte) {
	var alone []string
	all := 0
	for line := range bytes.Lines(tasks) {
		if all++; !gjson.GetBytes(line, "user").Exists() {
			alone = append(alone, gjson.GetBytes(line, "id").Str)
		}
	}
	if len(alone) > 0 && len(alone) < all {
		warn(cmd, fmt.Sprintf("there is no user in %d of the %d tasks, such as %q; %s is offered there too, and a message ends the episode. "+
			"Give them a user, say so in their instructions, or build them apart", len(alone), all, alone[0], trace.SayTool))
	}
}

// readCode reads a file of Go or of Wasm.
func readCode(path string, limit int64) (source, wasm []byte, err error) {
	limit = cmp.Or(limit, sandbox.DefaultLimits().Module)
	if isModule(path) {
		wasm, err = files.Read(path, limit)
		return nil, wasm, err
	}
	text, err := files.ReadText(path, limit)
	return []byte(text), nil, err
}

func notBuilt(cmd *cobra.Command, path string, err error, asJSON bool) error {
	failures, failed := errors.AsType[setter.Failures](err)
	diagnostics, refused := errors.AsType[compiler.Diagnostics](err)
	if failed {
		err = failure{fmt.Errorf("%s is not admitted:\n%w", path, err)}
	} else if _, named := errors.AsType[*taskset.Error](err); named {
		return err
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
	rows = append(rows, flawRows(b.Admission)...)
	if a := b.Admission; len(a.Unsolved)+len(a.Free) > 0 && !a.Dropped {
		warn(cmd, "some tasks are flawed, and are still in the bundle; mend them, or give --drop-flawed")
	}
	if len(b.Admission.Unpatched) > 0 {
		warn(cmd, "some patches set what the guest's state then lacks; look for a misspelt key")
	}
	defer printSpending(cmd, b.Provenance.InputTokens, b.Provenance.OutputTokens, b.Provenance.Cost)
	return printTable(cmd, rows)
}

// mostFlawsShown keeps a row readable; --json gives every id.
const mostFlawsShown = 50

func flawRows(a bundle.Admission) (rows [][]string) {
	row := func(label string, ids []string) {
		shown := strings.Join(ids[:min(len(ids), mostFlawsShown)], ", ")
		if len(ids) > mostFlawsShown {
			shown += fmt.Sprintf(", and %d more that --json lists", len(ids)-mostFlawsShown)
		}
		if len(ids) > 0 {
			rows = append(rows, []string{label, shown})
		}
	}
	fate := ""
	if a.Dropped {
		fate = "dropped: "
	}
	row(fate+"solution fails", a.Unsolved)
	row(fate+"pays for nothing", a.Free)
	row("not in the state", a.Unpatched)
	return rows
}
