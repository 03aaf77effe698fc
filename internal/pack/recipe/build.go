package recipe

import (
	"context"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

//go:embed c py
var embedded embed.FS

// A build is one run of the recipe. Its methods take slash paths relative to its folder.
type build struct {
	dir      string // absolute
	log      io.Writer
	progress Progress
	archives map[string]string // by a source's file name, where its checked copy is
}

func (b *build) path(name string) string { return filepath.Join(b.dir, name) }

func (b *build) write(name, text string) error { return create(b.path(name), strings.NewReader(text)) }

// glob returns the sorted matches of a pattern, which must have one.
func (b *build) glob(pattern string) ([]string, error) {
	matches, err := fs.Glob(os.DirFS(b.dir), pattern)
	if err == nil && len(matches) == 0 {
		err = fmt.Errorf("the sources have no %s", pattern)
	}
	return matches, err
}

// list returns the files below a folder, sorted and relative to it.
func (b *build) list(dir string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(b.path(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

// unpack visits a source's files, until the context ends.
func (b *build) unpack(ctx context.Context, s source, visit visitor) error {
	err := walk(b.archives[s.file], func(name string, content io.Reader) error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return visit(name, content)
	})
	if err != nil {
		return fmt.Errorf("unpacking %s: %w", s.file, err)
	}
	return nil
}

// run runs a program with exactly that environment, and logs it with its processor time and output.
func (b *build) run(ctx context.Context, dir string, env []string, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = b.path(dir), env, time.Second
	killWithChildren(cmd)
	output, err := cmd.CombinedOutput()
	var busy time.Duration
	if state := cmd.ProcessState; state != nil {
		busy = state.UserTime() + state.SystemTime()
	}
	fmt.Fprintf(b.log, "[%.1fs] %s\n%s", busy.Seconds(), cmd, output)
	if err != nil {
		return fmt.Errorf("%s %s: %w", filepath.Base(program), args[0], err)
	}
	return nil
}
