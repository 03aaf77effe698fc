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
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/archive"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/internal/schema"
	"github.com/orrery/orrery/internal/taskset"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

const (
	fileLimit   = 512 << 20
	tasksEntry  = "tasks.jsonl"
	mostEntries = 64
	// mostFiles bounds the files of a guest or a checker, and mostInFiles their bytes.
	mostFiles, mostInFiles = 50_000, 512 << 20
)

// An entry is one file of the zip. It holds bytes, a value as JSON, or files as a zip.
type entry struct {
	name     string
	limit    uint64
	optional bool
	// older, if set, is the limit in format 1, and since the first format to have the entry.
	older uint64
	since int
	bytes *[]byte
	value any
	files *map[string][]byte
}

// entries lists the files in order. The manifest is first, since a newer format
// must be named as such before anything else is found wanting.
func (c *Contents) entries() []entry {
	return []entry{
		{name: "manifest.json", limit: 64 << 10, value: &c.Manifest},
		{name: "guest.zip", limit: 128 << 20, files: &c.Files, optional: true, since: 3},
		{name: "guest.go", limit: 256 << 10, bytes: &c.Source, optional: true},
		{name: "guest.wasm", limit: 16 << 20, bytes: &c.Wasm, optional: true},
		{name: "task.json", limit: MostState, older: 8 << 20, bytes: (*[]byte)(&c.Task)},
		{name: tasksEntry, limit: taskset.MostBytes, bytes: &c.Tasks, optional: true, since: 2},
		{name: "checker.go", limit: 256 << 10, bytes: &c.CheckerSource, optional: true, since: 2},
		{name: "checker.wasm", limit: 16 << 20, bytes: &c.CheckerWasm, optional: true, since: 2},
		{name: "checker.zip", limit: 128 << 20, files: &c.CheckerFiles, optional: true, since: 3},
		{name: "pack.zip", limit: pack.MostBytes, bytes: &c.Pack, optional: true, since: 3},
		{name: "provenance.json", limit: 1 << 20, older: 64 << 10, value: &c.Provenance},
		{name: "admission.json", limit: 64 << 20, older: 1 << 20, value: &c.Admission},
	}
}

// in returns the entry as the contents have it so far, and whether their format has it at all.
func (e entry) in(c *Contents) (entry, bool) {
	format := max(c.Manifest.Format, 1)
	if format < 2 {
		e.limit = cmp.Or(e.older, e.limit)
	}
	if e.bytes == &c.Wasm {
		e.optional = c.Files != nil
	}
	return e, format >= e.since
}

// stamp sets the lowest versions that the contents need.
func (c *Contents) stamp() {
	m := &c.Manifest
	m.Format, m.ABI, m.FuelTable = 1, 1, 1
	if m.Layered = m.Layered || c.Tasks != nil; m.Layered || m.Limits != (trace.Limits{}) {
		m.Format = 2
	}
	if m.Language != nil || taskset.Offers(c.Tasks) {
		m.Format = 3
	}
	if m.Language != nil {
		if m.ABI, m.FuelTable = 3, 2; m.Language.Text {
			m.Format = 4
		}
	}
	for _, wasm := range [][]byte{c.Wasm, c.CheckerWasm} {
		// What is not a module is refused when the bundle is loaded.
		if v, err := sandbox.VersionsOf(wasm); err == nil {
			m.ABI, m.FuelTable = max(m.ABI, v.ABI), max(m.FuelTable, v.FuelTable)
		}
	}
}

// coherent refuses contents that could be shown as one thing and run as another.
func (c *Contents) coherent() error {
	switch l := c.Manifest.Language; {
	case c.Files != nil && (c.Wasm != nil || c.Source != nil), c.CheckerFiles != nil && (c.CheckerWasm != nil || c.CheckerSource != nil):
		return errors.New("its guest or its checker is both Python and Wasm")
	case (l != nil) != (c.Files != nil || c.CheckerFiles != nil), l == nil && c.Pack != nil:
		return errors.New("a bundle names a language pack exactly if it has files for one to run")
	case c.Pack != nil && identify(c.Pack) != l.Digest:
		return errors.New("its language pack is not the one that its manifest names")
	}
	return nil
}

// Encode stamps the contents with the lowest versions that they need, and returns
// them as a file. The same contents always give the same bytes.
func Encode(c Contents) ([]byte, error) {
	if c.stamp(); c.Tasks == nil && (c.CheckerWasm != nil || c.CheckerFiles != nil) {
		return nil, errors.New("a bundle with a checker needs a task set")
	}
	if err := cmp.Or(c.coherent(), c.Manifest.About.Check()); err != nil {
		return nil, err
	}
	var written []archive.Entry
	for _, e := range c.entries() {
		e, _ = e.in(&c)
		data, err := e.encode()
		switch {
		case err != nil:
			return nil, err
		case len(data) == 0 && e.optional:
			continue
		case len(data) == 0:
			return nil, fmt.Errorf("a bundle needs its %s", e.name)
		case uint64(len(data)) > e.limit:
			return nil, fmt.Errorf("%s is larger than the limit of %d KiB", e.name, e.limit>>10)
		}
		written = append(written, archive.Entry{Name: e.name, Data: data, Stored: strings.HasSuffix(e.name, ".zip")})
	}
	return archive.Write(written)
}

func (e entry) encode() ([]byte, error) {
	switch {
	case e.bytes != nil:
		return *e.bytes, nil
	case e.value != nil:
		return json.MarshalIndent(e.value, "", "  ")
	case *e.files == nil:
		return nil, nil
	}
	return archive.Pack(*e.files)
}

// Decode reads a bundle from the bytes of its file.
func Decode(file []byte) (*Bundle, error) {
	named, err := archive.Index(file, mostEntries)
	switch {
	case errors.Is(err, archive.ErrNotZip) && bytes.HasPrefix(file, []byte("PK")):
		return nil, errors.New("the bundle is cut short or damaged: its zip directory is unreadable")
	case errors.Is(err, archive.ErrNotZip):
		return nil, errors.New("not a bundle: it is not a zip file")
	case err != nil:
		return nil, fmt.Errorf("not a bundle: %w", err)
	}
	b := &Bundle{ID: identify(file)}
	for _, e := range b.entries() {
		e, held := e.in(&b.Contents)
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
	if err := b.coherent(); err != nil {
		return nil, err
	}
	return b, nil
}

func (e entry) read(f *zip.File) error {
	switch {
	case f == nil && e.optional:
		return nil
	case f == nil:
		return fmt.Errorf("not a bundle: it holds no %s", e.name)
	}
	data, err := archive.Read(f, e.limit)
	switch {
	case err != nil:
		return err
	case len(data) == 0 && !e.optional:
		return fmt.Errorf("%s is empty", e.name)
	case e.bytes != nil:
		*e.bytes = data
	case e.files != nil:
		*e.files, err = archive.Unpack(data, mostFiles, mostInFiles)
	default:
		err = json.Unmarshal(data, e.value)
	}
	if err != nil {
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
