package table

import (
	"fmt"
	"strings"
	"testing"
)

var testColumns = []Column{
	{Names: []string{"period", "week"}, Optional: true, Label: true},
	{Names: []string{"demand"}},
	{Names: []string{"setup", "setupcost"}},
	{Names: []string{"unit"}, Optional: true},
}

// summary gives a table's demands and setups in period order, or its error.
func summary(text string) string {
	t, err := Read(text, testColumns, 4)
	if err != nil {
		return err.Error()
	}
	demand, err := Whole(t.Numbers["demand"], 1e6)
	if err != nil {
		return err.Error()
	}
	setup, scale, err := Fixed(t.Numbers["setup"], 1e6)
	if err != nil {
		return err.Error()
	}
	rows, err := Chronology(t.Labels, len(demand))
	if err != nil {
		return err.Error()
	}
	var out string
	for _, row := range rows {
		out += fmt.Sprintf("%d %d/%d;", demand[row], setup[row], scale)
	}
	return out
}

func TestReadsTablesAsPeopleSaveThem(t *testing.T) {
	const want = "1200 855/10;30 70/10;"
	for name, text := range map[string]string{
		"plain":            "period,demand,setup\n1,1200,85.5\n2,30,7\n",
		"CRLF":             "period,demand,setup\r\n1,1200,85.5\r\n2,30,7",
		"CR":               "period,demand,setup\r1,1200,85.5\r2,30,7\r",
		"decimal commas":   "sep=;\nperiod;demand;setup\n1;1.200;85,50\n2;30;7\n",
		"quoted commas":    "period,demand,setup\n1,1200,\"85,5\"\n2,30,7\n",
		"thousands":        "period, demand, setup\n1, \"1,200\", $85.50\n2, 30.0, $7.00\n",
		"spaced thousands": "period\tdemand\tsetup\n1\t1\u00a0200\t85,5 €\n2\t30\t7 €\n",
		"exponents":        "demand,setup\n1.2E+03,8.55e1\n3e1,700e-2\n",
		"headings":         "\"Set-up cost ($)\",WEEK,Notes, Demand \n85.5,1,\"a, b\",1200\n7,2,,30\n",
		"title and gaps":   "Demand, 5\" bolts\n,,\n\nperiod,demand,setup,\n1,1200,85.5,\n,,\n# checked\n2,30,7,\n\n",
		"header repeated":  "period,demand,setup\n1,1200,85.5\nperiod,demand,setup\n2,30,7\n",
		"totals":           "period,demand,setup\n1,1200,85.5\n2,30,7\nTotal,1230,92.5\n",
		"aligned":          "period  demand  setup\n  1      1200   85.5\n  2        30      7  \n",
		"Markdown":         "```\n| period | demand | setup |\n|---|--:|---|\n| 1 | 1200 | 85.5 |\n| 2 | 30 | 7 |\n```\n",
		"index column":     ",demand,setup\n0,1200,85.5\n1,30,7\n",
		"newest first":     "week,demand,setup\nW10,30,7\nW9,1200,85.5\n",
		"ISO dates":        "week,demand,setup\n2024-02-01,30,7\n2024-01-25,1200,85.5\n",
		"day first":        "week,demand,setup\n01/02/2024,30,7\n25/01/2024,1200,85.5\n",
		"either in order":  "week,demand,setup\n05/01/2024,1200,85.5\n01/02/2024,30,7\n",
		"names":            "period,demand,setup\nWinter,1200,85.5\nSpring,30,7\n",
	} {
		if got := summary(text); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestRefusesWhatItCouldMisread(t *testing.T) {
	const head = "period,demand,setup\n"
	for text, want := range map[string]string{
		" \n":                                 "the file is empty",
		"1,2,3\n":                             "add a header with demand, setup",
		"title\nperiod;demand\n1;2\n":         "line 2: the header has no column setup",
		head:                                  "line 1: no rows follow",
		"demand,setup,Setup cost\n1,2,3\n":    `line 1: both "setup" and "Setup cost"`,
		"demand,setup ($000)\n1,2\n":          "in percent or in multiples",
		"demand,setup,price\n1,2,3\n":         `column "price" holds numbers that would go unused`,
		"demand;setup\n5;1.234\n":             `line 2: setup "1.234" could have decimals or thousands`,
		head + "1,\"1,200\",7\n":              `line 2: demand "1,200" could have decimals or thousands`,
		"demand;setup\n5;1.5\n6;2,5\n":        `line 3: setup "2,5" does not have the decimal mark '.'`,
		head + "1,5,85,5\n":                   "line 2: the row has 4 cells and the header 3",
		"demand setup\n1 200 7\n":             "line 2: the row has 3 cells",
		head + "1,5\n":                        "line 2: setup is empty",
		head + "1,5,\"7\n2,5,7\n":             "line 2: extraneous or missing \"",
		head + "1,n/a,7\n":                    `line 2: demand "n/a" is not a number`,
		head + "1,\x1b[2J,7\n":                `demand "\x1b[2J" is not a number`,
		head + "1,-5,7\n":                     `line 2: demand "-5" is negative`,
		head + "1,5.5,7\n":                    `line 2: demand "5.5" must be a whole number`,
		head + "1,5,0.30000000000000004\n":    "more than 9 decimal places",
		head + "1,5,1e30\n":                   "is too large",
		head + "1,5,200000\n2,5,0.5\n":        "above 100000, the limit in a file with 1 decimal places",
		head + "1,5,7\n3,5,7\n":               `line 3: period "3" comes next after "1" of line 2`,
		head + "1,5,7\n1,5,7\n":               `line 3: period "1" comes next after "1"`,
		head + "1,5,7\n,5,7\n":                "line 3: the period is empty",
		head + "1,5,7\nAverage,5,7\n":         `line 3: period "Average" is not a whole number`,
		head + "1,5,7\nTotal,5,7\n2,5,7\n":    "line 4: a row follows the totals of line 3",
		head + "3/2/2024,5,7\n1/2/2024,5,7\n": "could have its day or its month first",
		head + strings.Repeat("1,5,7\n", 5):   "line 6: the table has more than 4 rows",
	} {
		if got := summary(text); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
