package setter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/bundlecode"
	"github.com/orrery/orrery/internal/chat"
	"github.com/orrery/orrery/internal/conform"
	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/parallel"
	"github.com/orrery/orrery/internal/signature"
	"github.com/orrery/orrery/internal/spend"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/model"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/setter/internal/admission"
	"github.com/orrery/orrery/setter/internal/reader"
)

// A Status sums up the checks of one bundle.
type Status string

// The statuses.
const (
	// Verified means that the Wasm is what the source compiles to, and that the bundle was admitted again.
	Verified Status = "verified"
	// Unchecked means that it was admitted again, but that its Wasm could not be compared with any source;
	// or that it fails only checks that are newer than it is.
	Unchecked Status = "unchecked"
	// Failed means that a check showed the bundle not to be what it claims.
	Failed Status = "failed"
	// Unreadable means that this program cannot open or load it.
	Unreadable Status = "unreadable"
	// Unread means that it passed the other gates, and that the reader gave no verdict.
	Unread Status = "unread"
)

// A Verdict is what came of checking one bundle.
type Verdict struct {
	Path   string `json:"path"`
	ID     string `json:"id"`
	Status Status `json:"status"`
	// Reason is empty for a bundle that is verified.
	Reason   string   `json:"reason,omitempty"`
	Failures Failures `json:"failures,omitempty"`
	// Pack is set if the bundle runs on a language pack, and KnownPack if a release of Orrery builds that very one.
	Pack      string `json:"pack,omitempty"`
	KnownPack *bool  `json:"known_pack,omitempty"`
	// Signer is who signed it, if signers were given and allow it.
	Signer string `json:"signer,omitempty"`
	// Reader names the model that passed it in this check, if one did.
	Reader string `json:"reader,omitempty"`
}

// VerifyOptions says how bundles are checked.
type VerifyOptions struct {
	// Seed chooses admission's fresh tasks. Zero gives those that the maker used.
	Seed uint64
	// Ceiling bounds the limits that a bundle may ask for, and Families finds its family, as in [episode.Options].
	Ceiling  trace.Limits
	Families *catalogue.Catalogue
	// Signers, if set, is an allowed_signers file. A bundle that none of its keys has signed fails, and is not run.
	Signers string
	// Reader, if set, is a model that must pass each bundle of a family too.
	Reader   *model.Settings
	Progress func(done, total int)
}

// Verify checks a bundle, or a folder of them, and believes nothing that they
// claim. An error means that the checks could not be run.
func Verify(ctx context.Context, path string, o VerifyOptions) ([]Verdict, error) {
	found, err := bundle.List(path)
	if err != nil {
		return nil, err
	}
	r, err := newReader(o.Reader)
	if err != nil {
		return nil, err
	}
	var signers *signature.Signers
	if o.Signers != "" {
		if signers, err = signature.ReadSigners(o.Signers); err != nil {
			return nil, err
		}
	}
	var verdicts []Verdict
	err = parallel.Ordered(ctx, 0, slices.Values(found), func(ctx context.Context, f bundle.File) (Verdict, error) {
		v := Verdict{Path: f.Path, ID: f.ID}
		var cause error
		if signers != nil {
			if v.Signer, cause = signers.Check(f.Path, f.ID); cause != nil {
				v.Status, v.Reason = Failed, strings.TrimPrefix(cause.Error(), f.Path+": ")
				return v, ctx.Err()
			}
		}
		if v.Status, cause = v.verify(ctx, r, admission.Options{Seed: o.Seed, MinTools: 1, Host: episode.Options{Ceiling: o.Ceiling, Families: o.Families}}); cause != nil {
			v.Reason = cause.Error()
			v.Failures, _ = errors.AsType[Failures](cause)
		}
		if errors.Is(cause, chat.ErrOutage) || errors.Is(cause, spend.ErrCap) {
			return v, files.Named(f.Path, cause) // the rest would fare no better
		}
		return v, ctx.Err()
	}, func(v Verdict) error {
		if verdicts = append(verdicts, v); o.Progress != nil {
			o.Progress(len(verdicts), len(found))
		}
		return nil
	})
	return verdicts, err
}

