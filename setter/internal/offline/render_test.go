package offline

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
	"github.com/orrery/orrery/setter/internal/corpus"
	"github.com/orrery/orrery/setter/internal/variety"
)

func render(t testing.TB, f *mechanisms.Family, rules mechanisms.Rules, p corpus.Passage, style variety.Style, seed uint64) []byte {
	t.Helper()
	r, err := Render(f, rules, p, style, seed)
	if err != nil {
		t.Fatal(err)
	}
	return r.Source
}

// nthStyle gives every switch its nth option, so that three styles cover all options.
func nthStyle(n int) variety.Style {
	style := variety.Style{}
	for _, sw := range variety.Switches {
		style[sw.Name] = sw.Options[n%len(sw.Options)]
	}
	return style
}

var (
	bank      = corpus.Passage{Title: "Commercial Banking", Text: "Accepting deposits and making loans."}
	leftovers = regexp.MustCompile(`\[\[|\{(?:[aA] )?\w+\}[ _"]|\b(?:rule|style)[A-Z]|\bkit\.|story:`)
	percent   = regexp.MustCompile(`\d+%`)
)

func TestRenderingsAreWholeAndHoldNothingDead(t *testing.T) {
	fset := token.NewFileSet()
	config := types.Config{Importer: importer.ForCompiler(fset, "gc", func(path string) (io.ReadCloser, error) {
		export, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
		if err != nil {
			return nil, err
		}
		return os.Open(strings.TrimSpace(string(export)))
	})}
	for _, f := range catalogue.All() {
		for i, rules := range f.RuleSets() {
			for n := range 2 {
				style, passage := nthStyle(i+n), []corpus.Passage{corpus.Builtin()[i], bank}[n]
				name := fmt.Sprintf("%s %s %s", f.Name, rules, style)
				source := render(t, f, rules, passage, style, uint64(i))
				if found := leftovers.Find(source); found != nil {
					t.Errorf("%s: %q is left over from the template", name, found)
				}
				for _, figure := range percent.FindAllString(f.Brief(rules).String(), -1) {
					if !bytes.Contains(source, []byte(figure)) {
						t.Errorf("%s: the brief says %s, and the guest does not", name, figure)
					}
				}
				file, err := parser.ParseFile(fset, "guest.go", source, 0)
				if err != nil {
					t.Fatal(err)
				}
				info := types.Info{Uses: map[*ast.Ident]types.Object{}}
				pkg, err := config.Check("main", fset, []*ast.File{file}, &info)
				if err != nil {
					t.Errorf("%s: %v", name, err)
					continue
				}
				used := slices.Collect(maps.Values(info.Uses))
				for _, declared := range pkg.Scope().Names() {
					if declared != "main" && !slices.Contains(used, pkg.Scope().Lookup(declared)) {
						t.Errorf("%s: nothing uses %s", name, declared)
					}
				}
			}
		}
	}
}

// Each switch must change the source, and leave the story's names as they were.
func TestASwitchChangesItselfAlone(t *testing.T) {
	names := regexp.MustCompile(`(?s)\[\]string\{\s*"[A-Z].*?\}|^// .*?\n| at [A-Z][^"]*“`)
	for _, f := range catalogue.All() {
		passage := corpus.Builtin()[7]
		plain := render(t, f, nil, passage, nil, 5)
		if !bytes.Equal(plain, render(t, f, nil, passage, nthStyle(0), 5)) {
			t.Errorf("%s: the same arguments gave other bytes", f.Name)
		}
		story := fmt.Sprintf("%s", names.FindAll(plain, -1))
		if story == fmt.Sprintf("%s", names.FindAll(render(t, f, nil, passage, nil, 6), -1)) {
			t.Errorf("%s: another seed gave the same names", f.Name)
		}
		check := func(rules mechanisms.Rules, style variety.Style) {
			changed := render(t, f, rules, passage, style, 5)
			if bytes.Equal(changed, plain) || fmt.Sprintf("%s", names.FindAll(changed, -1)) != story {
				t.Errorf("%s: %s%s changed nothing, or changed the story", f.Name, rules, style)
			}
		}
		for _, sw := range f.Rules {
			check(mechanisms.Rules{sw.Name: sw.Options[1]}, nil)
		}
		for _, sw := range variety.Switches {
			check(nil, variety.Style{sw.Name: sw.Options[1]})
		}
	}
}

func TestAPassageStaysData(t *testing.T) {
	f := catalogue.All()[0]
	plain := render(t, f, nil, corpus.Passage{Text: "We sell nails."}, nil, 1)
	for _, hostile := range []string{"\"); panic(\"", "`json`", "{item} [[a|b]]", "x\n// y", `back\slash`, "\x1b[2J", strings.Repeat("Long ", 50)} {
		p := corpus.Passage{ID: hostile, Domain: hostile, Title: hostile, Text: "We sell nails. " + hostile}
		if !bytes.Equal(render(t, f, nil, p, nil, 1), plain) {
			t.Errorf("%q reached the guest", hostile)
		}
	}
}

func TestRenderRefuses(t *testing.T) {
	f := catalogue.All()[0]
	for want, call := range map[string]func() (Rendering, error){
		"no rule switch":          func() (Rendering, error) { return Render(f, mechanisms.Rules{"x": "y"}, bank, nil, 0) },
		"json or table or prose":  func() (Rendering, error) { return Render(f, nil, bank, variety.Style{"format": "xml"}, 0) },
		"no guest for the family": func() (Rendering, error) { return Render(&mechanisms.Family{Name: "kit"}, nil, bank, nil, 0) },
	} {
		if _, err := call(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkRender(b *testing.B) {
	families, passages := catalogue.All(), corpus.Builtin()
	for i := 0; b.Loop(); i++ {
		render(b, families[i%len(families)], nil, passages[i%len(passages)], nthStyle(i), uint64(i))
	}
}
