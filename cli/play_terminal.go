package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

// A terminalSeat speaks to a person.
type terminalSeat struct{ cmd *cobra.Command }

func (s terminalSeat) begin(ep *episode.Episode) error {
	printf(s.cmd, "%s\n\n", ep.Instruction())
	s.help(ep)
	for _, step := range ep.Steps() {
		printf(s.cmd, "> %s %s\n", step.Tool, step.Arguments)
		s.show(step)
	}
	printf(s.cmd, "> ")
	return nil
}

func (s terminalSeat) help(ep *episode.Episode) {
	for _, t := range ep.Tools() {
		printf(s.cmd, "%s\n    %s\n", plainLine(synopsis(t)), plainLine(t.Description))
	}
	printf(s.cmd, "\n")
	s.hint(ep)
}

func (s terminalSeat) hint(ep *episode.Episode) {
	printf(s.cmd, "Type a tool and its arguments, as in: tool key=value other=\"two words\"\n"+
		"? lists the tools, ?tool shows one's arguments, and Ctrl-D quits.\n")
	if ep.Listens() {
		printf(s.cmd, "To speak to the user, begin the line with a colon, as in   : Could you confirm?\n")
	}
}

func (s terminalSeat) answer(ep *episode.Episode, line string) (bool, error) {
	a, err := parseTyped(line)
	switch {
	case line == "":
	case line == "?":
		s.help(ep)
	case line[0] == '?':
		for _, t := range ep.Tools() {
			if t.Name == strings.TrimSpace(line[1:]) {
				printf(s.cmd, "%s\n%s\n", t.Description, indented([]byte(gjson.GetBytes(t.Parameters, "properties").Raw)))
			}
		}
	case asksForHelp(ep, line):
		s.hint(ep)
	case err != nil:
		printf(s.cmd, "%v\n", err)
	default:
		step, err := a.take(s.cmd.Context(), ep)
		if err != nil {
			return false, err
		}
		s.show(step)
	}
	if !ep.Done() {
		printf(s.cmd, "> ")
	}
	return !ep.Done(), nil
}

// asksForHelp reports whether a line begins with a word that other prompts know, and that names no tool here.
func asksForHelp(ep *episode.Episode, line string) bool {
	word, _, _ := strings.Cut(line, " ")
	return slices.Contains([]string{"help", "quit", "exit"}, word) &&
		!slices.ContainsFunc(ep.Tools(), func(t episode.Tool) bool { return t.Name == word })
}

func (s terminalSeat) show(step trace.Step) {
	if step.Error == "" && step.Result[0] != '"' {
		printf(s.cmd, "%s\n", indented(step.Result))
	} else {
		printf(s.cmd, "%s\n", step.Text())
	}
}

func (s terminalSeat) finish(o trace.Outcome) error {
	rows := [][]string{nil, {"end", string(o.End)}}
	for _, figure := range []struct {
		name  string
		value *float64
	}{{"utility", o.Utility}, {"optimum", o.Optimum}, {"default", o.Default}, {"score", o.Score}, {"reward", o.Reward}} {
		if figure.value != nil {
			rows = append(rows, []string{figure.name, number(*figure.value)})
		}
	}
	if o.State != nil {
		rows = append(rows, []string{"state", string(o.State)})
	}
	for _, name := range slices.Sorted(maps.Keys(o.Parts)) {
		rows = append(rows, []string{"part " + name, number(o.Parts[name])})
	}
	for _, text := range [][]string{{"reason", o.Reason}, {"fault", o.Fault}} {
		if text[1] != "" {
			rows = append(rows, text)
		}
	}
	if err := printTable(s.cmd, rows); err != nil {
		return err
	}
	// A checker may pay in full for a state that is not the solution's. Its verdict is the score, whatever --reward is.
	if len(o.Mismatches) == 0 || o.Score != nil && *o.Score >= 1 {
		return nil
	}
	printf(s.cmd, "\nWhere the final state is not the solution's:\n")
	rows = [][]string{{"path", "this play", "the solution"}}
	for _, m := range o.Mismatches {
		rows = append(rows, []string{cmp.Or(m.Path, "/"), cmp.Or(m.Got, "absent"), cmp.Or(m.Want, "absent")})
	}
	return printTable(s.cmd, rows)
}

var typedPair = regexp.MustCompile(`^(\w+)\s*=\s*("(?:[^"\\]|\\.)*"|\[.*?\]|[^\s,]+)[\s,]*`)

// parseTyped reads `tool key=value …`, `tool {JSON}`, `: words`, or a line as it comes over a pipe.
func parseTyped(line string) (a act, err error) {
	if words, spoken := strings.CutPrefix(line, ":"); spoken {
		return act{Say: new(strings.TrimSpace(words))}, nil
	}
	if strings.HasPrefix(line, "{") {
		return parseAct(line)
	}
	a.Tool, a.Arguments, err = parseTypedCall(line)
	return a, err
}

// parseTypedCall leaves values as strings, and the tool's schema says what they mean.
func parseTypedCall(line string) (tool string, arguments []byte, err error) {
	tool, rest, _ := strings.Cut(line, " ")
	if rest = strings.TrimSpace(rest); strings.HasPrefix(rest, "{") {
		return tool, []byte(rest), nil
	}
	values := map[string]string{}
	for rest != "" {
		pair := typedPair.FindStringSubmatch(rest)
		if pair == nil {
			return "", nil, errors.New(`write arguments as key=value, with quotes around a value that has spaces`)
		}
		value := pair[2]
		if value[0] == '"' {
			value = gjson.Parse(value).Str
		}
		values[pair[1]], rest = value, rest[len(pair[0]):]
	}
	arguments, err = json.Marshal(values)
	return tool, arguments, err
}

// synopsis gives a tool's name and its parameters, in their declared order.
func synopsis(t episode.Tool) string {
	var names []string
	for name := range gjson.GetBytes(t.Parameters, "properties").Keys() {
		names = append(names, name.Str)
	}
	return t.Name + "(" + strings.Join(names, ", ") + ")"
}

// indented gives each member, and each element of a list, a line: a list of records
// then reads as a table.
func indented(valid []byte) string {
	object := gjson.ParseBytes(valid)
	if !object.IsObject() {
		return listed(object, "")
	}
	var lines []string
	for key, value := range object.All() {
		lines = append(lines, key.Str+": "+listed(value, "\n  "))
	}
	return strings.Join(lines, "\n")
}

func listed(v gjson.Result, before string) string {
	if !v.IsArray() || !v.Get("0").IsObject() {
		return v.Raw
	}
	var lines []string
	for element := range v.Values() {
		lines = append(lines, element.Raw)
	}
	return before + strings.Join(lines, cmp.Or(before, "\n"))
}
