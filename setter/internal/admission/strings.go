package admission

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

// mostRereads bounds the times that one play reads everything again to look for a
// string. After that many successes it stops looking, so a long play stays linear.
const mostRereads = 4

// A page is something that the agent has been shown. Pages run from the newest back.
type page struct {
	// json is turned into text, in lower case, when it is first searched.
	json   []byte
	text   string
	before *page
}

func (s *session) see(steps ...trace.Step) {
	for _, step := range steps {
		s.seen = &page{step.Result, strings.ToLower(step.Error), s.seen}
	}
}

// holds reports whether a word in lower case stands on the page, not as part of a longer one.
func (p *page) holds(word string) bool {
	if p.json != nil {
		text := p.json
		if bytes.IndexByte(text, '\\') >= 0 {
			// Escapes would hide a word, or join it to the one before.
			text = nil
			walk(gjson.ParseBytes(p.json), func(key string, v gjson.Result) {
				text = append(append(append(append(text, key...), '\n'), v.String()...), '\n')
			})
		}
		p.json, p.text = nil, string(bytes.ToLower(text))
	}
	for from := 0; ; {
		at := strings.Index(p.text[from:], word)
		if at < 0 {
			return false
		}
		at += from
		left, _ := utf8.DecodeLastRuneInString(p.text[:at])
		right, _ := utf8.DecodeRuneInString(p.text[at+len(word):])
		if !joins(left) && !joins(right) {
			return true
		}
		from = at + 1
	}
}

// joins is true only within ASCII, since many scripts put no space between words.
func joins(r rune) bool { return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) }

func (s *session) wasShown(text string) bool {
	word := strings.ToLower(strings.TrimSpace(text))
	if word == "" || s.known[word] {
		return true
	}
	opened := false
	for p := s.seen; p != nil; p = p.before {
		opened = opened || s.read != nil && p == s.read.seen
		if p.holds(word) {
			s.known[word] = opened
			return true
		}
	}
	return false
}

var numeral = regexp.MustCompile(`^\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*$`)

// checkStrings checks that an agent could have passed the strings that the driver did.
func (s *session) checkStrings(before *episode.Episode, steps []trace.Step) error {
	for i, step := range steps {
		s.x.learn(step.Arguments)
		var err error
		walk(gjson.ParseBytes(step.Arguments), func(name string, v gjson.Result) {
			switch {
			case err != nil || v.Type != gjson.String:
			case numeral.MatchString(v.Str):
				err = fail(Usable, "%s takes the string %s for %s, which model servers turn into a number. Make the argument a number, or give ids a prefix, as in \"A-12\".", step.Tool, v.Raw, name)
			case !s.wasShown(v.Str):
				err = s.explainString(before, steps, i, name, v.Str)
			}
		})
		if err != nil {
			return err
		}
		s.see(step)
	}
	return nil
}

// explainString fails a string that has not been shown, unless it is free text or
// the agent could have looked it up just then.
func (s *session) explainString(before *episode.Episode, steps []trace.Step, i int, name, text string) error {
	quoted := jsontext.AppendString(nil, text)
	if made := movesOf(steps); made != "" {
		again, err := s.redo(before, steps, i, bytes.ReplaceAll(steps[i].Arguments, quoted, []byte(`"as discussed today"`)))
		if err != nil || movesOf(again) == made && again[i].Error == steps[i].Error {
			return err
		}
		if s.rereads++; s.rereads > mostRereads {
			return nil
		}
		fresh, err := before.Fork().ReadAll(s.x.ctx)
		if err != nil {
			return err
		}
		s.x.tally.calls += len(fresh)
		if s.see(fresh...); s.wasShown(text) {
			return nil
		}
	}
	return fail(Playable, "the Driver passes %s as %s of %s, but the agent has not been shown that string, so it could not. "+
		"Show it in the instruction, or in the result of a tool that the Driver calls before this one or for read_all.", clip(string(quoted), 80), name, steps[i].Tool)
}
