package taubench

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/python"
	"github.com/orrery/orrery/internal/taskset"
)

var (
	// taskFile matches where a domain keeps its tasks by convention.
	taskFile = regexp.MustCompile(`^envs/[^/]+/tasks([_./]|$)`)
	// plainWords matches text that is spelled the same in any source or data file.
	plainWords = regexp.MustCompile(`[A-Za-z0-9_ ,.]{32,}`)
)

// toolFiles returns what a domain's tools may need of the package: none of its tasks, and no other
// domain's data unless the domain names that one.
func toolFiles(source python.Files, domain string, domains []string, tasks []taskset.Task) python.Files {
	folder, files := "envs/"+domain+"/", python.Files{}
	var briefs [][]byte
	for _, t := range tasks {
		if words := plainWords.FindString(t.User.Brief); words != "" {
			briefs = append(briefs, []byte(words))
		}
	}
	unused := slices.DeleteFunc(slices.Clone(domains), func(other string) bool {
		for name, data := range source {
			if strings.HasPrefix(name, folder) && strings.HasSuffix(name, ".py") && bytes.Contains(data, []byte(other+".")) {
				return true
			}
		}
		return other == domain
	})
	for name, data := range source {
		parts := strings.Split(name, "/")
		inDomain := len(parts) > 2 && parts[0] == "envs" && slices.Contains(domains, parts[1])
		switch {
		case parts[0] == "model_utils", inDomain && slices.Contains(unused, parts[1]), taskFile.MatchString(name):
		// A domain's __init__.py imports its env.py, which may import its tasks.
		case inDomain && parts[2] == "__init__.py":
		case slices.ContainsFunc(briefs, func(brief []byte) bool { return bytes.Contains(data, brief) }):
		default:
			files["tau_bench/"+name] = data
		}
	}
	return files
}
