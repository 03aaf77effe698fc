package cli

import (
	"bytes"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/runfolder"
	"github.com/orrery/orrery/runtime/report"
)

func reportCommand() *cobra.Command {
	var out string
	var force bool
	var o report.Options
	cmd := &cobra.Command{
		Use:   "report FILE|DIR… --out PAGE.html",
		Short: "Make one self-contained page to read, search and compare episodes in",
		Long: "Takes trace files, folders of them, and folders that eval wrote.\n" +
			"With their bundles, the page also has each task's instruction, tools and best play as tool calls.",
		Example: "  orrery report model.jsonl online.jsonl --bundles envs --out report.html\n  orrery report runs/desk --out desk.html",
		Args:    takes(1, -1),
	}
	cmd.Flags().StringVar(&out, "out", "", "the `PAGE` to write")
	rewardFlag(cmd, &o.Reward)
	cmd.Flags().StringVar(&o.Bundles, "bundles", "", "the `PATH` of the episodes' bundles (default: a DIR's own, or the oci:// source that each trace records)")
	o.Fetch = func(source string) (string, error) { return fetch(cmd, source, false) }
	ceilingFlag(cmd, &o.Sandbox.Ceiling)
	forceFlag(cmd, &force)
	required(cmd, "out")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := spareTraces(out, args, o.Bundles); err != nil {
			return err
		}
		o.Warn = func(err error) { warn(cmd, err.Error()+flagsFor(cmd, err)) }
		var page bytes.Buffer
		show, finish := progress(cmd, "reading")
		o.Progress = func(done int) { show(done, -1) }
		err := o.Write(cmd.Context(), &page, args)
		if finish(); err != nil {
			return err
		}
		if err := files.Write(out, page.Bytes(), force); err != nil {
			return err
		}
		printf(cmd, "%s: %d KiB\n", out, page.Len()>>10)
		return nil
	}
	return cmd
}

// spareTraces refuses an output that is the bundle, or one of the trace files at the paths.
func spareTraces(out string, paths []string, bundles string) error {
	inputs := []string{bundles}
	for _, path := range paths {
		found, err := runfolder.Traces(path)
		if err != nil {
			return err
		}
		for _, f := range found {
			inputs = append(inputs, f.Path)
		}
	}
	return files.Spare(out, inputs...)
}
