package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/sandbox"
)

const (
	episodeLimit = 256 << 20
	// nesting leaves room for a step's values at their deepest.
	nesting = 128
)

// Open yields the episodes of a trace file one at a time, so memory does not grow
// with the file. An error names the file and the episode, and is the last value.
func Open(path string) iter.Seq2[*Trace, error] {
	return func(yield func(*Trace, error) bool) {
		f, err := os.Open(path)
		if err != nil {
			yield(nil, files.Named(path, err))
			return
		}
		defer f.Close()
		for t, err := range Read(f) {
			if err != nil {
				err = files.Named(path, err)
			}
			if !yield(t, err) {
				return
			}
		}
	}
}

// Read is [Open] for a stream. An episode may span lines, as it does after `jq .`.
func Read(r io.Reader) iter.Seq2[*Trace, error] {
	return func(yield func(*Trace, error) bool) {
		bounded := &io.LimitedReader{R: files.Text(r)}
		decoder := json.NewDecoder(bounded)
		for n := 1; ; n++ {
			bounded.N = episodeLimit
			var text json.RawMessage
			var t *Trace
			err := decoder.Decode(&text)
			switch {
			case err == nil:
				t, err = Decode(text)
			case bounded.N == 0:
				err = fmt.Errorf("it is larger than the limit of %d MiB", episodeLimit>>20)
			case errors.Is(err, io.EOF) && n > 1:
				return
			case errors.Is(err, io.EOF):
				yield(nil, errors.New("it holds no episodes"))
				return
			case errors.Is(err, io.ErrUnexpectedEOF):
				err = errors.New("the file is cut short")
			}
			if err != nil {
				yield(nil, fmt.Errorf("episode %d: %w", n, err))
				return
			}
			if !yield(t, nil) {
				return
			}
		}
	}
}

// Decode reads one episode.
func Decode(text []byte) (*Trace, error) {
	if jsontext.DeeperThan(text, nesting) {
		return nil, fmt.Errorf("not a trace: it nests more than %d levels deep", nesting)
	}
	if bytes.HasPrefix(text, []byte("[")) {
		return nil, errors.New("not a trace but a JSON array; put one episode on each line, as `jq -c '.[]'` does")
	}
	t := new(Trace)
	err := json.Unmarshal(text, t)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped && t.Format <= Format {
		// Some JSON tools write 12 as 12.0.
		t = new(Trace)
		err = json.Unmarshal(jsontext.Canonical(text), t)
	}
	switch {
	case t.Format > Format || t.ABI > sandbox.ABI || t.FuelTable > sandbox.FuelTable:
		return nil, fmt.Errorf("it has trace format %d, guest ABI %d and fuel table %d, and this program knows up to %d, %d and %d; use a newer Orrery",
			t.Format, t.ABI, t.FuelTable, Format, sandbox.ABI, sandbox.FuelTable)
	case err != nil:
		return nil, fmt.Errorf("not a trace: %w", err)
	case t.ABI < 0 || t.FuelTable < 0:
		return nil, fmt.Errorf("not a trace: there is no guest ABI %d with fuel table %d", t.ABI, t.FuelTable)
	case t.Format < 1 || t.Bundle == "" || t.Task == nil:
		return nil, errors.New(`not a trace: it needs "format", "bundle" and "task"`)
	case t.End == CutOff && (t.Reward != nil || t.Score != nil):
		return nil, errors.New("not a trace: an episode that was cut off has no reward")
	}
	for i, s := range t.Steps {
		if s.Arguments == nil {
			return nil, fmt.Errorf("not a trace: step %d has no arguments", i+1)
		}
	}
	return t, nil
}
