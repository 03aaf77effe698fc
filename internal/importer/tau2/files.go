package tau2

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/python"
)

// dataFolder is where a guest finds the domains' data.
const dataFolder = "data/tau2/domains/"

// neverForTools matches what a domain keeps, by convention, of its tasks, and its pictures.
var neverForTools = regexp.MustCompile(`/domains/[^/]+/(tasks[_./]|split_|task_issues/|audio_difficulty)|\.(png|pdf)$`)

// gather reads the package in dir, and its data, as a guest sees them. An installed package comes
// without data, so that may also be in the given folder, or where upstream's variable says.
func gather(dir, root, given string) (python.Files, error) {
	places := []string{os.Getenv("TAU2_DATA_DIR"), filepath.Join(root, "data"), filepath.Join(given, "data")}
	at := slices.IndexFunc(places, func(place string) bool {
		_, err := os.Stat(filepath.Join(place, "tau2", "domains"))
		return place != "" && err == nil
	})
	if at < 0 {
		return nil, fmt.Errorf("%s has tau2's code but no %s: give a checkout, or set TAU2_DATA_DIR to its folder data", given, dataFolder)
	}
	files := python.Files{}
	for prefix, folder := range map[string]string{"tau2/": dir, dataFolder: filepath.Join(places[at], "tau2", "domains")} {
		read, err := python.ReadFolder(folder, nil)
		if err != nil {
			return nil, err
		}
		for name, data := range read {
			files[prefix+name] = data
		}
	}
	// It imports the whole harness, with its servers and model clients. The package works without it.
	delete(files, "tau2/__init__.py")
	return files, nil
}

// toolFiles returns what a domain's tools may need: what loading it read, and for imports and files
// that come later, the modules beside those and the domain's own folders. It leaves out the tasks.
func toolFiles(source python.Files, domain string, r report) python.Files {
	touched, files := map[string]bool{}, python.Files{}
	for _, name := range r.Needed {
		touched[path.Dir(name)] = true
	}
	for name, data := range source {
		near := strings.HasSuffix(name, ".py") && touched[path.Dir(name)] ||
			strings.HasPrefix(name, "tau2/domains/"+domain+"/") || strings.HasPrefix(name, dataFolder+domain+"/")
		answers := slices.Contains(r.Answers, name) || neverForTools.MatchString(name)
		if slices.Contains(r.Needed, name) || near && !answers {
			files[name] = data
		}
	}
	return files
}
