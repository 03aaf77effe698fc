package pack

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// A Tree is read-only files as the sandbox's file import gives them. Its keys are absolute
// paths. That of a folder ends in a slash, and its content lists its names.
type Tree map[string][]byte

// NewTree takes files by their clean paths below the root.
func NewTree(files map[string][]byte) Tree {
	t, folders := Tree{}, map[string][]string{}
	for name, content := range files {
		t["/"+name] = content
		for at := "/" + name; at != "/"; {
			folder, _ := path.Split(strings.TrimSuffix(at, "/"))
			_, listed := folders[folder]
			if folders[folder] = append(folders[folder], at[len(folder):]); listed {
				break
			}
			at = folder
		}
	}
	for folder, names := range folders {
		t[folder] = listing(names)
	}
	return t
}

func listing(names []string) []byte {
	slices.Sort(names)
	return []byte(strings.Join(slices.Compact(names), "\x00") + "\x00")
}

// Mount returns the files of several trees, which share no folder but the root, for [sandbox.Module.WithFiles].
func Mount(trees ...Tree) func(path string) ([]byte, bool) {
	top := map[string]bool{}
	for _, t := range trees {
		for name := range strings.FieldsFuncSeq(string(t["/"]), func(r rune) bool { return r == 0 }) {
			top[name] = true
		}
	}
	trees = append([]Tree{{"/": listing(slices.Collect(maps.Keys(top)))}}, trees...)
	return func(path string) ([]byte, bool) {
		for _, t := range trees {
			if content, ok := t[path]; ok {
				return content, true
			}
		}
		return nil, false
	}
}
