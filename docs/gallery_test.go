package docs_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/familyfile"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
)

var update = flag.Bool("update", false, "write gallery.md")

const galleryHead = `# Gallery

Orrery has %d [families](glossary.md), or kinds of problem, with %d rule-sets, or settings of their rules. Each is shown with one small task under its default rules, and a plan that is optimal for
the true values. An agent sees only the public values, in a story and through tools. Records count from 0.

` + "`go test ./docs -run Gallery -update` writes this page." + `

| Family | Rule-sets | The player must |
|---|---|---|
`

func TestTheGalleryIsCurrent(t *testing.T) {
	var index, pages strings.Builder
	families, ruleSets := testenv.Must(catalogue.Wide())(t), 0
	for _, f := range families {
		ruleSets += len(f.RuleSets())
		fmt.Fprintf(&index, "| [%s](#%[1]s) | %d | %s |\n", f.Name, len(f.RuleSets()), markdown(f.Summary))
		exhibit(t, &pages, f)
	}
	want := fmt.Sprintf(galleryHead, len(families), ruleSets) + index.String() + pages.String()
	if *update {
		testenv.Write(t, "gallery.md", want)
	}
	got, err := os.ReadFile("gallery.md")
	if string(got) != want {
		t.Errorf("gallery.md is out of date (%v); run go test ./docs -run Gallery -update", err)
	}
}

// markdown keeps a family's words from being read as marks.
var markdown = strings.NewReplacer(`\`, `\\`, "*", `\*`, "|", `\|`, "<", `\<`, "[", `\[`).Replace

func exhibit(t *testing.T, w *strings.Builder, f *mechanisms.Family) {
	fmt.Fprintf(w, "\n## %s\n\n%s%s.", f.Name, strings.ToUpper(f.Summary[:1]), markdown(f.Summary[1:]))
	task := smallTask(t, f)
	if f.File == "" {
		fmt.Fprintf(w, " It is [written in Go](../mechanisms/%s).\n\n```text\n%s\n```\n\n", f.Name, strings.TrimSpace(task.Brief().Game))
		for _, m := range task.Brief().Moves {
			fmt.Fprintf(w, "- `%s`: %s\n", m.Name, markdown(strings.Join(strings.Fields(m.Doc), " ")))
		}
	} else {
		fmt.Fprintf(w, " It is [a file](../mechanisms/catalogue/families/%s%s).\n\n", f.Name, catalogue.Extension)
		fileWords(w, testenv.Must(familyfile.Read(f.Name, f.File))(t).Under(nil))
	}
	w.WriteString("\n| Setting | Values | Meaning |\n|---|---|---|\n")
	for _, s := range f.Sizes {
		fmt.Fprintf(w, "| `--size %s` | %d (%d to %d) | %s |\n", s.Name, s.Default, s.Min, s.Max, markdown(s.Doc))
	}
	for _, r := range f.Rules {
		fmt.Fprintf(w, "| `--rules %s` | %s | %s |\n", r.Name, strings.Join(r.Options, ", "), markdown(r.Doc))
	}
	fmt.Fprintf(w, "\n```text\n$ orrery solve %s --size %s --json\n", f.Name, task.Size())
	stored := gjson.ParseBytes(testenv.Must(task.MarshalJSON())(t))
	for _, part := range []string{"public", "hidden"} {
		stored.Get(part).ForEach(func(key, value gjson.Result) bool {
			fmt.Fprintf(w, "%-8s %s = %s\n", part, key.Str, value.Raw)
			return true
		})
	}
	fmt.Fprintf(w, "plan     %s\noptimum  %v (%s), where the default policy gets %v\n```\n", strings.Trim(fmt.Sprint(task.Plan()), "[]"), task.Optimum(), f.Sense, task.Default())
}

func fileWords(w *strings.Builder, m *familyfile.Model) {
	words := []string{m.Words, m.ClosingDoc}
	for _, table := range m.Of(familyfile.Hidden) {
		words = append(words, table.Odds())
	}
	fmt.Fprintf(w, "%s\n\n", markdown(strings.Join(strings.Fields(strings.Join(words, " ")), " ")))
	for _, move := range m.Moves[:len(m.Moves)-1] {
		var args []string
		for _, arg := range move.Args {
			args = append(args, arg.Local.Name)
		}
		fmt.Fprintf(w, "- `%s(%s)`: %s\n", move.Name, strings.Join(args, ", "), markdown(move.Doc))
	}
}

// smallTask draws one with about four of everything, or failing that a larger one.
func smallTask(t *testing.T, f *mechanisms.Family) *mechanisms.Task {
	for most := 4; most < 8; most++ {
		size := mechanisms.Size{}
		for _, s := range f.Sizes {
			size[s.Name] = max(s.Min, min(s.Default, most))
		}
		if task, err := f.Task(0, size, nil); err == nil && len(task.Plan()) > 2 {
			return task
		}
	}
	return testenv.Must(f.Task(0, nil, nil))(t)
}
