package report_test

import (
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/eval"
	"github.com/orrery/orrery/runtime/report"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/runtime/trace"
)

const wide, narrow = 1280, 390

// A visit is a tab on the page of the runs.
type visit struct {
	tab
	runs runs
	path string
}

func TestThePageInChromium(t *testing.T) {
	browser, r := startBrowser(t), playRuns(t)
	path := r.page("all", report.Options{Bundles: r.bundles}, slices.Concat(r.shards, []string{r.blind, r.random}, r.models)...)
	for _, job := range []struct {
		name string
		try  func(visit)
	}{
		{"say why an episode scored low", visit.sayWhy},
		{"send someone an episode", visit.send},
		{"find episodes by tool or error", visit.find},
		{"compare two players", visit.compare},
		{"use the keyboard", visit.useKeys},
		{"use a narrow window", visit.useNarrowWindow},
		{"text stays text", visit.keepText},
		{"stored traces", visit.readStored},
		{"many episodes", visit.readMany},
	} {
		t.Run(job.name, func(t *testing.T) {
			v := visit{tab{t, browser}, r, path}
			v.runs.t = t
			job.try(v)
			v.counts("#failure", 0)
		})
	}
}

func episodeLink(e *trace.Trace) string { return "#view=episodes&episode=" + url.QueryEscape(e.ID) }

// goTo opens the worst episode of a model.
func (v visit) goTo(model string) {
	v.t.Helper()
	v.eval(fmt.Sprintf("location.hash = %q", "#view=episodes&player="+url.QueryEscape("llm "+model)))
	v.counts("#episode", 0)
	v.click("#rows a", "llm "+model)
	v.shows("#episode .player", model)
}

func (v visit) sayWhy() {
	played := episodesOf(v.t, v.runs.blind)[0]
	best := episodesOf(v.t, v.runs.play("oracle", filepath.Join(v.runs.bundles, "inventory.orrery"), rollout.Scripted(mechanisms.Oracle), rollout.Options{Tasks: 1}))[0]
	order := best.Steps[slices.IndexFunc(best.Steps, func(s trace.Step) bool { return s.Move != nil && s.Move.Name == "order" })]
	v.open(v.path, episodeLink(played), wide)
	v.shows(".utility", fmt.Sprintf("was %v: its total cost, so lower is better. The best play gets %v,", *played.Utility, *played.Optimum))
	v.shows(".why", fmt.Sprintf("add up to %.3f", 1-*played.Score))
	v.shows(".losses td:nth-child(3)", order.Tool)
	v.shows(".instruction pre", "stock")
	v.click(".tools summary", "")
	v.shows(".tool summary", order.Tool)
	v.click(".best summary", "")
	v.shows(".best code", order.Tool+" "+string(order.Arguments))
	v.click(".losses a", "Step")
	v.shows(".step.chosen .loss", "lost 0.")
	v.until(`document.querySelector(".fuel").title.includes("no effect on the reward")`)

	v.goTo(markup)
	v.shows(".why", "all the turns", "2 of 6 calls were refused: steps 2, 3", "failed in step 4", "Stopping before the end")
	v.shows(".remark", "ReasoningFirst I wonder", "|ModelLet me look.")
	const clipped = `(e => e.scrollHeight > e.clientHeight)(document.querySelector('[data-step="5"] .result pre'))`
	v.until(clipped)
	v.click(`[data-step="5"] .result button`, "Show all 61 lines")
	v.until("!" + clipped)
	v.click(".timeline-head button", "Calls only")
	v.counts(".step .result", 3)
	v.click(".timeline-head button", "Show results")

	v.goTo("clerk")
	v.shows(".speech", "AgentHow can I help?|User, scriptedPay Ann 4.")
	v.counts(".remark", 0)
	v.shows(".mismatches tr", "/balances/ann103104")
	v.shows(".changes tr", "/balances/ann103")
	v.click(".best summary", "")
	v.shows(".best li", "Says: Hello?", `"amount":4`)

	v.goTo("filtered")
	v.shows(".why", "Why there is no reward", "content filter")
	v.goTo("dreamer on imagined results")
	v.shows(".step .text", "dreamt words|real words")
	v.goTo("student with rehearsal with memory")
	v.click(".attempt summary", "Rehearsal 1")
	v.shows("#episode", "in rehearsal", "It went badly.", "Take more.", "I give up.", "Never give up.")

	v.open(v.runs.page("bare", report.Options{}, v.runs.blind), episodeLink(played), wide)
	v.shows(".instruction", "--bundles PATH")
	v.click(".best summary", "")
	v.shows(".best", order.Move.String(), "--bundles PATH")
	v.shows(".why", fmt.Sprintf("add up to %.3f", 1-*played.Score))
}

