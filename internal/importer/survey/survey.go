// Package survey runs the scripts with which importers learn, in the sandbox, what a suite holds.
package survey

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/python"
	"github.com/orrery/orrery/internal/taskset"
)

//go:embed python/survey_report.py
var reporter []byte

// Run decodes what a script gives to survey_report.report. If the script fails or refuses,
// it returns why the domain is left, so that one domain does not stop the others.
func Run(ctx context.Context, script python.Script, into any) (left string, err error) {
	script.Files = maps.Clone(script.Files)
	script.Files["survey_report.py"] = reporter
	out, err := script.Output(ctx)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err == nil {
		err = json.Unmarshal(out, into)
	}
	if err != nil {
		return fmt.Sprintf("it does not load: %v", err), nil
	}
	return gjson.GetBytes(out, "left").Str, nil
}

// UserPrompts is what no suite of [Tasks] carries.
const UserPrompts = "the prompts of upstream's user model: each task has its brief, for a user model to play"

// Tasks is a list of tasks whose users are briefs. Decoding keeps the spelling of their values.
type Tasks []taskset.Task

// UnmarshalJSON reads an array of tasks.
func (ts *Tasks) UnmarshalJSON(text []byte) error {
	var listed []struct {
		taskset.Task
		Brief string `json:"user"`
	}
	err := json.Unmarshal(text, &listed)
	for _, t := range listed {
		t.User = &taskset.User{Brief: t.Brief}
		*ts = append(*ts, t.Task)
	}
	return err
}

// Own returns some of the files in an importer's embedded folder "python".
func Own(embedded embed.FS, names ...string) python.Files {
	files := python.Files{}
	for _, name := range names {
		data, err := embedded.ReadFile("python/" + name)
		if err != nil {
			panic(err)
		}
		files[name] = data
	}
	return files
}
