package bundle

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/orrery/orrery/internal/files"
)

// Open reads a bundle from a file. Errors name the file.
func Open(path string) (*Bundle, error) {
	file, err := files.Read(path, fileLimit)
	if err != nil {
		return nil, err
	}
	b, err := Decode(file)
	if err != nil {
		return nil, files.Named(path, err)
	}
	return b, nil
}

// A File is a bundle's file, found but not yet unpacked.
type File struct {
	Path string
	// Name is the path below the folder that was listed, with slashes and no extension.
	Name string
	ID   string
	// Listed is set if it holds a task set.
	Listed bool
}

// List returns the bundle at path, or those in and below a folder, in order of name.
func List(path string) ([]File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, files.Named(path, err)
	}
	var found []File
	add := func(file, name string) error {
		data, err := files.Read(file, fileLimit)
		found = append(found, File{file, strings.TrimSuffix(name, Extension), identify(data), lists(data)})
		return err
	}
	if !info.IsDir() {
		err = add(path, filepath.Base(path))
	} else {
		err = fs.WalkDir(os.DirFS(path), ".", func(name string, d fs.DirEntry, err error) error {
			file := filepath.Join(path, name)
			// Hidden files include the "._" companions that macOS leaves on other file systems.
			hidden := name != "." && strings.HasPrefix(filepath.Base(name), ".")
			switch {
			case err != nil:
				return files.Named(file, err)
			case hidden && d.IsDir():
				return fs.SkipDir
			case hidden || d.IsDir() || !strings.HasSuffix(name, Extension):
				return nil
			}
			return add(file, name)
		})
	}
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s: the folder holds no %s files", path, Extension)
	}
	return found, nil
}
