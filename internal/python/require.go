package python

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/orrery/orrery/internal/archive"
	"github.com/orrery/orrery/internal/files"
)

// guardedPip is pip, unable to start a process. That is how it would build a package from
// source, which a path, a URL or a wheel's own requirement can ask for whatever its flags say.
const guardedPip = `import runpy, sys
def guard(event, args):
    if event == "subprocess.Popen":
        raise PermissionError("only wheels are taken, and no package's code may run")
sys.addaudithook(guard)
runpy.run_module("pip", run_name="__main__", alter_sys=True)`

// dataFolder holds what a wheel installs outside the library, or in its purelib.
var dataFolder = regexp.MustCompile(`^[^/]+\.data/(purelib/)?`)

// Require has pip fetch pure-Python packages and what they need, and returns their files. Each
// is a requirement such as "mpmath==1.3.0", or a wheel's path. None of their code runs.
func Require(ctx context.Context, requirements ...string) (Files, error) {
	if len(requirements) == 0 {
		return nil, nil
	}
	dir, err := os.MkdirTemp("", "orrery-wheels-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	args := strings.Fields("download --quiet --no-input --disable-pip-version-check --only-binary :all: --platform any --implementation py --abi none --python-version 3.13 --dest . --")
	for _, r := range requirements {
		if _, err := os.Stat(r); err == nil && strings.HasSuffix(r, ".whl") {
			r, _ = filepath.Abs(r) // it was just found from here
		}
		args = append(args, r)
	}
	pip := exec.CommandContext(ctx, "python3", append([]string{"-c", guardedPip}, args...)...)
	pip.Dir = dir
	if out, err := pip.CombinedOutput(); errors.Is(err, exec.ErrNotFound) || strings.Contains(string(out), "No module named pip") {
		return nil, errors.New("fetching packages needs python3, with pip, on the PATH")
	} else if err != nil {
		return nil, fmt.Errorf("pip found no pure-Python wheels for %s. A package with native code, such as numpy, cannot run in the sandbox; pydantic is in the pack python-full.\n%s",
			strings.Join(requirements, ", "), strings.TrimSpace(string(out[max(0, len(out)-1000):])))
	}
	wheels, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	all := Files{}
	for _, w := range wheels {
		if err := unpackWheel(all, filepath.Join(dir, w.Name())); err != nil {
			return nil, files.Named(w.Name(), err)
		}
	}
	return all, nil
}

func unpackWheel(into Files, wheel string) error {
	file, err := files.Read(wheel, mostBytes)
	if err != nil {
		return err
	}
	held, err := archive.Unpack(file, mostFiles, mostBytes)
	for name, content := range held {
		if data := dataFolder.FindStringSubmatch(name); data == nil {
			into[name] = content
		} else if data[1] != "" {
			into[path.Clean(name[len(data[0]):])] = content
		}
	}
	return err
}
