package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"hash/crc64"
	"io"
	"strconv"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
)

// episodeKey begins the journal's key for an episode. Its value is entries, one after another.
const episodeKey = "episode/"

// An entry is one event in an episode's life, and has one field set. First comes Start or
// Snapshot, then Header, then steps, then End. A fork has its parent's entries, any Practice,
// and a Header of its own. An episode that has been freed has only Header and End.
type entry struct {
	Start    *start  `json:"start,omitempty"`
	Snapshot []byte  `json:"snapshot,omitempty"`
	Practice *uint64 `json:"practice,omitempty"`
	Header   *header `json:"header,omitempty"`
	Step     *step   `json:"step,omitempty"`
	// Refused notes that a call found no room.
	Refused bool    `json:"refused,omitempty"`
	End     *ending `json:"end,omitempty"`
	// Recorded notes that the trace is in its file. No client learns an outcome before then.
	Recorded bool `json:"recorded,omitempty"`
}

type start struct {
	Seed  *uint64         `json:"seed,omitempty"`
	View  mechanisms.View `json:"view,omitempty"`
	State []byte          `json:"state,omitempty"`
	Task  string          `json:"task,omitempty"`
	Split string          `json:"split,omitempty"`
}

// A header is what is known of an episode without its play. It is fixed once the store holds the episode.
type header struct {
	labels
	View mechanisms.View `json:"view"`
	Task string          `json:"task,omitempty"`
	// Env is its family, or else its bundle's name.
	Env string `json:"env"`
	// FirstCalls is the number of calls that a fork or a restored episode began with.
	FirstCalls int `json:"first_calls,omitempty"`
	// Request is the ID of the request that began it, which need not be UTF-8, and Asked what that asked for.
	Request []byte    `json:"request,omitempty"`
	Asked   uint64    `json:"asked,omitempty"`
	Picked  *groupRef `json:"picked,omitempty"`
}

// A step is a call as the host settled it, with what cannot be made again: the words of a user.
type step struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Spelling  string          `json:"spelling,omitempty"`
	Oversize  bool            `json:"oversize,omitempty"`
	User      *trace.UserTurn `json:"user,omitempty"`
	Answer    json.RawMessage `json:"answer,omitempty"`
	// Gave stands for what came of the call, so that a replay which parts from the play is known.
	Gave    uint64 `json:"gave"`
	Ends    bool   `json:"ends,omitempty"`
	Request []byte `json:"request,omitempty"`
	Asked   uint64 `json:"asked,omitempty"`
	// Refused counts the calls so far that found no room, which a full disk keeps from being noted at the time.
	Refused int `json:"refused,omitempty"`
}

func stepOf(s *trace.Step, ends bool, r attempt, refused int) *step {
	kept := &step{s.Tool, s.Arguments, s.Spelling, s.Oversize, s.User, nil, gave(s), ends, []byte(r.id), r.asked, refused}
	if s.User != nil {
		kept.Answer = s.Result
	}
	return kept
}

func (s *step) recorded() trace.Step {
	return trace.Step{Tool: s.Tool, Arguments: s.Arguments, Spelling: s.Spelling, Oversize: s.Oversize, User: s.User, Result: s.Answer}
}

func gave(s *trace.Step) uint64 { return Fingerprint(strconv.FormatInt(s.Fuel, 10)+s.Error, s.Result) }

var ecma = crc64.MakeTable(crc64.ECMA)

// Fingerprint tells a retry from another request. It is the same in every process.
func Fingerprint(name string, content []byte) uint64 {
	return crc64.Update(crc64.Checksum([]byte(name), ecma)+1, ecma, content)
}

// An ending has an Outcome, a Failure or both. A later one stands for an earlier.
type ending struct {
	Outcome *Outcome `json:"outcome,omitempty"`
	Failure *Failure `json:"failure,omitempty"`
	// At orders the ended episodes, and Bytes is what the history counts for the past.
	At    int64 `json:"at"`
	Bytes int   `json:"bytes,omitempty"`
	// TraceAfter is set if the trace is yet to be written, at or after that byte of its file.
	TraceAfter *int64 `json:"trace_after,omitempty"`
}

func appendEntries(b []byte, entries ...entry) ([]byte, error) {
	for _, next := range entries {
		line, err := jsontext.Line(next)
		if err != nil {
			return nil, err
		}
		b = append(b, line...)
	}
	return b, nil
}

func readEntries(value []byte) (entries []entry, _ error) {
	for decoder := json.NewDecoder(bytes.NewReader(value)); ; {
		var next entry
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return nil, err
		}
		entries = append(entries, next)
	}
}
