package cli

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
)

// commandLine finds a command at the start of a line or of a code span, up to a comment, a pipe or the span's end.
var commandLine = regexp.MustCompile("(?m)(?:^|^\\$ |`|\\| )orrery ([a-z][^`#|;\n]*)")

func TestEveryCommandAndFlagInTheManualExists(t *testing.T) {
	root, found := rootCommand(), 0
	pages := testenv.Must(filepath.Glob(filepath.Join(testenv.Root(t), "docs", "*.md")))(t)
	for _, page := range append(pages, filepath.Join(testenv.Root(t), "README.md")) {
		for _, m := range commandLine.FindAllStringSubmatch(strings.ReplaceAll(readFile(t, page), "\\\n", ""), -1) {
			if m[1] == "journal 1" { // a journal's first line
				continue
			}
			words := strings.Fields(m[1])
			cmd, _, err := root.Find(words)
			if found++; err != nil {
				t.Errorf("%s: orrery %s: %v", page, m[1], err)
				continue
			}
			for _, word := range words {
				word, _, _ = strings.Cut(strings.Trim(word, "[]"), "=")
				if name, isFlag := strings.CutPrefix(word, "--"); isFlag && name != "help" && cmd.Flag(name) == nil {
					t.Errorf("%s: %s has no flag %s", page, cmd.CommandPath(), word)
				}
			}
		}
	}
	if found < 100 {
		t.Errorf("only %d commands were found", found)
	}
}
