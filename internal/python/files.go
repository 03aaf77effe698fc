// Package python gathers a Python guest's files, and runs Python in the sandbox on a language
// pack. It holds the runtime that each such bundle carries, which answers the guest ABI.
package python

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/pack"
)

// Files holds contents by clean, relative paths with slashes.
type Files = map[string][]byte

// The folders of the sandbox's root that a bundle fills, besides [abi.RuntimeFolder].
const (
	App     = "app/"
	Site    = "site/"
	Checker = "checker/"
)

const (
	mostFiles = 10_000
	mostBytes = 128 << 20
)

// DefaultDate is what the clock reads unless another date is set.
var DefaultDate = time.Date(2026, time.January, 15, 12, 0, 0, 0, time.UTC)

//go:embed runtime/*.py runtime/orrery/*.py
var runtime embed.FS

// Runtime returns the runtime's sources, by their paths below the root.
func Runtime() Files {
	all := Files{}
	_ = fs.WalkDir(runtime, "runtime", func(name string, d fs.DirEntry, _ error) (err error) { // they are in the program
		if !d.IsDir() {
			all[abi.RuntimeFolder+strings.TrimPrefix(name, "runtime/")], err = runtime.ReadFile(name)
		}
		return err
	})
	return all
}

// Place copies files into a folder of another set.
func Place(into Files, folder string, from Files) {
	for name, content := range from {
		into[folder+name] = content
	}
}

// IsSource reports whether a file's name is that of Python source.
func IsSource(name string) bool { return strings.EqualFold(filepath.Ext(name), ".py") }

// ReadFile reads one file of a guest. Source loses its byte-order mark, and is otherwise left for Python to decode.
func ReadFile(name string) ([]byte, error) {
	content, err := files.Read(name, mostBytes)
	if err != nil || !IsSource(name) {
		return content, err
	}
	if content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content); err != nil {
		return nil, files.Named(name, err)
	}
	return content, nil
}

// ReadFolder reads the files below a folder that keep, if it is not nil, accepts by their
// relative paths. It leaves out hidden files, bytecode and virtual environments.
func ReadFolder(dir string, keep func(path string) bool) (Files, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, files.Named(dir, err)
	}
	defer root.Close()
	all, size := Files{}, 0
	err = fs.WalkDir(root.FS(), ".", func(name string, d fs.DirEntry, err error) error {
		file := filepath.Join(dir, name)
		if err != nil {
			return files.Named(file, err)
		}
		skipped := name != "." && strings.HasPrefix(d.Name(), ".") || d.Name() == "__pycache__"
		if d.IsDir() {
			if _, err := root.Stat(path.Join(name, "pyvenv.cfg")); skipped || err == nil {
				return fs.SkipDir
			}
		}
		if skipped || d.IsDir() || keep != nil && !keep(name) {
			return nil
		}
		// A link that leads out of the folder would put some other file in the bundle.
		if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
			return files.Named(file, errors.New("it is not a regular file within the folder; copy it in, or remove it"))
		}
		if all[name], err = ReadFile(file); err != nil {
			return err
		}
		if size += len(all[name]); size > mostBytes || len(all) > mostFiles {
			return fmt.Errorf("%s: a guest has at most %d files, of %d MiB in all", dir, mostFiles, mostBytes>>20)
		}
		return nil
	})
	return all, err
}

var importsPydantic = regexp.MustCompile(`(?m)^\s*(from|import)\s+pydantic\b`)

// PackFor returns the smallest pack that has what the sources import.
func PackFor(sets ...Files) string {
	for _, set := range sets {
		for name, content := range set {
			if IsSource(name) && importsPydantic.Match(content) {
				return pack.PythonFull
			}
		}
	}
	return pack.Python
}
