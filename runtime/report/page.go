package report

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/orrery/orrery/runtime/trace"
)

//go:embed page
var sources embed.FS

type page struct {
	*overview
	Files               []string
	Episodes, Unbundled int
	Reward              trace.Reward
	// Blocks holds packed data by the id of its element.
	Blocks     map[string]string
	Chunks     []string
	Style      template.CSS
	Script     template.JS
	ScriptHash string
}

var functions = template.FuncMap{
	"count":  func(n int) string { return humanize.Comma(int64(n)) },
	"figure": func(f float64) string { return fmt.Sprintf("%.3f", f) },
	// percent also places a reward on a bar, which runs from 0 to 1.
	"percent": func(f float64) string { return fmt.Sprintf("%.0f%%", 100*min(max(f, 0), 1)) },
	"link":    link,
	"quote":   func(text string) string { return string(encode(text)) },
}

// link returns the address of the list of episodes under filters, which are names and values in turn.
func link(filters ...string) template.URL {
	address := "#view=episodes"
	for i := 0; i < len(filters); i += 2 {
		if filters[i+1] != "" {
			address += "&" + filters[i] + "=" + url.QueryEscape(filters[i+1])
		}
	}
	return template.URL(address)
}

// join returns the page's files of one kind, in order of name.
func join(extension string) (string, error) {
	names, err := fs.Glob(sources, "page/*"+extension)
	var all strings.Builder
	for _, name := range names {
		text, err := sources.ReadFile(name)
		if err != nil {
			return "", err
		}
		all.Write(text)
	}
	return all.String(), err
}

func (c *collection) writePage(ctx context.Context, w io.Writer, paths []string, reward trace.Reward) error {
	markup, err := template.New("page.html").Funcs(functions).ParseFS(sources, "page/*.html")
	if err != nil {
		return err
	}
	style, err := join(".css")
	if err != nil {
		return err
	}
	script, err := join(".js")
	if err != nil {
		return err
	}
	// The scripts share one scope, and only define things until this call.
	script = "\"use strict\";\n" + script + "start();\n"
	players, sum := playersOf(c.parts), sha256.Sum256([]byte(script))
	c.shelf.flush()
	p := page{
		Episodes: len(c.entries), Unbundled: c.unbundled, Reward: reward, Chunks: c.shelf.chunks,
		Style: template.CSS(style), Script: template.JS(script), ScriptHash: base64.StdEncoding.EncodeToString(sum[:]),
		Blocks: map[string]string{
			"index": c.shelf.pack(c.index(players)), "by-word": c.shelf.pack(c.words.encode()),
			"by-tool": c.shelf.pack(c.tools.encode()), "by-error": c.shelf.pack(c.errors.encode()),
		},
	}
	for _, path := range paths {
		p.Files = append(p.Files, filepath.Base(path))
	}
	if p.overview, err = c.overview(ctx, players); err != nil {
		return err
	}
	return markup.Execute(w, p)
}
