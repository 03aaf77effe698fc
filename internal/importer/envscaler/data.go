package envscaler

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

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

// read knows the two kinds of file by their content, since upstream gives them several names.
func read(dir string) (*data, error) {
	d := &data{map[string]environment{}, map[string]string{}, map[string][]scenario{}}
	err := checkout.Walk(dir, func(file string) error {
		if filepath.Ext(file) != ".json" {
			return nil
		}
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		switch text = bytes.TrimSpace(text); {
		case bytes.HasPrefix(text, []byte("{")) && gjson.GetBytes(text, "*.env_class_code").Exists():
			err = d.addEnvironments(file, text)
		case bytes.HasPrefix(text, []byte("[")) && gjson.GetBytes(text, "0.env_id").Exists() && gjson.GetBytes(text, "0.task").Exists():
			err = d.addScenarios(file, text)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		return nil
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
			s.file = strings.TrimSuffix(filepath.Base(file), ".json")
			d.scenarios[s.Environment] = append(d.scenarios[s.Environment], s)
		}
	}
	return nil
}
