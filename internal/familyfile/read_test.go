package familyfile_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/familyfile"
	"github.com/orrery/orrery/internal/testenv"
)

// Each "### COLUMN words" in a file is an error of its line, and it has no others.
func TestEveryErrorComesAtOnce(t *testing.T) {
	for _, path := range testenv.Must(filepath.Glob("testdata/*.family"))(t) {
		text := string(testenv.Must(os.ReadFile(path))(t))
		_, err := familyfile.Read(path, text)
		got, _ := errors.AsType[familyfile.Errors](err)
		for i, line := range strings.Split(text, "\n") {
			for _, want := range strings.Split(line, " ### ")[1:] {
				column, words, _ := strings.Cut(want, " ")
				at := slices.IndexFunc(got, func(e *familyfile.Error) bool {
					return strings.HasPrefix(e.Error(), fmt.Sprintf("%s:%d:%s: ", path, i+1, column)) && strings.Contains(e.Error(), words) && e.Remedy != ""
				})
				if at < 0 {
					t.Errorf("%s:%d:%s: no error says %q", path, i+1, column, words)
				} else {
					got = slices.Delete(got, at, at+1)
				}
			}
		}
		if len(got) > 0 {
			t.Errorf("besides:\n%v", got)
		}
	}
}

func example(t testing.TB) string {
	doc := testenv.Must(os.ReadFile("../../docs/family-files.md"))(t)
	return string(regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(doc)[1])
}

func TestWhatIsNoFamilyFile(t *testing.T) {
	text := example(t)
	bomb := "define:\n  d0(x): x + x\n"
	for i := range 30 {
		bomb += fmt.Sprintf("  d%d(x): d%d(d%d(x))\n", i+1, i, i)
	}
	chain := "      v0 = 1\n"
	for i := range 1000 {
		chain += fmt.Sprintf("      v%d = v%d\n", i+1, i)
	}
	chain = strings.Replace(text, "      next_run += 1\n", chain+"      next_run += v1000\n", 1)
	switches := "rules:\n"
	for i := range 30 {
		switches += fmt.Sprintf("  s%d: {a: x, b: y}\n", i)
	}
	for text, want := range map[string]string{
		"":    "not a family file",
		chain: "more than 30 names",
		strings.Replace(chain, "rules:\n", switches[:strings.Index(switches, "  s7")], 1): "under each of 256 rule-sets",
		"just words":                                   "not a family file",
		"name: x\n\tgoal: y":                           "not YAML",
		text + "name: again\n":                         "already defined",
		text + "---\nname: other\n":                    "a second YAML document",
		"format: 2\nnew: thing\n":                      "use a newer Orrery",
		text + strings.Repeat("# pad\n", 10_000):       "larger than the limit",
		"a: " + strings.Repeat("[", 20_000):            "more than 1500 brackets",
		text + "bound: &a 1\ndefine: {b: *a}\n":        "anchors, aliases and tags",
		text + bomb + "bound: d30(1)\n":                "more than 10000 terms",
		strings.Replace(text, "rules:\n", switches, 1): "more than 256 rule-sets",
		strings.Replace(text, "pay(reveal(price[next_run][haulier]))", "pay(1)", 1): "nothing hidden matters",
	} {
		if _, err := familyfile.Read("f", text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40q: got %.300v, want %q", text, err, want)
		}
	}
}

func TestARuleSetHoldsOnlyWhatItUses(t *testing.T) {
	text := strings.NewReplacer(
		"hidden:\n", "hidden:\n  fine: {doc: x, estimate: 9, within: 50}\n",
		"state:\n", "state:\n  bookings: {doc: x}\n",
		"moves:\n", `moves:
  ask: {kind: probe, doc: x, do: reveal(fine)}
  skip:
    doc: x
    do: |
      require(licences == "checked", "no")
      pay(bookings * reveal(fine))
      next_run += 1
`,
		"      busy.add(haulier)\n", "      busy.add(haulier)\n      bookings += 1\n",
	).Replace(example(t))
	file := testenv.Must(familyfile.Read("", text))(t)
	for option, want := range map[string]string{
		"open":    "penalty price get_quotes_fee next_run busy; get_quotes book finish",
		"checked": "penalty licensed fine price ask_fee get_quotes_fee bookings next_run busy; ask skip get_quotes book finish",
	} {
		m := file.Under(map[string]string{"licences": option})
		var tables, moves []string
		for _, table := range m.Of(familyfile.Public, familyfile.Hidden, familyfile.Fee, familyfile.State) {
			tables = append(tables, table.Name)
		}
		for _, move := range m.Moves {
			moves = append(moves, move.Name)
		}
		if got := strings.Join(tables, " ") + "; " + strings.Join(moves, " "); got != want {
			t.Errorf("%s has %s, want %s", option, got, want)
		}
	}
}

// The brief states the rules by printing them.
func TestPrintedRulesReadBackAsTheyWere(t *testing.T) {
	for _, expr := range []string{
		"(penalty + 1) * 2 - (3 - next_run) // (2 * penalty)",
		"not (next_run > 1 and next_run not in busy) or (penalty < 2) == next_run",
		"(1 if penalty else 2) + [4, 5][next_run]",
		"min([price[r][h] for r in range(1, next_run) for h in hauliers if h in busy], default=len(busy))",
	} {
		if got := testenv.Must(familyfile.Read("", example(t)+"bound: |\n  "+expr+"\n"))(t).Under(nil).Bound.String(); got != expr {
			t.Errorf("%s is printed as %s", expr, got)
		}
	}
}

func TestTheFirstErrorNamesACommaWithinBraces(t *testing.T) {
	for draw, want := range map[string]string{
		`uniform(10, 14)`:        `draw is cut short at "uniform(10", since within {} a comma ends a value`,
		`"uniform(10", is: flag`: "does not parse",
		`uniform(10`:             "does not parse",
	} {
		_, err := familyfile.Read("f", strings.Replace(example(t), "400 * scale", draw, 1))
		if got, _ := errors.AsType[familyfile.Errors](err); len(got) == 0 || !strings.Contains(got[0].Error(), want) {
			t.Errorf("%s: got %v, want %q first", draw, err, want)
		}
	}
}
