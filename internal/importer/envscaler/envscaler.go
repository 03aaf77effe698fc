// Package envscaler imports the environments of EnvScaler, each with the scenarios that have checks.
package envscaler

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/importer"
	"github.com/orrery/orrery/internal/importer/checkout"
	"github.com/orrery/orrery/internal/importer/survey"
	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/internal/python"
	"github.com/orrery/orrery/internal/taskset"
	"github.com/orrery/orrery/setter"
)

//go:embed python/*.py
var adapters embed.FS

// Import finds every environment in the JSON files under path.
func Import(ctx context.Context, path string) (found importer.Found, err error) {
	d, err := read(path)
	if err != nil {
		return found, err
	}
	p, err := pack.Find(pack.Python)
	if err != nil {
		return found, err
	}
	for _, id := range slices.Sorted(maps.Keys(d.scenarios)) {
		if _, ok := d.environments[id]; !ok {
			found.Left = append(found.Left, id+": no file defines it, though a scenario names it")
		}
	}
	for _, id := range slices.Sorted(maps.Keys(d.environments)) {
		e := importer.Environment{Name: id, State: []byte("{}"), Origin: checkout.Origin(checkout.Top(path, d.definedIn[id]), "envscaler")}
		e.Origin.Suite, e.Origin.Source = "envscaler", "https://github.com/RUC-NLPIR/EnvScaler"
		switch left, err := carry(ctx, p, &e, d.environments[id], d.scenarios[id]); {
		case err != nil:
			return found, err
		case left != "":
			found.Left = append(found.Left, id+": "+left)
		default:
			found.Environments = append(found.Environments, e)
		}
	}
	return found, nil
}

// carry fills in an environment, or says why it is left.
func carry(ctx context.Context, p *pack.Pack, e *importer.Environment, env environment, all []scenario) (left string, err error) {
	scenarios := slices.DeleteFunc(slices.Clone(all), func(s scenario) bool { return len(s.Checks) == 0 })
	if len(scenarios) == 0 {
		return "it has no scenario with check functions, and so no reward", nil
	}
	if unchecked := len(all) - len(scenarios); unchecked > 0 {
		e.Origin.NotCarried = []string{fmt.Sprintf("%d of %d scenarios have no check functions, and are left out", unchecked, len(all))}
	}
	class := scenarios[0].Class
	for _, s := range scenarios {
		if s.Class != class {
			return fmt.Sprintf("its scenarios differ in env_class_name: %.80q and %.80q", class, s.Class), nil
		}
	}
	guest := survey.Own(adapters, "envscaler_state.py", "envscaler_guest.py")
	guest["dynamic_env.py"] = []byte(env.Code)
	guest["envscaler.json"] = encode(map[string]any{"class": class, "tools": env.Tools, "instruction": env.instruction()})
	files := survey.Own(adapters, "envscaler_survey.py")
	files["scenarios.json"] = encode(scenarios)
	maps.Copy(files, guest)
	// Tasks says for each scenario why it is left, or nothing.
	var report struct{ Tasks []string }
	if left, err := survey.Run(ctx, python.Script{Pack: p, Files: files, Main: "envscaler_survey.py"}, &report); left != "" || err != nil {
		return left, err
	}
	if len(report.Tasks) != len(scenarios) {
		return "its code interfered with the listing of its scenarios", nil
	}
	uses := map[string]int{}
	for i, s := range scenarios {
		// Upstream's ids are times, which can repeat.
		id := cmp.Or(gjson.ParseBytes(s.ID).String(), "task")
		if uses[id]++; uses[id] > 1 {
			id = fmt.Sprintf("%s#%d", id, uses[id])
		}
		if why := report.Tasks[i]; why != "" {
			e.Origin.NotCarried = append(e.Origin.NotCarried, fmt.Sprintf("the scenario %s is left out: %s", id, why))
			continue
		}
		e.Tasks = append(e.Tasks, taskset.Task{
			ID: id, Split: s.file, Instruction: s.Task,
			State:  encode(map[string]any{"attributes": s.Config}),
			Expect: encode(map[string]any{"checks": s.Checks}),
		})
	}
	if e.Tasks == nil {
		return strings.Join(e.Origin.NotCarried, "; "), nil
	}
	e.Origin.NotCarried = append(e.Origin.NotCarried, "upstream's other mode, in which a user model reveals the task bit by bit")
	e.Title = cmp.Or(env.Summary, class)
	e.Python = setter.Python{
		Pack: pack.Python, Files: guest, Entry: "envscaler_guest:Environment",
		CheckerFiles: survey.Own(adapters, "envscaler_checker.py"), CheckerEntry: "envscaler_checker",
	}
	return "", nil
}

// instruction has the headings under which upstream introduces an environment.
func (e environment) instruction() string {
	text := "# Environment Information\n\n## Brief Introduction:  \n" + e.Introduction + "\n\n## Environment Rules / Constraints:  \n"
	for _, rule := range e.Rules {
		text += "- " + rule + "\n"
	}
	return text
}

// encode takes only what was decoded from JSON, and so cannot fail.
func encode(v any) []byte {
	text, _ := json.Marshal(v)
	return text
}
