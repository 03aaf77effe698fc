package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/chat"
	"github.com/orrery/orrery/internal/chat/chattest"
	"github.com/orrery/orrery/internal/testenv"
)

var (
	savedFile  = regexp.MustCompile("(?s)Save \\w+ as `([^`]+)`:\n\n```\\w+\n(.*?)```")
	transcript = regexp.MustCompile("(?s)```console\n(.*?)```")
)

func manualPage(t *testing.T, name string) string {
	return readFile(t, filepath.Join(testenv.Root(t), "docs", name))
}

// The two ways through the tutorial differ in one section, and share the steps after it.
func TestTheTutorial(t *testing.T) {
	before, rest, _ := strings.Cut(manualPage(t, "tutorial.md"), "\n### With a model\n")
	withModel, rest, _ := strings.Cut(rest, "\n### With no model\n")
	withNone, after, _ := strings.Cut(rest, "\n### ")

	t.Run("with a model", func(t *testing.T) {
		t.Parallel()
		model := recordedModel(t, manualPage(t, "played/tutorial/episodes.jsonl"))
		followTranscripts(t, before+strings.ReplaceAll(withModel, "--base-url URL", "--base-url "+model.URL)+after, 10)
	})
	t.Run("with no model", func(t *testing.T) {
		t.Parallel()
		mute := chattest.Script(t)
		// The later steps need envs. The other way has generated it, so here a copy saves the time.
		const envs = "```console\n$ cp -R docs/played/tutorial/envs envs\n```"
		followTranscripts(t, envs+strings.ReplaceAll(withNone, "http://127.0.0.1:8000/v1", mute.URL)+after, 7)
	})
}

func TestTheModelPlayedEpisodes(t *testing.T) {
	followTranscripts(t, manualPage(t, "played/README.md"), 4)
}

// recordedModel gives each request the reply that a model gave at that turn of the episode with the same first words.
func recordedModel(t *testing.T, traces string) *chattest.Server {
	opening := func(instruction string) string { return strings.SplitN(instruction, ",", 2)[0] }
	replies := map[string][]gjson.Result{}
	for line := range strings.Lines(traces) {
		replies[opening(gjson.Get(line, "messages.0.content").Str)] = gjson.Get(line, `messages.#(role=="assistant")#`).Array()
	}
	return chattest.Serve(t, func(r chattest.Request) chattest.Response {
		recorded, turn := replies[opening(r.Messages[0].Content)], int(gjson.GetBytes(r.Body, `messages.#(role=="assistant")#|#`).Int())
		if turn >= len(recorded) {
			t.Errorf("no reply was recorded for turn %d of %.80q", turn+1, r.Messages[0].Content)
			return chattest.Say("")
		}
		response := chattest.Say(recorded[turn].Get("content").Str)
		for _, f := range recorded[turn].Get("tool_calls.#.function").Array() {
			response.Calls = append(response.Calls, chat.Function{Name: f.Get("name").Str, Arguments: f.Get("arguments").Str})
		}
		return response
	})
}

// followTranscripts saves a page's files in a new folder, runs each line that begins with "$ " in a shell, and
// compares what it prints with the lines below it.
func followTranscripts(t *testing.T, page string, commands int) {
	dir, bin := t.TempDir(), t.TempDir()
	for link, target := range map[string]string{filepath.Join(dir, "docs"): filepath.Join(testenv.Root(t), "docs"), filepath.Join(bin, "orrery"): testenv.Must(os.Executable())(t)} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	for _, m := range savedFile.FindAllStringSubmatch(page, -1) {
		testenv.Write(t, filepath.Join(dir, m[1]), m[2])
	}
	ran := 0
	for _, block := range transcript.FindAllStringSubmatch(page, -1) {
		for _, exchange := range strings.Split("\n"+block[1], "\n$ ")[1:] {
			line, shown, _ := strings.Cut(exchange, "\n")
			cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
			cmd.Dir, cmd.Env = dir, append(process(t, "").Env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
			printed, err := cmd.CombinedOutput()
			if ran++; err != nil {
				t.Fatalf("%s: %v\n%s", line, err, printed)
			}
			if !shows(shown, string(printed)) {
				t.Errorf("%s\nThe page shows:\n%s\nIt printed:\n%s", line, shown, printed)
			}
		}
	}
	if ran != commands {
		t.Errorf("ran %d commands, want %d", ran, commands)
	}
}

// shows reports whether a page's lines are a command's output. An ellipsis stands for a part of its
// line or, on a line of its own, for any number of lines. Runs of spaces count as one.
func shows(shown, printed string) bool {
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	var pattern, text strings.Builder
	for line := range strings.Lines(shown) {
		if line = squeeze(line); line == "…" {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*") + `\n`)
		}
	}
	for line := range strings.Lines(printed) {
		text.WriteString(squeeze(line) + "\n")
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(text.String())
}

func TestAPageMayLeaveOutOnlyWhatItMarks(t *testing.T) {
	const printed = "a  1.5\nb\nc\n"
	for shown, want := range map[string]bool{
		"a 1.5\nb\nc": true, "a …\n…": true, "…\nc\n": true, "…\na 1.5\n…\nb\nc": true,
		"a 1.5\nb": false, "a 1.6\n…": false, "a…c": false, "a 1.5\nc": false, "": false,
	} {
		if shows(shown, printed) != want {
			t.Errorf("%q: got %t", shown, !want)
		}
	}
}
