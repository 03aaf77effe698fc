package report_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/report"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/runtime/trace"
)

const markup = `</script></template><img src=x onerror="window.ran=1"><script>window.ran=1</script><b>bold</b>`

// loud is an oracle whose tool results, messages and name are all markup.
var loud = rollout.Player{Policy: "llm", Play: func(ctx context.Context, ep *episode.Episode, seed uint64) (*trace.Trace, error) {
	arguments, _ := json.Marshal(map[string]string{"text": markup})
	if _, err := ep.Call(ctx, "echo", arguments); err != nil {
		return nil, err
	}
	t, err := rollout.Scripted(mechanisms.Oracle).Play(ctx, ep, seed)
	if err != nil {
		return nil, err
	}
	t.Model = markup
	t.Messages, err = json.Marshal([]map[string]string{{"role": "assistant", "content": markup}})
	return t, err
}}

// A tab is the report, open in headless Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func open(t *testing.T, path string) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU,
		chromedp.ExecPath(testenv.Program(t, "chromium", "chromium-browser", "google-chrome")), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	if err := chromedp.Do(ctx, chromedp.Navigate("file://"+path), chromedp.WaitReady("#episode h3")); err != nil {
		t.Fatal(err)
	}
	return tab{t, ctx}
}

func (b tab) eval(expression string) string {
	b.t.Helper()
	return testenv.Must(chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")")))(b.t)
}

func (b tab) choose(id, value string) {
	b.eval(fmt.Sprintf(`(e => { e.value = %q; e.dispatchEvent(new Event("input")) })(document.getElementById(%q))`, value, id))
}

// shows waits until the first match of a selector holds a text.
func (b tab) shows(selector, want string) {
	b.t.Helper()
	got := ""
	for range 600 {
		if got = b.eval(fmt.Sprintf("document.querySelector(%q)?.textContent", selector)); strings.Contains(got, want) {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	b.t.Errorf("%s shows %.300q, want %q", selector, got, want)
}

func TestThePageInChromium(t *testing.T) {
	idle := 600
	if testenv.Long() {
		idle = 35_000
	}
	dir := t.TempDir()
	o := rollout.Options{Bundles: testbundle.Write(t, dir, "<i>name", testbundle.Unruly(t)), Out: filepath.Join(dir, "many.jsonl"), Tasks: 50, Repeat: idle / 50}
	o.Player = rollout.Scripted(mechanisms.Default)
	testenv.Must(rollout.Run(t.Context(), o))(t)
	many := o.Out
	o.Out, o.Player, o.Tasks, o.Repeat = filepath.Join(dir, "loud.jsonl"), loud, 2, 1
	testenv.Must(rollout.Run(t.Context(), o))(t)
	var page bytes.Buffer
	if err := report.Write(t.Context(), &page, []string{many, o.Out}, nil); err != nil {
		t.Fatal(err)
	}
	b := open(t, testenv.Write(t, filepath.Join(dir, "report.html"), page.Bytes()))

	b.shows("#totals tbody tr", fmt.Sprintf("default%d500.000 [0.000, 0.000]0.000100%%", idle))
	b.shows("#totals tbody tr + tr", "llm "+markup+"221.000 [1.000, 1.000]")
	b.shows("#range", fmt.Sprintf("1–25 of %d", idle+2))
	b.eval(`document.getElementById("next").click()`)
	b.shows("#range", "26–50")
	if got := b.eval(`[...document.images].filter(i => i.naturalWidth > 0).length`); got != "2" {
		t.Errorf("%s plots were drawn", got)
	}

	b.choose("order", "best")
	b.shows("#episode h3", "<i>name, played by llm "+markup)
	b.shows(".said pre", markup)
	b.shows(".step pre", markup)
	var first trace.Trace
	if err := json.NewDecoder(testenv.Must(os.Open(o.Out))(t)).Decode(&first); err != nil {
		t.Fatal(err)
	}
	b.shows(".plan", first.Steps[1].Move.String()+"  "+first.Steps[2].Move.String())
	b.shows(".step.moved .move", first.Steps[1].Move.String())
	if got := strings.ReplaceAll(b.eval(`document.querySelector(".step .n").textContent`), ",", ""); got != fmt.Sprint("fuel ", first.Steps[0].Fuel) {
		t.Errorf("the first step shows %s", got)
	}
	if got := b.eval(`[window.ran, document.images.length, document.scripts.length, document.querySelectorAll("b").length, performance.getEntriesByType("resource").length]`); got != ",2,1,0,0" {
		t.Errorf("markup took effect, or the page fetched something: %s", got)
	}

	b.choose("search", "no such name")
	b.shows("#range", "none")
}
