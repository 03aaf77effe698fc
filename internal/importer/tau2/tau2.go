// Package tau2 imports the domains of tau2-bench, one environment each.
package tau2

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"

	"github.com/orrery/orrery/internal/importer"
	"github.com/orrery/orrery/internal/importer/checkout"
	"github.com/orrery/orrery/internal/importer/survey"
	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/internal/python"
	"github.com/orrery/orrery/setter"
)

//go:embed python/*.py
var adapters embed.FS

// requirements are the pure packages with which tau2 reads docstrings, initial states and TOML.
var requirements = []string{"addict==2.4.0", "docstring-parser==0.17.0", "toml==0.10.2"}

// A report is what tau2_survey.py prints.
type report struct {
	Settings   json.RawMessage
	Tasks      survey.Tasks
	NotCarried []string `json:"not_carried"`
	// Needed lists the files that making the environment read, and Answers those that only listing its tasks did.
	Needed, Answers []string
}

// Import finds every domain of the tau2 package under path.
func Import(ctx context.Context, path string) (importer.Found, error) {
	return importOn(ctx, path, pack.PythonFull, python.Require)
}

func importOn(ctx context.Context, path, packName string, require func(context.Context, ...string) (python.Files, error)) (found importer.Found, err error) {
	dir, err := checkout.Package(path, "tau2/environment/toolkit.py")
	if err != nil {
		return found, err
	}
	domains := checkout.Holding(filepath.Join(dir, "domains"), "environment.py")
	if domains == nil {
		return found, fmt.Errorf("%s has no domain, which is a folder in domains with an environment.py", dir)
	}
	root := filepath.Dir(dir)
	if filepath.Base(root) == "src" {
		root = filepath.Dir(root)
	}
	source, err := gather(dir, root, path)
	if err != nil {
		return found, err
	}
	p, err := pack.Find(packName)
	if err != nil {
		return found, err
	}
	packages, err := require(ctx, requirements...)
	if err != nil {
		return found, err
	}
	files := survey.Own(adapters, "tau2_harness.py", "tau2_survey.py")
	maps.Copy(files, source)
	origin := checkout.Origin(root, "tau2")
	origin.Suite, origin.Source = "tau2", "https://github.com/sierra-research/tau2-bench"
	for _, domain := range domains {
		var r report
		left, err := survey.Run(ctx, python.Script{Pack: p, Files: files, Packages: packages, Main: "tau2_survey.py", Args: []string{domain}}, &r)
		if err != nil {
			return found, err
		}
		if left != "" {
			found.Left = append(found.Left, domain+": "+left)
			continue
		}
		guest := survey.Own(adapters, "tau2_harness.py", "tau2_pair.py", "tau2_guest.py")
		guest["tau2.json"] = r.Settings
		maps.Copy(guest, toolFiles(source, domain, r))
		origin.NotCarried = append(r.NotCarried, survey.UserPrompts, "upstream's limit of 200 messages: a run's limit on calls can stand for it")
		found.Environments = append(found.Environments, importer.Environment{
			Name: domain, Title: "tau2 " + domain, State: []byte("{}"), Tasks: r.Tasks, Origin: origin,
			Python: setter.Python{
				Pack: packName, Packages: packages, Files: guest, Entry: "tau2_guest:Domain",
				CheckerFiles: survey.Own(adapters, "tau2_checker.py"), CheckerEntry: "tau2_checker",
			},
		})
	}
	return found, nil
}
