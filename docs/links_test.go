package docs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan  = regexp.MustCompile("`[^`\n]*`")
	link      = regexp.MustCompile(`\]\(([^ )]+)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// unspelt is what GitHub leaves out of a heading's anchor.
	unspelt = regexp.MustCompile(`[^\pL\pN _-]`)
)

func prose(t *testing.T, page string) string {
	return codeBlock.ReplaceAllString(string(testenv.Must(os.ReadFile(page))(t)), "")
}

func anchors(t *testing.T, page string) map[string]bool {
	all, seen := map[string]bool{}, map[string]int{}
	for _, m := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		anchor := strings.ReplaceAll(unspelt.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-")
		if seen[anchor]++; seen[anchor] > 1 {
			anchor = fmt.Sprint(anchor, "-", seen[anchor]-1)
		}
		all[anchor] = true
	}
	return all
}

func TestEveryRelativeLinkResolves(t *testing.T) {
	pages, links := testenv.Must(filepath.Glob("*.md"))(t), 0
	known := map[string]map[string]bool{}
	for _, page := range append(pages, "../README.md", "played/README.md") {
		for _, m := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, page), ""), -1) {
			if strings.Contains(m[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(m[1], "#")
			target := page
			if links++; file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", page, m[1], err)
			} else if anchor != "" {
				if known[target] == nil {
					known[target] = anchors(t, target)
				}
				if !known[target][anchor] {
					t.Errorf("%s links to %s, and there is no such heading", page, m[1])
				}
			}
		}
	}
	if links < 100 {
		t.Errorf("only %d links were found", links)
	}
}

func TestTheIndexListsEveryPage(t *testing.T) {
	index := prose(t, "README.md")
	for _, page := range testenv.Must(filepath.Glob("*.md"))(t) {
		if page != "README.md" && !strings.Contains(index, "]("+page+")") {
			t.Errorf("docs/README.md does not list %s", page)
		}
	}
}
