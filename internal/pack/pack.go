// Package pack reads, writes and finds language packs. A pack is an interpreter in Wasm with
// its library, known by its digest. docs/packs.md describes them.
package pack

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/orrery/orrery/internal/archive"
	"github.com/orrery/orrery/internal/inuse"
)

// The packs that Orrery builds.
const (
	Python     = "python"
	PythonFull = "python-full"
)

const (
	// MostBytes bounds a pack's file, and mostUnpacked what it holds.
	MostBytes    = 64 << 20
	mostUnpacked = 256 << 20
	mostEntries  = 20_000

	infoEntry, wasmEntry = "pack.json", "main.wasm"
	filesFolder          = "files/"
)

// Info is what a pack says of itself.
type Info struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// label is safe in a file's name and in a terminal.
var label = regexp.MustCompile(`^[a-z0-9][a-z0-9.+-]{0,39}$`)

// A Pack never changes, and a process holds one for each digest.
type Pack struct {
	Info
	// Digest is the SHA-256 of its file, in hexadecimal.
	Digest string
	// Shared holds what is worked out once for all its users, and lives as long as it does.
	Shared sync.Map

	file, wasm []byte
	files      Tree
}

// Bytes returns the pack's file, Wasm its module and Files its library. Do not change them.
func (p *Pack) Bytes() []byte { return p.file }
func (p *Pack) Wasm() []byte  { return p.wasm }
func (p *Pack) Files() Tree   { return p.files }

// Known reports whether the pack is one that a release of Orrery builds.
func (p *Pack) Known() bool { return known[p.Digest] == p.Name }

// Encode returns a pack's file. The same contents always give the same bytes.
func Encode(info Info, wasm []byte, files, licences map[string][]byte) ([]byte, error) {
	text, err := json.Marshal(info)
	if err != nil {
		return nil, err
	}
	all := map[string][]byte{infoEntry: text, wasmEntry: wasm}
	for name, content := range files {
		all[filesFolder+name] = content
	}
	for name, content := range licences {
		all["licences/"+name] = content
	}
	return archive.Pack(all)
}

// held is the packs that are in use, by digest.
var held inuse.Table[string, Pack]

// Open reads an untrusted pack from the bytes of its file, which it may keep.
func Open(file []byte) (*Pack, error) {
	digest := fmt.Sprintf("%x", sha256.Sum256(file))
	return held.Share(digest, func() (*Pack, error) {
		p, err := decode(file)
		if err != nil {
			return nil, fmt.Errorf("not a language pack: %w", err)
		}
		p.Digest = digest
		return p, nil
	})
}

func decode(file []byte) (*Pack, error) {
	all, err := archive.Unpack(file, mostEntries, mostUnpacked)
	if err != nil {
		return nil, err
	}
	p := &Pack{file: file, wasm: all[wasmEntry]}
	if json.Unmarshal(all[infoEntry], &p.Info) != nil || !label.MatchString(p.Name) || !label.MatchString(p.Version) {
		return nil, errors.New("it has no " + infoEntry + " with a name and a version")
	}
	if len(p.wasm) == 0 {
		return nil, errors.New("it has no " + wasmEntry)
	}
	files := map[string][]byte{}
	for name, content := range all {
		if path, ok := strings.CutPrefix(name, filesFolder); ok {
			files[path] = content
		}
	}
	p.files = NewTree(files)
	return p, nil
}
