// Package corpus reads the passages of text that setters take their stories from.
package corpus

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/orrery/orrery/internal/files"
)

// The limits, which docs/offline.md states.
const (
	maxCorpusBytes  = 64 << 20
	maxPassageBytes = 16 << 10
	maxLabelBytes   = 300
	maxPassages     = 200_000
)

// A Passage is a piece of text about one line of work. All of it is untrusted.
type Passage struct{ ID, Domain, Title, Text string }

// Hash identifies the passage's text, whatever it is filed under.
func (p Passage) Hash() string {
	sum := sha256.Sum256([]byte(p.Text))
	return hex.EncodeToString(sum[:])
}

//go:embed builtin.jsonl
var builtinText string

var builtin = sync.OnceValue(func() []Passage {
	var c collection
	if err := c.addLines(source{path: "builtin.jsonl", name: "builtin"}, builtinText); err != nil {
		panic(err) // the file is compiled in, and tested
	}
	return c.passages
})

// Builtin returns a small model-written corpus: three passages in each of 28 domains.
func Builtin() []Passage { return slices.Clone(builtin()) }

// formats maps a file's extension to its reader.
var formats = map[string]func(*collection, source, string) error{
	".jsonl":    (*collection).addLines,
	".ndjson":   (*collection).addLines,
	".txt":      (*collection).addParagraphs,
	".md":       (*collection).addSections,
	".markdown": (*collection).addSections,
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Load reads a .jsonl, .txt or .md file, or all such files under a folder in the
// order of their names. Errors name the file and the line.
func Load(path string) ([]Passage, error) {
	sources, err := list(path)
	if err != nil {
		return nil, err
	}
	var c collection
	for _, s := range sources {
		text, err := s.read()
		if err != nil {
			return nil, err
		}
		if err := formats[extension(s.path)](&c, s, text); err != nil {
			return nil, err
		}
	}
	if len(c.passages) == 0 {
		return nil, fmt.Errorf("%s: no passages in it; a corpus is .jsonl, .txt or .md text", path)
	}
	return c.passages, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// A source is one file of a corpus.
type source struct {
	path string
	// name is the path within the corpus, less its extension.
	name string
}

func (s source) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", s.path, line, fmt.Sprintf(format, args...))
}

// read returns the file's text with plain line ends.
func (s source) read() (string, error) {
	data, err := files.Read(s.path, maxCorpusBytes)
	if err != nil {
		return "", err
	}
	decoded, err := io.ReadAll(files.Text(bytes.NewReader(data)))
	if err != nil {
		return "", files.Named(s.path, err)
	}
	text, damage := lineEnds.Replace(string(decoded)), "\x00"
	// Scraped text often holds replacement characters of its own.
	if !utf8.Valid(data) {
		damage += "\uFFFD"
	}
	if at := strings.IndexAny(text, damage); at >= 0 {
		return "", s.errorf(1+strings.Count(text[:at], "\n"), "this is not UTF-8 text; save the file as UTF-8")
	}
	return text, nil
}

// domain is the file's top folder within the corpus, or else its own name.
func (s source) domain() string {
	top, _, _ := strings.Cut(s.name, "/")
	return top
}

// list finds a corpus's files, and refuses one past the limit before any is read.
func list(root string) ([]source, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, files.Named(root, err)
	}
	stem := func(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
	if !info.IsDir() {
		if formats[extension(root)] == nil {
			return nil, fmt.Errorf("%s: a corpus is a .jsonl, .txt or .md file, or a folder of them", root)
		}
		return []source{{root, stem(filepath.Base(root))}}, nil
	}
	var sources []source
	var total int64
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		hidden := name != "." && strings.HasPrefix(filepath.Base(name), ".")
		switch {
		case err != nil:
			return files.Named(path, err)
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case entry.IsDir() || hidden || formats[extension(name)] == nil:
			return nil
		}
		info, err := os.Stat(path)
		if err != nil {
			return files.Named(path, err)
		}
		if total += info.Size(); total > maxCorpusBytes {
			return fmt.Errorf("%s: larger than the limit of %d MiB", root, maxCorpusBytes>>20)
		}
		sources = append(sources, source{path, stem(name)})
		return nil
	})
	return sources, err
}

// A collection gathers passages and checks each.
type collection struct {
	passages []Passage
	ids      map[string]bool
	counts   map[string]int // of passages, by the name of their source
}

// add fills in what a passage lacks and keeps it. Spacing and accents are
// normalised, so that the same words have the same hash however they were saved.
func (c *collection) add(s source, line int, p Passage) error {
	for _, field := range []*string{&p.ID, &p.Domain, &p.Title, &p.Text} {
		*field = norm.NFC.String(strings.Join(strings.FieldsFunc(*field, isBlank), " "))
	}
	if c.ids == nil {
		c.ids, c.counts = map[string]bool{}, map[string]int{}
	}
	c.counts[s.name]++
	if p.ID == "" {
		p.ID = fmt.Sprintf("%s-%d", s.name, c.counts[s.name])
	}
	if p.Domain == "" {
		p.Domain = s.domain()
	}
	switch {
	case p.Text == "":
		return s.errorf(line, `the passage has no "text"`)
	case len(p.Text) > maxPassageBytes:
		return s.errorf(line, "the passage is longer than the limit of %d KiB; split it", maxPassageBytes>>10)
	case max(len(p.ID), len(p.Domain), len(p.Title)) > maxLabelBytes:
		return s.errorf(line, "an id, domain or title is longer than the limit of %d bytes", maxLabelBytes)
	case c.ids[p.ID]:
		return s.errorf(line, "an earlier passage has the id %q too", p.ID)
	case len(c.passages) == maxPassages:
		return s.errorf(line, "more passages than the limit of %d", maxPassages)
	}
	c.ids[p.ID] = true
	c.passages = append(c.passages, p)
	return nil
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
