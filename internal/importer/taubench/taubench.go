// Package taubench imports the domains of tau-bench, one environment each.
package taubench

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

// A report is what taubench_survey.py prints.
type report struct {
	Settings json.RawMessage
	Tasks    survey.Tasks
}

// Import finds every domain of the tau_bench package under path.
func Import(ctx context.Context, path string) (found importer.Found, err error) {
	dir, err := checkout.Package(path, "tau_bench/envs/base.py")
	if err != nil {
		return found, err
	}
	domains := checkout.Holding(filepath.Join(dir, "envs"), "env.py")
	if domains == nil {
		return found, fmt.Errorf("%s has no domain, which is a folder in envs with an env.py", dir)
	}
	p, err := pack.Find(pack.Python)
	if err != nil {
		return found, err
	}
	source, err := python.ReadFolder(dir, nil)
	if err != nil {
		return found, err
	}
	files := survey.Own(adapters, "taubench_harness.py", "taubench_survey.py")
	for name, data := range source {
		files["tau_bench/"+name] = data
	}
	origin := checkout.Origin(filepath.Dir(dir), "tau_bench")
	origin.Suite, origin.Source = "tau-bench", "https://github.com/sierra-research/tau-bench"
	origin.NotCarried = []string{survey.UserPrompts, "the limit of 30 steps that upstream's agents keep: a run's limit on calls can stand for it"}
	for _, domain := range domains {
		var r report
		left, err := survey.Run(ctx, python.Script{Pack: p, Files: files, Main: "taubench_survey.py", Args: []string{domain}}, &r)
		if err != nil {
			return found, err
		}
		if left != "" {
			found.Left = append(found.Left, domain+": "+left)
			continue
		}
		guest := survey.Own(adapters, "taubench_harness.py", "taubench_guest.py")
		guest["taubench.json"] = r.Settings
		maps.Copy(guest, toolFiles(source, domain, domains, r.Tasks))
		found.Environments = append(found.Environments, importer.Environment{
			Name: domain, Title: "tau-bench " + domain, State: []byte("{}"), Tasks: r.Tasks, Origin: origin,
			Python: setter.Python{
				Pack: pack.Python, Files: guest, Entry: "taubench_guest:Domain",
				CheckerFiles: survey.Own(adapters, "taubench_checker.py"), CheckerEntry: "taubench_checker",
			},
		})
	}
	return found, nil
}
