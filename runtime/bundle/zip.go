package bundle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	// Go's own compressor may change its output between releases; this one is pinned in go.mod.
	"github.com/klauspost/compress/flate"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/schema"
	"github.com/orrery/orrery/internal/taskset"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

const (
	fileLimit   = 512 << 20
	tasksEntry  = "tasks.jsonl"
	mostEntries = 64
	// zipDate is 1 January 1980, the first day that a zip can name.
	zipDate = 1<<5 | 1
)

// An entry is one file of the zip. It holds either bytes or a value as JSON.
type entry struct {
	name     string
	limit    uint64
	optional bool
	// older, if set, is the limit in format 1, and later marks an entry which that format lacks.
	older uint64
	later bool
	bytes *[]byte
	value any
}

// entries lists the files in order. The manifest is first, since a newer format
// must be named as such before anything else is found wanting.
func (c *Contents) entries() []entry {
	return []entry{
		{name: "manifest.json", limit: 64 << 10, value: &c.Manifest},
		{name: "guest.go", limit: 256 << 10, bytes: &c.Source, optional: true},
		{name: "guest.wasm", limit: 16 << 20, bytes: &c.Wasm},
		{name: "task.json", limit: MostState, older: 8 << 20, bytes: (*[]byte)(&c.Task)},
		{name: tasksEntry, limit: taskset.MostBytes, bytes: &c.Tasks, optional: true, later: true},
		{name: "checker.go", limit: 256 << 10, bytes: &c.CheckerSource, optional: true, later: true},
		{name: "checker.wasm", limit: 16 << 20, bytes: &c.CheckerWasm, optional: true, later: true},
		{name: "provenance.json", limit: 64 << 10, value: &c.Provenance},
		{name: "admission.json", limit: 64 << 20, older: 1 << 20, value: &c.Admission},
	}
}

// in returns the entry as a format has it, and whether it has it at all.
func (e entry) in(format int) (entry, bool) {
	if format < 2 {
		e.limit = cmp.Or(e.older, e.limit)
	}
	return e, format >= 2 || !e.later
}

// stamp sets the lowest versions that the contents need.
func (c *Contents) stamp() {
	m := &c.Manifest
	m.Format, m.ABI, m.FuelTable = 1, 1, 1
	if m.Layered = m.Layered || c.Tasks != nil; m.Layered || m.Limits != (trace.Limits{}) {
		m.Format = 2
	}
	for _, wasm := range [][]byte{c.Wasm, c.CheckerWasm} {
		// What is not a module is refused when the bundle is loaded.
		if v, err := sandbox.VersionsOf(wasm); err == nil {
			m.ABI, m.FuelTable = max(m.ABI, v.ABI), max(m.FuelTable, v.FuelTable)
		}
	}
}

// Encode stamps the contents with the lowest versions that they need, and returns
// them as a file. The same contents always give the same bytes.
func Encode(c Contents) ([]byte, error) {
	if c.stamp(); c.Tasks == nil && c.CheckerWasm != nil {
		return nil, errors.New("a bundle with a checker needs a task set")
	}
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	compressor, err := flate.NewWriter(nil, flate.DefaultCompression)
	if err != nil {
		return nil, err
	}
	w.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) {
		compressor.Reset(to)
		return compressor, nil
	})
	for _, e := range c.entries() {
		e, _ = e.in(c.Manifest.Format)
		var data []byte
		if e.bytes != nil {
			data = *e.bytes
		} else if data, err = json.MarshalIndent(e.value, "", "  "); err != nil {
			return nil, err
		}
		switch {
		case len(data) == 0 && e.optional:
			continue
		case len(data) == 0:
			return nil, fmt.Errorf("a bundle needs its %s", e.name)
		case uint64(len(data)) > e.limit:
			return nil, fmt.Errorf("%s is larger than the limit of %d KiB", e.name, e.limit>>10)
		}
		f, err := w.CreateHeader(&zip.FileHeader{Name: e.name, Method: zip.Deflate, ModifiedDate: zipDate})
		if err != nil {
			return nil, err
		}
		if _, err := f.Write(data); err != nil {
			return nil, err
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return file.Bytes(), nil
}

// Decode reads a bundle from the bytes of its file.
func Decode(file []byte) (*Bundle, error) {
	r, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		if bytes.HasPrefix(file, []byte("PK")) {
			return nil, errors.New("the bundle is cut short or damaged: its zip directory is unreadable")
		}
		return nil, errors.New("not a bundle: it is not a zip file")
	}
	if len(r.File) > mostEntries {
		return nil, fmt.Errorf("not a bundle: it holds %d files, and the limit is %d", len(r.File), mostEntries)
	}
	named := map[string]*zip.File{}
	for _, f := range r.File {
		// Zip readers disagree on which copy counts, so one could be shown and another run.
		if named[f.Name] != nil {
			return nil, fmt.Errorf("it holds %.80q twice", f.Name)
		}
		named[f.Name] = f
	}
	b := &Bundle{ID: identify(file)}
	for _, e := range b.entries() {
		e, held := e.in(b.Manifest.Format)
		if !held {
			continue
		}
		if err := e.read(named[e.name]); err != nil || b.Manifest.newer() != nil {
			return nil, cmp.Or(b.Manifest.newer(), err)
		}
	}
	if m := b.Manifest; min(m.Format, m.ABI, m.FuelTable) < 1 {
		return nil, errors.New("manifest.json lacks the version of its format, guest ABI or fuel table")
	}
	if jsontext.DeeperThan(b.Task, schema.Nesting) || !jsontext.Valid(b.Task) {
		return nil, fmt.Errorf("task.json is not JSON, or nests more than %d levels deep", schema.Nesting)
	}
	return b, nil
}

func (e entry) read(f *zip.File) error {
	switch {
	case f == nil && e.optional:
		return nil
	case f == nil:
		return fmt.Errorf("not a bundle: it holds no %s", e.name)
	case f.UncompressedSize64 > e.limit:
		// archive/zip fails an entry that runs past the size it declares.
		return fmt.Errorf("%s unpacks past the limit of %d KiB", e.name, e.limit>>10)
	}
	r, err := f.Open()
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", e.name, err)
	}
	defer r.Close()
	data, err := io.ReadAll(r)
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", e.name, err)
	}
	if len(data) == 0 && !e.optional {
		return fmt.Errorf("%s is empty", e.name)
	}
	if e.bytes != nil {
		*e.bytes = data
	} else if err := json.Unmarshal(data, e.value); err != nil {
		return fmt.Errorf("%s is not readable: %w", e.name, err)
	}
	return nil
}

func identify(file []byte) string {
	sum := sha256.Sum256(file)
	return hex.EncodeToString(sum[:])
}

// lists reports whether a bundle's file seems to hold a task set.
func lists(file []byte) bool {
	r, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	return err == nil && slices.ContainsFunc(r.File, func(f *zip.File) bool { return f.Name == tasksEntry })
}
