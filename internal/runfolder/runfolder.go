// Package runfolder knows the layout of the folder that an evaluation writes.
package runfolder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/pinned"
)

const (
	extension = ".jsonl"
	// scripted is the folder of the scripted policies' traces.
	scripted = "scripted"
	// elsewhere lists the paths, from the folder, of bundles that were played and lie outside it.
	elsewhere      = "bundles.json"
	elsewhereLimit = 1 << 20
)

// Played returns the trace file of the evaluated player under a condition.
func Played(dir, condition string) string { return filepath.Join(dir, condition+extension) }

// Baseline returns the trace file of a scripted policy under a condition.
func Baseline(dir, condition, policy string) string {
	return filepath.Join(dir, scripted, condition+"-"+policy+extension)
}

// A File is a trace file. In an evaluation's folder it has a condition, and may be a baseline's.
type File struct {
	Path, Condition string
	Baseline        bool
}

// Traces returns the trace file at a path, or those of the folder there, with baselines last.
func Traces(path string) ([]File, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []File{{Path: path}}, nil // its reader says what is wrong with it
	}
	played, err := names(path)
	if err != nil {
		return nil, err
	}
	if played == nil {
		return nil, fmt.Errorf("%s: the folder holds no %s files with episodes in them", path, extension)
	}
	baselines, _ := names(filepath.Join(path, scripted))
	var found []File
	for _, name := range played {
		f := File{Path: Played(path, name)}
		if baselines != nil {
			f.Condition = name
		}
		found = append(found, f)
	}
	for _, name := range baselines {
		found = append(found, File{Played(filepath.Join(path, scripted), name), name[:max(strings.LastIndex(name, "-"), 0)], true})
	}
	return found, nil
}

func names(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, files.Named(dir, err)
	}
	for _, e := range entries {
		name, ok := strings.CutSuffix(e.Name(), extension)
		// A run that has yet to end an episode has an empty file.
		if info, err := os.Stat(filepath.Join(dir, e.Name())); ok && !strings.HasPrefix(name, ".") && (err != nil || !info.IsDir() && info.Size() > 0) {
			names = append(names, name)
		}
	}
	return names, nil
}

// Bundles returns the paths that may hold the bundles of a folder's traces: itself, and those that were noted.
func Bundles(dir string) ([]string, error) {
	noted, err := readNoted(dir)
	if err != nil {
		return nil, err
	}
	base, err := resolve(dir)
	paths := []string{dir}
	for _, path := range noted {
		paths = append(paths, filepath.Join(base, filepath.FromSlash(path)))
	}
	return paths, err
}

// Note records in a folder where its bundles are, unless they are in it, or came by a reference that the traces hold.
func Note(dir, bundles string) error {
	from, errFrom := resolve(dir)
	to, errTo := resolve(bundles)
	noted, err := readNoted(dir)
	if err := errors.Join(errFrom, errTo, err); err != nil {
		return err
	}
	path, err := filepath.Rel(from, to)
	if err != nil || filepath.IsLocal(path) || pinned.Source(bundles) != "" || slices.Contains(noted, filepath.ToSlash(path)) {
		return nil // with an error it is on another volume, and no path leads there from the folder
	}
	text, err := json.Marshal(append(noted, filepath.ToSlash(path)))
	if err != nil {
		return err
	}
	return files.Write(filepath.Join(dir, elsewhere), append(text, '\n'), true)
}

// resolve follows links, since ".." from behind one leads somewhere else.
func resolve(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func readNoted(dir string) (paths []string, err error) {
	file := filepath.Join(dir, elsewhere)
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	text, err := files.Read(file, elsewhereLimit)
	if err == nil && json.Unmarshal(text, &paths) != nil {
		err = fmt.Errorf("%s: it should be a JSON list of the paths of bundles", file)
	}
	return paths, err
}
