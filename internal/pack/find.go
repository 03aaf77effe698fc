package pack

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/cache"
	"github.com/orrery/orrery/internal/files"
)

const (
	extension = ".pack"
	// shortDigest is how much of a digest a file's name has.
	shortDigest = 12
)

// A Place is the file of an installed pack, and what its name says of it.
type Place struct{ Path, Name, Digest string }

// Places lists the installed packs: the user's own, newest first, and then those beside the program.
func Places() (places []Place) {
	var folders []string
	if dir, err := cache.Dir(); err == nil {
		folders = append(folders, filepath.Join(dir, "packs"))
	}
	if program, err := os.Executable(); err == nil {
		if real, err := filepath.EvalSymlinks(program); err == nil {
			folders = append(folders, filepath.Join(real, "..", "packs"), filepath.Join(real, "..", "..", "share", "orrery", "packs"))
		}
	}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // most are absent
		slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return cmp.Compare(modified(b), modified(a)) })
		for _, e := range entries {
			stem, ok := strings.CutSuffix(e.Name(), extension)
			if dash := len(stem) - shortDigest - 1; ok && dash > 0 {
				places = append(places, Place{filepath.Join(folder, e.Name()), stem[:dash], stem[dash+1:]})
			}
		}
	}
	return places
}

func modified(e os.DirEntry) int64 {
	info, err := e.Info()
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}

// Open reads the pack, and checks that it is what its file's name says.
func (at Place) Open() (*Pack, error) {
	p, err := Read(at.Path)
	if err == nil && (p.Name != at.Name || !strings.HasPrefix(p.Digest, at.Digest)) {
		return nil, fmt.Errorf("%s: it is damaged, or another pack than its name says; install it again", at.Path)
	}
	return p, err
}

// Read opens a pack's file. Errors name the file.
func Read(path string) (*Pack, error) {
	file, err := files.Read(path, MostBytes)
	if err != nil {
		return nil, err
	}
	p, err := Open(file)
	if err != nil {
		return nil, files.Named(path, err)
	}
	return p, nil
}

// A Missing is the error for a pack that is not installed.
type Missing struct{ Name, Digest string }

func (m *Missing) Error() string {
	if m.Digest != "" && known[m.Digest] != m.Name {
		return fmt.Sprintf("it needs the pack %.40q with the digest %.12q, which is not installed; get its file from the bundle's maker, and run `orrery languages install FILE`", m.Name, m.Digest)
	}
	return fmt.Sprintf("the language pack %s is not installed; run `orrery languages install %[1]s`", m.Name)
}

// Find returns the first installed pack of a name.
func Find(name string) (*Pack, error) {
	for _, at := range Places() {
		if at.Name == name {
			return at.Open()
		}
	}
	return nil, &Missing{Name: name}
}

// FindExact returns the pack of a digest, if it is installed or in use.
func FindExact(name, digest string) (*Pack, error) {
	if p := held.Find(digest); p != nil {
		return p, nil
	}
	for _, at := range Places() {
		if strings.HasPrefix(digest, at.Digest) {
			if p, err := at.Open(); err != nil || p.Digest == digest {
				return p, err
			}
		}
	}
	return nil, &Missing{name, digest}
}

// FileName is what an installed pack's file is called.
func (p *Pack) FileName() string { return p.Name + "-" + p.Digest[:shortDigest] + extension }

// Install puts a pack in the user's cache, as the first of its name, and returns its path.
func Install(p *Pack) (string, error) {
	dir, err := cache.Dir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "packs", p.FileName())
	return path, files.Write(path, p.file, true)
}
