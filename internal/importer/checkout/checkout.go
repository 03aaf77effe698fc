// Package checkout finds a suite's code under a path, and reads where it came from. It runs none of it.
package checkout

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/orrery/orrery/internal/files"
)

// Walk visits the files under a folder in order of name. It passes over hidden folders other than
// .venv, where a package may be installed.
func Walk(given string, visit func(path string) error) error {
	dir, err := filepath.EvalSymlinks(given)
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return files.Named(given, err)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a folder", given)
	}
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case path == dir:
			return err
		case err != nil: // an unreadable folder beside the suite is no reason to stop
			return nil
		case !entry.IsDir():
			return visit(path)
		case strings.HasPrefix(entry.Name(), ".") && entry.Name() != ".venv":
			return fs.SkipDir
		}
		return nil
	})
}

// Package returns the folder of the Python package that holds a marker, such as "tau2/environment/toolkit.py".
// The path is that folder or one above it. Of several copies it takes the nearest, if one is.
func Package(path, marker string) (string, error) {
	_, inside, _ := strings.Cut(marker, "/")
	var nearest []string
	depth := func(dir string) int { return strings.Count(filepath.ToSlash(dir), "/") }
	err := Walk(path, func(file string) error {
		if !strings.HasSuffix(filepath.ToSlash(file), "/"+marker) {
			return nil
		}
		switch dir := file[:len(file)-len(inside)-1]; {
		case nearest == nil || depth(dir) < depth(nearest[0]):
			nearest = []string{dir}
		case depth(dir) == depth(nearest[0]):
			nearest = append(nearest, dir)
		}
		return nil
	})
	switch {
	case err != nil:
		return "", err
	case nearest == nil:
		return "", fmt.Errorf("there is no %s under %s: give a checkout, an installed package, or a folder above one", marker, path)
	case len(nearest) > 1:
		return "", fmt.Errorf("%s holds more than one copy; give one of %s", path, strings.Join(nearest, ", "))
	}
	return nearest[0], nil
}

// Holding returns the names of the folders in dir that have a file of the given name.
func Holding(dir, file string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(dir, entry.Name(), file)); err == nil {
			names = append(names, entry.Name())
		}
	}
	return names
}
