package trace

import (
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
)

const minimal = `{"format":1,"bundle":"ab","task":{},"steps":[{"tool":"a","arguments":{},"result":"hi","fuel":3}]}`

func readAll(text string) (episodes int, err error) {
	for _, err := range Read(strings.NewReader(text)) {
		if err != nil {
			return episodes, err
		}
		episodes++
	}
	return episodes, nil
}

func TestFilesAsToolsSaveThem(t *testing.T) {
	for _, text := range []string{
		minimal + "\n" + minimal,
		"\ufeff" + minimal + "\r\n\r\n" + minimal + "\r\n",
		strings.Repeat(strings.ReplaceAll(minimal, ",", ",\n  ")+"\n", 2),
	} {
		if n, err := readAll(text); n != 2 || err != nil {
			t.Errorf("%q: %d episodes, error %v", text, n, err)
		}
	}
}

func TestABadFileIsNamedWithItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"\n":                          "holds no episodes",
		minimal + "\n" + minimal[:40]: "episode 2: the file is cut short",
		`{"id":"562119"}`:             "episode 1: not a trace",
		"[" + minimal + "]":           "one episode on each line",
		"period,demand":               "episode 1: invalid character",
		`{"format":9,"steps":"new"}`:  "use a newer Orrery",
		strings.Replace(minimal, `"arguments":{},`, "", 1): "step 1 has no arguments",
	} {
		_, err := readAll(text)
		testenv.WantError(t, err, want)
	}
}
