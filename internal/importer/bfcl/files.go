package bfcl

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/orrery/orrery/internal/importer/checkout"
	"github.com/orrery/orrery/internal/python"
	"github.com/orrery/orrery/runtime/bundle"
)

// mpmathPin is BFCL's own.
const mpmathPin = "mpmath==1.3.0"

var (
	// forTools is all that a bundle takes of the package. No task or answer is in it.
	forTools = regexp.MustCompile(`^((\w+/)?__init__|constants/executable_backend_config|eval_checker/multi_turn_eval/.*)\.py$`)
	// forLoader is what BFCL's loader needs besides.
	forLoader = regexp.MustCompile(`^((utils|constants/\w+)\.py|data/(possible_answer/)?\w*multi_turn[\w/]*\.json)$`)
	ofMpmath  = regexp.MustCompile(`^mpmath(/.*\.py|-[^/]*/(licenses/)?LICENSE)$`)
	apache    = regexp.MustCompile(`(?i)licen[sc]e\b.{0,20}Apache[ -]2\.0|Apache License\s+Version 2\.0`)
)

// read returns some of a folder's files, by their paths from its parent.
func read(dir string, keep func(name string) bool) (python.Files, error) {
	inside, err := python.ReadFolder(dir, keep)
	files := python.Files{}
	python.Place(files, filepath.Base(dir)+"/", inside)
	return files, err
}

// mpmath returns the copy that is installed in a folder, or else fetches one.
func mpmath(ctx context.Context, site string) (files python.Files, err error) {
	files = python.Files{}
	entries, _ := os.ReadDir(site) // without them it is fetched
	for _, entry := range entries {
		if name, _, _ := strings.Cut(entry.Name(), "-"); name == "mpmath" && entry.IsDir() {
			some, err := read(filepath.Join(site, entry.Name()), nil)
			if err != nil {
				return nil, err
			}
			maps.Copy(files, some)
		}
	}
	if files["mpmath/__init__.py"] == nil {
		files, err = python.Require(ctx, mpmathPin)
	}
	maps.DeleteFunc(files, func(name string, _ []byte) bool {
		return !ofMpmath.MatchString(name) || strings.HasPrefix(name, "mpmath/tests/")
	})
	return files, err
}

// origin describes the copy in a folder. In a checkout that is one below the top of the Gorilla repository.
func origin(dir string) bundle.Origin {
	top := dir
	if filepath.Base(dir) == "berkeley-function-call-leaderboard" {
		top = filepath.Dir(dir)
	}
	o := checkout.Origin(top, packageName)
	o.Suite, o.Source = "BFCL", "https://github.com/ShishirPatil/gorilla"
	o.NotCarried = []string{"the limit on a model's replies in one turn"}
	// The published package names its licence, but has no copy of it.
	metadata, _ := os.ReadFile(filepath.Join(dir, packageName+"-"+o.Version+".dist-info", "METADATA"))
	if metadata != nil {
		o.Source = "https://pypi.org/project/bfcl-eval"
	}
	if apache.Match(metadata) || apache.MatchString(o.LicenceText) {
		o.Licence = "Apache-2.0"
	}
	return o
}
