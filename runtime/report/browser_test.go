package report_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/orrery/orrery/internal/testenv"
)

// A tab is a report, open in headless Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU,
		chromedp.ExecPath(testenv.Program(t, "chromium", "chromium-browser", "google-chrome")), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	ctx, stop := context.WithTimeout(context.Background(), 10*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return ctx
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// open loads a page afresh, as someone does who is sent its link.
func (b tab) open(path, fragment string, width int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, 800), chromedp.Navigate("about:blank"), chromedp.Navigate("file://"+path+fragment))
	b.until(`document.querySelector("[name=a]").length > 0`)
}

func (b tab) eval(expression string) string {
	b.t.Helper()
	return testenv.Must(chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => String(await ("+expression+")))()", chromedp.EvalAwaitPromise)))(b.t)
}

// await waits until an expression's value is as wanted.
func (b tab) await(expression, want string, ok func(got string) bool) {
	b.t.Helper()
	got := ""
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if got = b.eval(expression); ok(got) {
			return
		}
	}
	b.t.Fatalf("at %s, %s is %.1500q, want %s. %s", b.eval("location.hash"), expression, got, want, b.eval(`document.getElementById("failure").textContent`))
}

func (b tab) until(condition string) {
	b.t.Helper()
	b.await(condition, "true", func(got string) bool { return got == "true" })
}

// visible is the expression for the matches of a selector that are on show.
func visible(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.checkVisibility())", selector)
}

// shows waits until the visible matches of a selector, joined by "|", hold each of some texts.
func (b tab) shows(selector string, wants ...string) {
	b.t.Helper()
	for _, want := range wants {
		b.await(visible(selector)+`.map(e => e.textContent).join("|")`, fmt.Sprintf("%q in it", want), func(got string) bool { return strings.Contains(got, want) })
	}
}

func (b tab) counts(selector string, want int) {
	b.t.Helper()
	b.await(visible(selector)+".length", fmt.Sprint(want), func(got string) bool { return got == fmt.Sprint(want) })
}

// click clicks the first visible match of a selector that holds a text.
func (b tab) click(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("(e => (e?.click(), Boolean(e)))(%s.find(e => e.textContent.includes(%q)))", visible(selector), text))
}

// choose sets a filter, or a side of the comparison.
func (b tab) choose(name, value string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`(e => (e.value = %[1]q, e.dispatchEvent(new Event("input", {bubbles: true})), e.value === %[1]q))(document.querySelector("[name=%s]"))`, value, name))
}

func (b tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

func (b tab) focused(selector string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.activeElement.matches(%q)", selector))
}

// inView waits until the top of a selector's first match is in the window, and below the header.
func (b tab) inView(selector string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`(r => r?.height > 0 && r.top >= document.querySelector("header").offsetHeight && r.top < innerHeight - 20)(document.querySelector(%q)?.getBoundingClientRect())`, selector))
}

// fits fails if anything on show reaches past the side of the window, or a short word is split over two lines.
func (b tab) fits() {
	b.t.Helper()
	const misfits = `(() => {
		const found = [], texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT), range = new Range();
		while (texts.nextNode()) {
			const text = texts.currentNode;
			if (!text.parentElement.checkVisibility() || text.parentElement.closest("pre, code, .code, select")) continue;
			for (const word of text.data.matchAll(/(?<!\S)[\w.,[\]]{2,20}(?!\S)/g)) {
				range.setStart(text, word.index);
				range.setEnd(text, word.index + word[0].length);
				if (range.getClientRects().length > 1 || range.getBoundingClientRect().right > innerWidth) found.push(word[0]);
			}
		}
		return document.documentElement.scrollWidth > innerWidth ? ["the page", ...found] : found;
	})()`
	if got := b.eval(misfits); got != "" {
		b.t.Errorf("at %s, these are cut off or split: %.300s", b.eval("location.hash"), got)
	}
}
