// Package bundle reads and writes environments as single files.
//
// A bundle is untrusted. This package checks its form and nothing more: package
// episode validates its Wasm and solves its task again.
package bundle

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

// Format is the newest version of the bundle format. A bundle has the lowest that it needs.
const Format = 4

// MostState is the most bytes in a base state.
const MostState = 72 << 20

// Extension ends the name of a bundle's file.
const Extension = ".orrery"

// A Bundle is one portable environment. Do not change one that has been made or read.
type Bundle struct {
	// ID is the SHA-256 of the file, in hexadecimal.
	ID string
	Contents
}

// Contents is what a bundle holds.
type Contents struct {
	Manifest Manifest
	// Source is the guest's Go, or nil if it came as Wasm or is Python.
	Source []byte
	// Wasm is not metered.
	Wasm []byte
	// Task is the pinned task, or the base state of a bundle with no family.
	Task json.RawMessage
	// Tasks is the task set, as JSON Lines, if the bundle has one.
	Tasks []byte
	// CheckerSource and CheckerWasm are the task set's checker, unless it has the default.
	CheckerSource, CheckerWasm []byte
	// Files is a Python guest and CheckerFiles what a Python checker sees besides, by their
	// paths below the sandbox's root.
	Files, CheckerFiles map[string][]byte
	// Pack is the file of the language pack that runs them, or nil if the bundle is thin.
	Pack       []byte
	Provenance Provenance
	Admission  Admission
}

// A Manifest says what a bundle plays and what it needs.
type Manifest struct {
	Format    int    `json:"format"`
	ABI       int    `json:"abi"`
	FuelTable int    `json:"fuel_table"`
	Title     string `json:"title,omitempty"`
	About     About  `json:"about,omitzero"`
	// Family is empty in a plain tool bundle, and in one with a task set.
	Family        string           `json:"family,omitempty"`
	FamilyVersion int              `json:"family_version,omitempty"`
	Size          mechanisms.Size  `json:"size,omitempty"`
	Rules         mechanisms.Rules `json:"rules,omitempty"`
	// Style gives the guest's options on the interface, observation and feedback axes.
	Style map[string]string `json:"style,omitempty"`
	// Compiler is "builtin" or "go", or empty if the guest came as Wasm.
	Compiler        string `json:"compiler,omitempty"`
	CompilerVersion string `json:"compiler_version,omitempty"`
	// Layered is set if episodes share the base state, and traces name it by its digest.
	// A bundle with a task set is layered.
	Layered bool `json:"layered,omitempty"`
	// Limits holds those that the bundle needs in place of the defaults.
	Limits trace.Limits `json:"limits,omitzero"`
	// Language is set if the guest or the checker runs on a language pack.
	Language *Language `json:"language,omitempty"`
}

// A Language names a pack, and says how the bundle's files start on it.
type Language struct {
	Pack    string `json:"pack"`
	Version string `json:"version"`
	// Digest is the SHA-256 of the pack's file.
	Digest string `json:"digest"`
	// Entry names the guest's module, and CheckerEntry the checker's.
	Entry        string `json:"entry,omitempty"`
	CheckerEntry string `json:"checker_entry,omitempty"`
	// Date is what the clock reads as each task starts.
	Date time.Time `json:"date"`
	// Text says that the guest's runtime leaves text for the host to quote, which an older host would take for a fault.
	Text bool `json:"text,omitempty"`
}

// Origin says where an imported environment came from.
type Origin struct {
	Suite       string `json:"suite"`
	Source      string `json:"source,omitempty"`
	Version     string `json:"version,omitempty"`
	Licence     string `json:"licence,omitempty"`
	LicenceText string `json:"licence_text,omitempty"`
	// NotCarried lists what the suite has and the bundle lacks.
	NotCarried []string `json:"not_carried,omitempty"`
}

// Provenance says who wrote the guest, and from what.
type Provenance struct {
	// Setter is "offline", "llm", "build" for a guest that was handed in, or "import".
	Setter string `json:"setter"`
	// Request identifies what was asked for, so that a resumed run knows its own work.
	Request      string  `json:"request,omitempty"`
	Model        string  `json:"model,omitempty"`
	Attempts     int     `json:"attempts,omitempty"`
	InputTokens  int64   `json:"input_tokens,omitempty"`
	OutputTokens int64   `json:"output_tokens,omitempty"`
	Cost         float64 `json:"cost,omitempty"`
	Passage      string  `json:"passage,omitempty"`
	PassageHash  string  `json:"passage_hash,omitempty"`
	Domain       string  `json:"domain,omitempty"`
	Origin       *Origin `json:"origin,omitempty"`
}

// Admission is the maker's report of the gates. It is a claim, not a proof.
type Admission struct {
	Gates []Gate `json:"gates"`
	// Tasks is the number of tasks played.
	Tasks int `json:"tasks,omitempty"`
	// EpisodeTokens estimates what an agent reads and writes in one episode.
	EpisodeTokens int `json:"episode_tokens,omitempty"`
	// Unsolved gives the ids of the listed tasks whose solution fails, and Free those that
	// pay an agent which does nothing.
	Unsolved []string `json:"unsolved,omitempty"`
	Free     []string `json:"free,omitempty"`
	// Dropped is set if the bundle was made without them.
	Dropped bool `json:"dropped,omitempty"`
	// Unpatched gives, for each task whose patch sets something that the guest's state then
	// lacks, its id and the first such place. That is most often a misspelt key.
	Unpatched []string `json:"unpatched,omitempty"`
}

// Flawed returns the ids in Unsolved and Free.
func (a Admission) Flawed() map[string]bool {
	flawed := map[string]bool{}
	for _, id := range slices.Concat(a.Unsolved, a.Free) {
		flawed[id] = true
	}
	return flawed
}

// A Gate is the result of one check.
type Gate struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Detail string `json:"detail,omitempty"`
}

// newer refuses a bundle that a later release made.
func (m *Manifest) newer() error {
	for _, v := range []struct {
		name       string
		has, known int
	}{{"bundle format", m.Format, Format}, {"guest ABI", m.ABI, sandbox.ABI}, {"fuel table", m.FuelTable, sandbox.FuelTable}} {
		if v.has > v.known {
			return fmt.Errorf("it needs version %d of the %s, and this program knows up to %d; use a newer Orrery", v.has, v.name, v.known)
		}
	}
	return nil
}