func (v *Verdict) verify(ctx context.Context, r *reader.Reader, o admission.Options) (Status, error) {
	b, err := bundle.Open(v.Path)
	if err != nil {
		return Unreadable, errors.Unwrap(err) // the verdict has the path
	}
	if b.ID != v.ID {
		return Unreadable, errors.New("the file has changed since its folder was listed")
	}
	if p, _ := bundlecode.Pack(&b.Contents); p != nil { // loading meets any error again
		v.Pack, v.KnownPack = fmt.Sprintf("%s %s (%.12s)", p.Name, p.Version, p.Digest), new(p.Known())
	}
	env, err := episode.Load(ctx, b, o.Host)
	if episode.IsFault(err) {
		return Failed, err
	} else if err != nil {
		return Unreadable, err
	}
	status, sourceErr := checkSources(ctx, b)
	if status == Failed {
		return status, sourceErr
	}
	var task *mechanisms.Task
	if m := env.Manifest(); m.Family != "" {
		if task, err = env.Task(nil); err != nil {
			return Failed, err
		}
		if !maps.Equal(task.Size(), m.Size) || !maps.Equal(task.Rules(), m.Rules) {
			return Failed, fmt.Errorf("its manifest claims %s and %s, but its task has %s and %s", m.Size, m.Rules, task.Size(), task.Rules())
		}
		if err := conform.Run("pruning", task.Family(), task.Rules(), false, nil); err != nil {
			return Failed, fmt.Errorf("its family file: %w", err)
		}
	}
	report, err := o.Admit(ctx, b.Contents, task)
	if err == nil {
		err = checkFlaws(b.Admission, report)
	}
	if err == nil && r != nil && task != nil {
		c := b.Contents
		if err = read(ctx, r, &c, task, o.Seed, o.Host); err == nil {
			v.Reader = r.Name
		}
	}
	if errors.Is(err, ErrNoVerdict) {
		return Unread, err
	} else if admission.Predates(b.Admission, err) {
		return Unchecked, fmt.Errorf("it passes the gates that its report names, but not those that were added since:\n%w", err)
	} else if err != nil {
		return Failed, err
	}
	if sourceErr != nil {
		return status, fmt.Errorf("it passes admission, but its Wasm cannot be checked against source: %w", sourceErr)
	}
	return status, nil
}

// checkFlaws refuses a bundle that holds flawed tasks of which its report says nothing.
func checkFlaws(claimed, found bundle.Admission) error {
	if claimed.Dropped {
		claimed = bundle.Admission{}
	}
	if !slices.Equal(claimed.Unsolved, found.Unsolved) || !slices.Equal(claimed.Free, found.Free) {
		return fmt.Errorf("its report claims %d solutions that fail and %d tasks that pay for doing nothing, but they are %.200q and %.200q",
			len(claimed.Unsolved), len(claimed.Free), found.Unsolved[:min(len(found.Unsolved), 8)], found.Free[:min(len(found.Free), 8)])
	}
	return nil
}

// checkSources gives the worse of the guest's status and its checker's.
func checkSources(ctx context.Context, b *bundle.Bundle) (Status, error) {
	status, cause := Verified, error(nil)
	for _, part := range []struct {
		held  bool
		label string
		check func() (Status, error)
	}{
		{b.Files == nil, "", func() (Status, error) { return checkSource(ctx, &b.Manifest, "guest.go", b.Source, b.Wasm) }},
		{b.CheckerWasm != nil, "its checker: ", func() (Status, error) {
			return checkSource(ctx, &b.Manifest, "checker.go", b.CheckerSource, b.CheckerWasm)
		}},
		{b.Manifest.Language != nil, "", func() (Status, error) { return checkPython(ctx, &b.Contents) }},
	} {
		if !part.held || status == Failed {
			continue
		}
		if own, err := part.check(); own != Verified {
			status, cause = own, fmt.Errorf("%s%w", part.label, err)
		}
	}
	return status, cause
}

func checkSource(ctx context.Context, m *bundle.Manifest, filename string, source, held []byte) (Status, error) {
	kind, claimed := compiler.Kind(m.Compiler), m.CompilerVersion
	switch {
	case source == nil:
		return Unchecked, errors.New("it holds none")
	case kind != compiler.Builtin && kind != compiler.Go:
		return Unchecked, fmt.Errorf("it names the compiler %.40q, which this program lacks", kind)
	}
	recipe, err := compiler.Recipe{Kind: kind, Version: claimed, Layered: m.Layered}.Nearest(ctx)
	if err != nil {
		return Unchecked, err
	}
	// Another version may well give the same bytes, and that is proof enough.
	wasm, err := recipe.Compile(ctx, filename, source)
	_, refused := errors.AsType[compiler.Diagnostics](err)
	switch {
	case err == nil && bytes.Equal(wasm, held):
		return Verified, nil
	case recipe.Version != claimed:
		return Unchecked, fmt.Errorf("it names version %.40q of the %s compiler, and version %q, which is here, does not give the same bytes", claimed, kind, recipe.Version)
	case refused:
		return Failed, fmt.Errorf("its source does not compile, so its Wasm came from elsewhere:\n%w", err)
	case err != nil:
		return Unchecked, err
	}
	return Failed, errors.New("its Wasm is not what its source compiles to")
}
