package llm

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/orrery/orrery/internal/files"
)

const recordLimit = 1 << 30

// A note is a reply to a job that has not ended.
type note struct {
	payment
	Text   string `json:"text"`
	CutOff bool   `json:"cut_off,omitempty"`
}

func readNotes(path string) (notes []note, err error) {
	data, err := files.Read(path, recordLimit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &notes); err != nil {
		return nil, fmt.Errorf("%s: the replies kept here are not readable (%w); remove the file to ask for them again", path, err)
	}
	return notes, nil
}

func writeNotes(path string, notes []note) error {
	return files.Write(path, []byte(asJSON(notes)), true)
}
