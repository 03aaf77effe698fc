// Package export writes bundles and traces as the rows that trainers read.
package export

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/mechanisms"
)

// Options describes an export.
type Options struct {
	// Format is the name of one of [Formats].
	Format string
	// Path is a bundle or a folder of them, or a trace file if the format reads traces.
	Path string
	Out  string
	// Tasks is the number of fresh tasks for each bundle; 0 takes its pinned task.
	// With Seed it chooses the tasks that a rollout would.
	Tasks int
	Seed  uint64
	View  mechanisms.View
	// Force replaces a file that holds anything else.
	Force bool
	// Progress, if set, is told how many rows have been written.
	Progress func(rows int)
}

// A Format is a kind of row.
type Format struct {
	Name, Summary string
	// ReadsTraces is set if the rows come from a trace file, not from bundles.
	ReadsTraces bool
	write       func(context.Context, *run) error
}

// Formats lists the kinds of row.
func Formats() []Format {
	return []Format{
		{"trl", "tasks for TRL, as JSON Lines", false, writeTRL},
		{"verl", "tasks for verl, as Parquet", false, writeVerl},
		{"nemo-gym", "tasks for NeMo Gym, as JSON Lines", false, writeNeMoGym},
		{"chat", "the online policy's play, as conversations to fine-tune on", false, writeChat},
		{"advantages", "a trace file's episodes, each with its reward less its group's mean", true, writeAdvantages},
		{"rehearsal", "each generation of rehearsed episodes, with its role and role-wise advantage", true, writeRehearsal},
		{"world", "each real step as (history, call, result), to train a world model on", true, writeWorld},
	}
}

// A run is an export under way.
type run struct {
	Options
	out  io.Writer
	rows int
}

// Run writes an export, whole or not at all, and returns the number of rows.
func Run(ctx context.Context, o Options) (int, error) {
	format, err := o.format()
	if err != nil {
		return 0, err
	}
	r := &run{Options: o}
	err = files.Replace(o.Out, func(w io.Writer) error {
		sum := sha256.New()
		r.out = io.MultiWriter(w, sum)
		if err := format.write(ctx, r); err != nil || o.Force {
			return err
		}
		return mayReplace(o.Out, sum.Sum(nil))
	})
	return r.rows, err
}

func (o *Options) format() (Format, error) {
	var names []string
	for _, f := range Formats() {
		if names = append(names, f.Name); f.Name != o.Format {
			continue
		}
		if !f.ReadsTraces {
			return f, nil
		}
		if o.Tasks != 0 || o.Seed != 0 || o.View != "" && o.View != mechanisms.Hidden {
			return f, fmt.Errorf("the format %s reads a trace file, whose tasks and views are already chosen", f.Name)
		}
		if info, err := os.Stat(o.Path); err == nil && !info.Mode().IsRegular() {
			return f, fmt.Errorf("%s: the format %s needs a trace file, not a folder or a pipe", o.Path, f.Name)
		}
		return f, nil
	}
	return Format{}, fmt.Errorf("there is no format %q; use one of %s", o.Format, strings.Join(names, ", "))
}

// mayReplace refuses a file that holds anything but the bytes with this hash.
func mayReplace(path string, want []byte) error {
	f, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return files.Named(path, err)
	}
	defer f.Close()
	sum := sha256.New()
	n, err := io.Copy(sum, f)
	if err == nil && n > 0 && !slices.Equal(sum.Sum(nil), want) {
		err = files.ErrExists
	}
	if err != nil {
		return files.Named(path, err)
	}
	return nil
}

// line writes a row of JSON Lines.
func (r *run) line(row any) error {
	line, err := jsontext.Line(row)
	if err != nil {
		return err
	}
	if _, err := r.out.Write(line); err != nil {
		return files.Named(r.Out, err)
	}
	r.wrote()
	return nil
}

func (r *run) wrote() {
	if r.rows++; r.Progress != nil {
		r.Progress(r.rows)
	}
}