func (v visit) send() {
	v.open(v.path, "", wide)
	v.click(".totals a", "random")
	v.choose("order", "best")
	v.click("#pages a", "Next")
	v.shows("#range", "51–80 of 80")
	v.click("#rows li:nth-child(3) a", "")
	v.click(`[data-step="9"] .number`, "")
	v.shows(".step.chosen .number", "9")
	const state = `[document.querySelector("#episode h2").textContent, document.querySelector(".step.chosen")?.textContent, document.getElementById("rows").textContent, ...new FormData(document.getElementById("filters"))]`
	link, seen := v.eval("location.hash"), v.eval(state)

	v.eval("history.back()")
	v.counts(".step.chosen", 0)
	v.eval("history.back()")
	v.counts("#episode", 0)
	v.shows("#range", "51–80")
	v.eval("history.go(-2)")
	v.until(`document.querySelector("[name=order]").value === ""`)
	v.eval("history.back()")
	v.counts("#overview", 1)

	v.open(v.path, link, wide)
	v.inView(".step.chosen")
	if got := v.eval(state); got != seen {
		v.t.Errorf("%s showed\n%.600s\nto its sender, and now shows\n%.600s", link, seen, got)
	}
	v.eval(`location.hash = "#view=episodes&episode=nothing&step=%22]&page=x&order=constructor"`)
	v.shows("#episode", "No such episode")
}

func (v visit) find() {
	v.open(v.path, "", wide)
	v.shows(".totals .refused", "2 of 6", "1 of 7")
	v.shows(".totals .chip", "turn_limit 1", "no_call 1", "cut_off (content_filter) 1")
	v.click("#errors a", "not enough money")
	v.shows("#rows", "bank: ask", "1 refused")
	v.counts("#rows a", 1)
	for _, c := range []struct {
		query string
		found int
	}{
		{"tool:pay", 2}, {"tool:pay -error:money", 1}, {"error:", 2}, {"error:secret", 1}, {"stop:turn_limit", 2}, {"stop:content", 1},
		{"ÜNÏCODE", 1}, {`"the last line"`, 1}, {`"line the last"`, 0}, {`tool:echo -"the last line"`, 1}, {`"amount":400`, 1}, {"dreamt", 1}, {"badly", 1},
		{"refused>0", 2}, {"bank reward<1", 1}, {"no-such-word", 0},
	} {
		v.choose("q", c.query)
		v.until("list.done === 1")
		v.counts("#rows a", c.found)
	}
	v.choose("q", `"the last line"`)
	v.click("#rows a", "")
	v.shows(`[data-step="5"] .result mark`, "the last line")

	// The concordance and the reading of episodes must agree with a plain search of the traces.
	all := episodesOf(v.t, v.runs.random)
	v.choose("player", "random")
	for _, s := range all[3].Steps[:4] {
		text, want := strings.ToLower(s.Text()[len(s.Text())/3:]), 0
		for _, e := range all {
			if slices.ContainsFunc(e.Steps, func(s trace.Step) bool { return strings.Contains(strings.ToLower(s.Text()), text) }) {
				want++
			}
		}
		v.choose("q", fmt.Sprintf("%q", text))
		v.until(fmt.Sprintf("list.done === 1 && list.matches.length === %d", want))
	}

	v.choose("q", "")
	slices.SortStableFunc(all, func(a, b *trace.Trace) int { return int(math.Copysign(1, *a.Score-*b.Score)) })
	if *all[1].Reward != 0 {
		v.t.Fatal("the worst rewards must tie")
	}
	v.shows("#rows .reward", fmt.Sprintf("0.000 score %.2f|0.000 score %.2f|", *all[0].Score, *all[1].Score))
}

