package docs_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
)

func TestTheGoPageQuotesExamplesThatRun(t *testing.T) {
	flat := func(path string) string {
		return strings.ReplaceAll(string(testenv.Must(os.ReadFile(path))(t)), "\t", "")
	}
	examples := flat("../runtime/episode/example_test.go") + flat("../runtime/rollout/example_test.go")
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(flat("go.md"), -1)
	if len(blocks) == 0 {
		t.Error("go.md has no Go")
	}
	for _, block := range blocks {
		if !strings.Contains(examples, block[1]) {
			t.Errorf("no example has this block of go.md:\n%s", block[1])
		}
	}
}
