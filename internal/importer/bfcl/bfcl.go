// Package bfcl imports the multi-turn sets of the Berkeley Function Calling Leaderboard.
package bfcl

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"time"

	"github.com/orrery/orrery/internal/importer"
	"github.com/orrery/orrery/internal/importer/checkout"
	"github.com/orrery/orrery/internal/importer/survey"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/internal/python"
	"github.com/orrery/orrery/internal/taskset"
	"github.com/orrery/orrery/setter"
)

//go:embed python/*.py
var adapters embed.FS

const (
	packageName = "bfcl_eval"
	marker      = packageName + "/eval_checker/multi_turn_eval/multi_turn_checker.py"
)

// date is the moment that BFCL's trading tools take as now. Its travel tools read the clock, for a traveller's age.
var date = time.Date(2024, time.September, 1, 10, 30, 0, 0, time.UTC)

// Import gives an environment for each multi-turn set of the copy of BFCL under a path.
func Import(ctx context.Context, path string) (found importer.Found, err error) {
	dir, err := checkout.Package(path, marker)
	if err != nil {
		return found, err
	}
	all, err := load(ctx, dir)
	if err != nil {
		return found, err
	}
	code, err := read(dir, forTools.MatchString)
	if err != nil {
		return found, err
	}
	packages, err := mpmath(ctx, filepath.Dir(dir))
	if err != nil {
		return found, err
	}
	from := origin(filepath.Dir(dir))
	for _, set := range all.Sets {
		tasks, err := taskset.Parse(set.Name, set.Tasks, jsontext.Faithful)
		if err != nil {
			return found, err
		}
		files := survey.Own(adapters, "bfcl_guest.py")
		files["tools.json"] = set.Tools
		maps.Copy(files, code)
		found.Environments = append(found.Environments, importer.Environment{
			Name: set.Name, Title: "BFCL " + set.Name, State: set.State, Tasks: tasks, Origin: from,
			Python: setter.Python{
				Files: files, Entry: "bfcl_guest:Guest", Packages: packages, Pack: pack.Python, Date: date,
				CheckerFiles: survey.Own(adapters, "bfcl_checker.py"), CheckerEntry: "bfcl_checker",
			},
		})
	}
	if len(all.Others) > 0 {
		found.Left = []string{strings.Join(all.Others, ", ") + ": only the multi-turn sets are imported"}
	}
	return found, nil
}

// A report is what bfcl_survey.py prints.
type report struct {
	Sets []struct {
		Name                string
		State, Tools, Tasks json.RawMessage
	}
	Others []string
}

// load runs BFCL's own loader, in the sandbox.
func load(ctx context.Context, dir string) (all report, err error) {
	script := python.Script{Main: "bfcl_survey.py", Date: date}
	if script.Pack, err = pack.Find(pack.Python); err != nil {
		return all, err
	}
	if script.Files, err = read(dir, func(name string) bool { return forTools.MatchString(name) || forLoader.MatchString(name) }); err != nil {
		return all, err
	}
	maps.Copy(script.Files, survey.Own(adapters, script.Main))
	text, err := script.Output(ctx)
	if err == nil {
		err = json.Unmarshal(text, &all)
	}
	if err != nil {
		return all, fmt.Errorf("%s cannot be read as BFCL v4: %w", dir, err)
	}
	return all, nil
}
