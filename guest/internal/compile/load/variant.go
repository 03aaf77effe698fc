package load

import (
	"embed"
	"io/fs"
	"strconv"

	"github.com/orrery/orrery/guest"
	"github.com/orrery/orrery/guest/internal/std"
)

// Latest is the newest version of the compiler. It goes up with each release in
// which some source compiles to other bytes, and the older ones are kept.
const Latest = 2

// A Build is a variant of the compiler and its library. docs/compiler.md says how they differ.
type Build struct {
	Version int // from 1 to Latest
	Layered bool
}

// plain is the build that says what the library offers, which is the same in all.
var plain = Build{Version: Latest}

// replaced holds, for each older version, the library's files that have changed since. They are never edited.
//
//go:embed _version1
var replaced embed.FS

func (b Build) name() string { return "version" + strconv.Itoa(b.Version) }

func (b Build) tags() []string {
	if b.Layered {
		return []string{"orrery", b.name(), "layered"}
	}
	return []string{"orrery", b.name()}
}

// locate returns the folder of a library package.
func (b Build) locate(importPath string) (fs.FS, string) {
	if importPath == GuestPath {
		return guest.Source(), "."
	}
	return overlay{"_" + b.name()}, importPath
}

// An overlay is the library with the files of one folder of replaced laid over it.
type overlay struct{ folder string }

func (o overlay) Open(name string) (fs.File, error) {
	if file, err := replaced.Open(o.folder + "/" + name); err == nil {
		return file, nil
	}
	return std.FS.Open(name)
}

func (o overlay) ReadDir(name string) ([]fs.DirEntry, error) { return std.FS.ReadDir(name) }
