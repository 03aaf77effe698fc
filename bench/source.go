package main

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

//go:embed testdata/program.go
var program []byte

// fromSource times whole processes, from a source that no cache has seen to its output.
func (r *run) fromSource(ctx context.Context) ([]row, error) {
	with := func(orrery, compiler string) sampler {
		return func() (float64, error) {
			stamp := []byte(strconv.FormatInt(time.Now().UnixNano(), 10))
			path := filepath.Join(r.dir, "program.go")
			if err := os.WriteFile(path, bytes.Replace(program, []byte("STAMP"), stamp, 1), 0o644); err != nil {
				return 0, err
			}
			began := time.Now()
			output, err := command(ctx, orrery, "exec", path, "--compiler", compiler).Output()
			if want := fmt.Sprintf(`%s {"bought":["SHP-103","SHP-104","SHP-102"],"profit":308}`+"\n", stamp); err == nil && string(output) != want {
				err = fmt.Errorf("with --compiler %s the program printed %q, not %q", compiler, output, want)
			}
			return time.Since(began).Seconds(), err
		}
	}
	released := filepath.Join(r.release, "bin/orrery")
	x, err := inTurn(9, with(r.orrery, "builtin"), with(r.orrery, "go"), with(released, "builtin"), with(released, "go"))
	if err != nil {
		return nil, err
	}
	const measure = "new source to first result"
	return []row{
		seconds.lead(measure, x[0], "`--compiler go`", x[1]),
		seconds.lead(measure, x[0], releaseName, x[2]),
		seconds.lead(measure, x[0], releaseName+", `--compiler go`", x[3]),
	}, nil
}
