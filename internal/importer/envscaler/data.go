package envscaler

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/importer/checkout"
)

// An environment is an entry of a file such as 191_env_metadata.json.
type environment struct {
	Code         string          `json:"env_class_code"`
	Summary      string          `json:"environment_summary"`
	Introduction string          `json:"environment_introduction"`
	Rules        []string        `json:"constraints_rules"`
	Tools        json.RawMessage `json:"tools"`
}

// A scenario is an entry of a file such as rl_scenario_metadata.json.
type scenario struct {
	ID          json.RawMessage `json:"task_id"`
	Environment string          `json:"env_id"`
	Class       string          `json:"env_class_name"`
	Task        string          `json:"task"`
	Config      json.RawMessage `json:"init_config"`
	Checks      []check         `json:"checklist_with_func"`
	// file is its file's name without the extension.
	file string
}

type check struct {
	Item string `json:"check_item"`
	Code string `json:"check_func"`
}

// data is all that the files under a path hold.
type data struct {
	environments map[string]environment
	// definedIn is the file of each environment.
	definedIn map[string]string
	// scenarios has those of each environment, in the order of their files.
	scenarios map[string][]scenario
}

// mostBytes bounds one file.
const mostBytes = 1 << 30

func read(dir string) (*data, error) {
	d := &data{map[string]environment{}, map[string]string{}, map[string][]scenario{}}
	err := checkout.Walk(dir, func(file string) error {
		if !strings.EqualFold(filepath.Ext(file), ".json") {
			return nil
		}
		text, err := files.ReadText(file, mostBytes)
		if err != nil {
			return err
		}
		return d.add(file, text)
	})
	switch {
	case err != nil:
		return nil, err
	case len(d.environments) == 0:
		return nil, fmt.Errorf("%s has no JSON file of EnvScaler's environments, such as 191_env_metadata.json; its README says where to get them", dir)
	case len(d.scenarios) == 0:
		return nil, fmt.Errorf("%s has EnvScaler's environments but no JSON file of scenarios, such as rl_scenario_metadata.json", dir)
	}
	return d, nil
}

// add knows the two kinds of file by their content, since upstream gives them several names.
// It passes over any other, but not a damaged one that has their keys.
func (d *data) add(file, text string) (err error) {
	if !strings.Contains(text, `"env_class_code"`) && !strings.Contains(text, `"init_config"`) {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		return fmt.Errorf("%s:%d: it is not JSON: %w", file, 1+strings.Count(text[:syntax.Offset], "\n"), syntax)
	}
	// Compact, since two copies of a file may differ in their spacing.
	switch all := gjson.Get(text, "@ugly"); {
	case all.IsObject() && all.Get("*.env_class_code").Exists():
		err = d.addEnvironments(file, []byte(all.Raw))
	case all.IsArray() && all.Get("#(task)").Get("env_id").Exists():
		err = d.addScenarios(file, []byte(all.Raw))
	}
	if err != nil {
		return files.Named(file, err)
	}
	return nil
}

func (d *data) addEnvironments(file string, text []byte) error {
	var all map[string]environment
	if err := json.Unmarshal(text, &all); err != nil {
		return err
	}
	for id, e := range all {
		if known, ok := d.environments[id]; ok && !reflect.DeepEqual(known, e) {
			return fmt.Errorf("it and %s give one id to different environments: import a folder that holds one of the two", d.definedIn[id])
		}
		d.environments[id], d.definedIn[id] = e, file
	}
	return nil
}

// addScenarios passes over a scenario that another file has too, since a checkout keeps its data in two places.
func (d *data) addScenarios(file string, text []byte) error {
	var all []scenario
	if err := json.Unmarshal(text, &all); err != nil {
		return err
	}
	for _, s := range all {
		if !slices.ContainsFunc(d.scenarios[s.Environment], func(known scenario) bool { known.file = ""; return reflect.DeepEqual(known, s) }) {
			s.file = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
			d.scenarios[s.Environment] = append(d.scenarios[s.Environment], s)
		}
	}
	return nil
}
