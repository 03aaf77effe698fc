package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/internal/pack/recipe"
	"github.com/orrery/orrery/sandbox"
)

type packRow struct {
	Name      string `json:"name"`
	Version   string `json:"version,omitempty"`
	Installed bool   `json:"installed"`
	Digest    string `json:"digest,omitempty"`
	Known     bool   `json:"known"`
	Path      string `json:"path,omitempty"`
	Error     string `json:"error,omitempty"`
}

func installedRow(p *pack.Pack, path string) packRow {
	return packRow{Name: p.Name, Version: p.Version, Installed: true, Digest: p.Digest, Known: p.Known(), Path: path}
}

func languagesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "languages",
		Short: "List or install the language packs that Python guests need",
		Long:  "Lists the language packs. Of several with one name, the first is used.\nA known pack is one that a release of Orrery builds.",
		Args:  takes(0, 0),
	}
	asJSON := jsonFlag(cmd)
	cmd.AddCommand(installCommand())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return printPacks(cmd, packRows(), *asJSON) }
	return cmd
}

func packRows() (rows []packRow) {
	for _, at := range pack.Places() {
		if p, err := at.Open(); err != nil {
			rows = append(rows, packRow{Name: at.Name, Path: at.Path, Error: err.Error()})
		} else {
			rows = append(rows, installedRow(p, at.Path))
		}
	}
	for _, name := range recipe.Names() {
		if !slices.ContainsFunc(rows, func(row packRow) bool { return row.Name == name }) {
			rows = append(rows, packRow{Name: name, Version: recipe.Version})
		}
	}
	slices.SortStableFunc(rows, func(a, b packRow) int { return cmp.Compare(a.Name, b.Name) })
	return rows
}

func printPacks(cmd *cobra.Command, rows []packRow, asJSON bool) error {
	if asJSON {
		return printJSON(cmd, rows)
	}
	table := [][]string{{"pack", "version", "digest", "status", "path"}}
	for _, row := range rows {
		status := "not installed"
		switch {
		case row.Error != "":
			status = "damaged"
		case row.Known:
			status = "known"
		case row.Installed:
			status = "unknown"
		}
		table = append(table, []string{row.Name, cmp.Or(row.Version, "-"), fmt.Sprintf("%.12s", cmp.Or(row.Digest, "-")), status, cmp.Or(row.Path, "-")})
	}
	return printTable(cmd, table)
}

func installCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install " + strings.Join(recipe.Names(), "|") + "|FILE",
		Short: "Build a language pack from pinned sources, or take a ready file",
		Long: "Puts a pack in the cache, which is $ORRERY_CACHE if that is set. A build is skipped if its result is there already.\n" +
			buildTime,
		Args: takes(1, 1),
	}
	sources := cmd.Flags().String("sources", "", "take the source files from this `folder`, and download nothing")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var p *pack.Pack
		var path string
		switch {
		case slices.Contains(recipe.Names(), args[0]):
			p, path, err = recipe.Install(cmd.Context(), args[0], recipe.Options{Sources: *sources, Progress: stages(cmd)})
		case *sources != "":
			err = errors.New("--sources is for building " + strings.Join(recipe.Names(), " or "))
		default:
			p, path, err = installFile(args[0])
		}
		if err != nil {
			return err
		}
		if !p.Known() {
			warn(cmd, "this is not a pack that a release of Orrery is known to build, and `orrery verify` will say so of its bundles")
		}
		return printPacks(cmd, []packRow{installedRow(p, path)}, *asJSON)
	}
	return cmd
}

func installFile(file string) (*pack.Pack, string, error) {
	p, err := pack.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; give a pack's file, or %s", err, strings.Join(recipe.Names(), " or "))
	}
	if err != nil {
		return nil, "", err
	}
	if !p.Known() {
		if _, err := sandbox.Load(p.Wasm(), "", sandbox.Limits{}); err != nil {
			return nil, "", files.Named(file, err)
		}
	}
	path, err := pack.Install(p)
	return p, path, err
}

const buildTime = "On two cores, building python takes from 2 to 6 minutes, and python-full about twice as long."

// A stage with longStage steps or more also has a line at each quarter of the way.
const longStage = 40

// stages says how long a build takes as it begins. It then shows a bar for each stage on a terminal, and lines elsewhere.
func stages(cmd *cobra.Command) recipe.Progress {
	begin := sync.OnceFunc(func() { cmd.PrintErrln(buildTime) })
	inLines := !isTerminal(cmd.ErrOrStderr())
	return func(stage string, steps int) func() {
		if begin(); inLines {
			cmd.PrintErrln(stage)
		}
		show, finish := progress(cmd, stage)
		show(0, steps)
		var turn sync.Mutex
		done := 0
		return func() {
			turn.Lock()
			defer turn.Unlock()
			done++
			if show(done, steps); done == steps {
				finish()
			} else if inLines && steps >= longStage && 4*done/steps > 4*(done-1)/steps {
				cmd.PrintErrf("%s: %d of %d\n", stage, done, steps)
			}
		}
	}
}
