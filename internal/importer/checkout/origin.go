package checkout

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/orrery/orrery/runtime/bundle"
)

var (
	commit          = regexp.MustCompile(`^[0-9a-f]{40,64}$`)
	declaredVersion = regexp.MustCompile(`(?m)^\s*version\s*=\s*["']([^"']+)["']`)
	licenceFiles    = []string{"LICENSE", "LICENSE.txt", "LICENSE.md", "licenses/LICENSE"}
)

// Origin gives the version and licence of what lies in root, which is the top of a checkout or
// the folder in which the named package is installed. What it cannot find stays empty.
func Origin(root, name string) (o bundle.Origin) {
	top := os.DirFS(root)
	if installed, _ := fs.Glob(top, name+"-*.dist-info"); len(installed) > 0 {
		o.Version = strings.TrimSuffix(strings.TrimPrefix(installed[0], name+"-"), ".dist-info")
		root = filepath.Join(root, installed[0])
	} else if o.Version = head(filepath.Join(root, ".git")); o.Version == "" {
		if m := declaredVersion.FindStringSubmatch(read(root, "pyproject.toml", "setup.py")); m != nil {
			o.Version = m[1]
		}
	}
	if o.LicenceText = read(root, licenceFiles...); strings.HasPrefix(o.LicenceText, "MIT License") {
		o.Licence = "MIT"
	}
	return o
}

// head returns the commit that is checked out. It reads Git's files, since a stranger's settings can make git run programs.
func head(git string) string {
	text := read(git, "HEAD")
	if ref, ok := strings.CutPrefix(text, "ref: "); ok {
		text = read(git, ref)
		for line := range strings.Lines(read(git, "packed-refs")) {
			if id, name, _ := strings.Cut(strings.TrimSpace(line), " "); name == ref && text == "" {
				text = id
			}
		}
	}
	return commit.FindString(text)
}

// read returns the text of the first of the files that exists. A link may not lead out of
// the folder, since the text goes into a bundle.
func read(dir string, names ...string) string {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return ""
	}
	defer root.Close()
	for _, name := range names {
		if data, err := root.ReadFile(name); err == nil {
			return strings.TrimSpace(string(data))
		}
	}
	return ""
}

// Top returns the nearest folder above a file, and within the given one, that has a licence or is a
// checkout. Without one it returns the given folder.
func Top(given, file string) string {
	limit, _ := os.Stat(given)
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, _ := os.Stat(dir); os.SameFile(info, limit) {
			break
		}
		if read(dir, ".git/HEAD") != "" || read(dir, licenceFiles...) != "" {
			return dir
		}
	}
	return given
}