func (v visit) compare() {
	v.open(v.path, "", wide)
	v.shows(".totals th", "online 2 files|blind|random")
	v.shows("#overview .warning", "not scored on the same tasks")
	v.shows("#overview h2", "By family or task set")
	v.shows("#passes tr", "llm clerk12\n0.5001.000\n0.5000.000")

	whole := testenv.Write(v.t, filepath.Join(v.t.TempDir(), "whole.jsonl"), readFile(v.t, v.runs.shards[0])+readFile(v.t, v.runs.shards[1]))
	want := testenv.Must(eval.Compare(whole, v.runs.blind))(v.t)[0]
	v.click("header a", "Compare")
	v.shows("#comparison .warning", "only A has a reward on 4 tasks, and only B on 0")
	v.shows(".verdict", fmt.Sprintf("online is ahead by %.3f on the 8 tasks", want.Difference.Mean))
	v.shows(".paired td.n", fmt.Sprintf("8|%.3f|%.3f|%d|%d", want.A, want.B, want.Better, want.Worse))
	// The page resamples with a stream of its own.
	var low, high float64
	testenv.Must(fmt.Sscanf(v.eval(`document.querySelector(".paired .figure .quiet").textContent`), " [%f, %f]", &low, &high))(v.t)
	if width := *want.Difference.High - *want.Difference.Low; max(math.Abs(low-*want.Difference.Low), math.Abs(high-*want.Difference.High)) > width/10 {
		v.t.Errorf("the page has [%v, %v], and eval %v", low, high, want.Difference)
	}

	v.click(".tasks a", "inventory #")
	v.shows(".names .half", "A online|B blind")
	v.counts(".summary .why", 2)
	v.click("#episode p a", "of A")
	v.shows(".step.chosen .move", "(")
	v.until(`[...document.querySelectorAll(".aligned")].some(row => (([a, b]) => b && a.offsetTop === b.offsetTop && a.offsetLeft < b.offsetLeft)(row.querySelectorAll(".step.moved")))`)
	// Lining up loses no step, and keeps their order.
	v.until(`[0, 1].every(side => {
		const numbers = [...document.querySelectorAll(".aligned .half:nth-child(" + (side + 1) + ") .number")].map(e => Number(e.textContent));
		return numbers.length === data.byId.get(route()[side ? "beside" : "episode"]).steps && numbers.every((n, i) => n === i + 1);
	})`)
	v.click(".back", "")
	v.click(".beside-best", "")
	v.shows(".names .half", "A online|B Best play")

	v.click("header a", "Compare")
	v.choose("b", "llm clerk")
	v.shows("#comparison .warning", "None is common to both")
}

func (v visit) useKeys() {
	v.open(v.path, "", wide)
	v.press("/")
	v.focused("[name=q]")
	v.press(kb.Backspace + "blind") // chromedp types the slash even though the page has taken its key
	v.shows("#range", "1–8 of 8")
	v.press(kb.ArrowDown + kb.Tab + kb.Tab)
	v.focused("#rows li:nth-child(3) a")
	v.press(kb.ArrowUp + kb.Enter)
	v.focused("#episode h2")
	v.counts("#rows li:nth-child(2) [aria-current]", 1)
	second := v.eval(`document.querySelector("#episode h2").textContent`)
	v.press("j")
	v.counts("#rows li:nth-child(3) [aria-current]", 1)
	v.until(fmt.Sprintf(`document.querySelector("#episode h2").textContent !== %q`, second))
	v.press("n")
	v.focused(".step:has(.loss)")
	v.inView(".step.chosen")
	v.press(kb.Escape)
	v.focused("#rows li:nth-child(3) a")
	// Typing was one step of Back, and so was moving on to the next episode and within it.
	v.eval("history.go(-3)")
	v.until(`location.hash === "#view=episodes" && document.querySelector("[name=q]").value === ""`)
}

func (v visit) useNarrowWindow() {
	v.open(v.path, "", narrow)
	v.shows(".totals .mean", "0.")
	v.fits()
	v.click("header a", "Episodes")
	v.counts("#rows .reward", 50)
	v.fits()
	v.eval(`document.querySelector("#rows li:last-child").scrollIntoView()`)
	v.click("#rows li:last-child a", "")
	v.inView("#episode h2")
	v.counts("#list", 0)
	v.fits()
	v.click(".beside-best", "")
	v.shows(".names", "Best play")
	v.fits()
	v.eval("history.go(-2)")
	v.inView("#rows li:last-child")
	v.goTo("clerk")
	v.fits()
	for _, view := range []string{"Compare", "Help"} {
		v.click("header a", view)
		v.counts("#"+strings.ToLower(view), 1)
		v.fits()
	}
}

func (v visit) keepText() {
	v.open(v.path, "", wide)
	v.shows(".totals th", "llm "+markup)
	v.click("#errors a", "<img")
	v.click("#rows a", "<i>name")
	v.shows("#episode h2", "<i>name #")
	for _, place := range []string{".player", ".remark.reasoning pre", ".remark:not(.reasoning) pre", ".step .result", ".call strong"} {
		v.shows(place, markup[:40])
	}
	v.click(".beside-best", "")
	v.shows(".names", markup)
	v.click("header a", "Compare")
	v.choose("a", "llm "+markup)
	v.choose("b", "llm dreamer on imagined results")
	v.shows(".tasks", "<i>name")
	if got := v.eval(`[window.ran, document.scripts.length, document.querySelectorAll("b, i, img").length, performance.getEntriesByType("resource").length]`); got != ",1,0,0" {
		v.t.Errorf("markup took effect, or the page fetched something: %s", got)
	}
}

func (v visit) readStored() {
	var folders []string
	var all []*trace.Trace
	for _, file := range slices.Concat(testenv.Must(filepath.Glob(stored+"/*/traces.jsonl"))(v.t), testenv.Must(filepath.Glob(stored+"/python/*/traces.jsonl"))(v.t)) {
		folders, all = append(folders, filepath.Dir(file)), append(all, episodesOf(v.t, file)...)
	}
	// A Python guest needs its language pack, and is slow to load, so its trace is read without its bundle.
	for i, folder := range folders {
		if strings.Contains(folder, "python") {
			folders[i] = filepath.Join(folder, "traces.jsonl")
		}
	}
	v.open(v.runs.page("stored", report.Options{}, folders...), "#view=episodes", wide)
	v.counts("#rows a", len(all))
	says := map[string][]string{
		"checked-script": {"Part of the checker's verdict"}, "library-wrong": {"/books/b2/lent_to", "You work at a library desk"}, "library-cut": {"cut_off (expired)"},
		"inventory-0001-written": {"submit_plan", "Solve this problem"}, "stockroom-hidden": {"Final state", "no family and no task set"},
		"4d85a4beaee7483f8468": {"What the best play does next"},
	}
	for _, e := range all {
		v.eval(fmt.Sprintf(`go(%q)`, episodeLink(e)))
		v.counts(".step", len(e.Steps))
		v.shows("#episode", says[e.ID]...)
		delete(says, e.ID)
		v.eval(`document.querySelectorAll("#episode details").forEach(e => e.open = true)`)
		v.shows(".origin", e.ID)
		v.counts("#episode .warning", 0)
		v.until(`!/undefined|NaN|\[object/.test(document.getElementById("episode").textContent)`)
	}
	if len(says) > 0 {
		v.t.Errorf("no stored trace for %v", says)
	}
}

// readMany has episodes in many chunks, and one that is longer than a batch of steps.
func (v visit) readMany() {
	count := 1000
	if testenv.Long() {
		count = 35_000
	}
	var text strings.Builder
	for i := range count {
		step := fmt.Sprintf(`{"tool":"look","arguments":{},"result":"shelf %d holds box%dx %s"}`, i%7, i, strings.Repeat("padding ", 100))
		if i == count-1 {
			step = strings.Repeat(step+",", 449) + step
		}
		fmt.Fprintf(&text, `{"format":1,"id":"e%d","bundle":"b","task":%d,"score":0,"reward":0,"end":"quit","steps":[%s]}`+"\n", i, i, step)
	}
	path := v.runs.page("many", report.Options{}, testenv.Write(v.t, filepath.Join(v.t.TempDir(), "many.jsonl"), text.String()))
	v.open(path, fmt.Sprintf("#view=episodes&episode=e%d&step=333", count-1), wide)
	v.inView(`.chosen[data-step="333"]`)
	v.click(".batches > button", "450 steps")
	v.counts(".step", 450)
	v.choose("q", `"shelf 3 holds"`)
	v.until(fmt.Sprintf("list.done === 1 && list.matches.length === %d", (count+3)/7))
	v.choose("q", "box777x")
	v.counts("#rows a", 1)
	v.click("#rows a", "")
	v.shows(".result", "box777x")
}

func readFile(t *testing.T, path string) string { return string(testenv.Must(os.ReadFile(path))(t)) }
