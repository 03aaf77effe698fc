package offline

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
	"github.com/orrery/orrery/mechanisms/routing"
	"github.com/orrery/orrery/mechanisms/search"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/setter/internal/variety"
)

var rich = variety.Style{"records": "linked", "rules": "filed", "notices": "posted", "outages": "passing"}

func (s setting) begin(t *testing.T) *episode.Episode {
	t.Helper()
	return start(t, load(t, s.contents(t, compiler.Builtin)), nil)
}

// play reads everything as the driver does, and then plays the thorough policy. It returns the different tools called.
func play(t *testing.T, ep *episode.Episode) (tools []string, reward float64) {
	t.Helper()
	testenv.Must(ep.ReadAll(t.Context()))(t)
	reward = follow(t, ep, mechanisms.Thorough, 0)
	for _, step := range ep.Steps() {
		if step.Error != "" {
			t.Errorf("%s %s: %s", step.Tool, step.Arguments, step.Error)
		}
		tools = append(tools, step.Tool)
	}
	return slices.Compact(slices.Sorted(slices.Values(tools))), reward
}

// With -v this gives the figures of docs/offline.md.
func TestARichJobNeedsMoreToolsForTheSameReward(t *testing.T) {
	families := []*mechanisms.Family{routing.Family, testenv.Must(catalogue.Lookup("orienteering"))(t)}
	if testenv.Long() {
		families = testenv.Must(catalogue.Wide())(t)
	}
	for _, f := range families {
		bare, full := setting{f, nil, nil, 1}.begin(t), setting{f, nil, rich, 1}.begin(t)
		few, plainReward := play(t, bare)
		many, richReward := play(t, full)
		t.Logf("%s: plain %d of %d tools, %d calls; rich %d of %d tools, %d calls", f.Name, len(few), len(bare.Tools()), bare.Calls(), len(many), len(full.Tools()), full.Calls())
		if len(many) < len(few)+5 || richReward != plainReward {
			t.Errorf("%s: %v earn %v, and %v earn %v", f.Name, few, plainReward, many, richReward)
		}
	}
}

func textOf(steps []trace.Step, keep func(tool string) bool) (text string) {
	for _, step := range steps {
		if keep(step.Tool) {
			text += step.Text()
		}
	}
	return text
}

func TestWhatIsMovedIsNowhereElse(t *testing.T) {
	party := regexp.MustCompile(`^(get|show|view)_(supplier|dealer|wholesaler)$`).MatchString
	ep := setting{testenv.Must(catalogue.Lookup("knapsack"))(t), nil, rich, 1}.begin(t)
	reads := testenv.Must(ep.ReadAll(t.Context()))(t)
	for text, holds := range map[string]func(string) bool{`"price":`: party, "80%": func(tool string) bool { return strings.HasSuffix(tool, "_section") }} {
		elsewhere := ep.Instruction() + textOf(reads, func(tool string) bool { return !holds(tool) })
		if !strings.Contains(textOf(reads, holds), text) || strings.Contains(elsewhere, text) {
			t.Errorf("%s is missing from its place, or is also in %s", text, elsewhere)
		}
	}
}

func TestAListPromisesNoColumnThatIsMoved(t *testing.T) {
	for name, column := range map[string]string{"knapsack": "price", "tardiness": "due hour", "auctions": "", "packing": ""} {
		var described string
		for _, tool := range (setting{testenv.Must(catalogue.Lookup(name))(t), nil, rich, 1}).begin(t).Tools() {
			if strings.Contains(tool.Description, "It names each one's") {
				described = tool.Description
			}
		}
		parts := regexp.MustCompile(`^(.*) It names .* shows the \w+'s ([\w ]*\w)`).FindStringSubmatch(described)
		if parts == nil || !strings.Contains(parts[2], column) || regexp.MustCompile(`(its|[,;]) `+parts[2]+`(,| \(| and)`).MatchString(parts[1]) {
			t.Errorf("%s: %s", name, described)
		}
	}
}

func TestWhatHoldsUpAnAgent(t *testing.T) {
	for _, commit := range []string{"direct", "draft"} {
		style := maps.Clone(rich)
		style["commit"] = commit
		ep := setting{routing.Family, nil, style, 1}.begin(t)
		expect := func(step trace.Step, arguments, want string, moves bool) {
			t.Helper()
			got := testenv.Must(ep.Call(t.Context(), step.Tool, []byte(arguments)))(t)
			if !strings.Contains(got.Text(), want) || (got.Move != nil) != moves {
				t.Fatalf("%s %s gave %s and the move %v, want %q", step.Tool, arguments, got.Text(), got.Move, want)
			}
		}
		reads := testenv.Must(ep.Fork().ReadAll(t.Context()))(t)
		legs := reads[slices.IndexFunc(reads, func(s trace.Step) bool { return strings.HasSuffix(s.Tool, "_legs") })]
		expect(legs, strings.Replace(string(legs.Arguments), "FILE-", "FILE-0", 1), "not the file reference", false)

		wantAll(t, ep.Instruction(), "must be made again")
		plan := ep.Task().Plan()
		if first := testenv.Must(ep.Drive(t.Context(), plan[0]))(t); !strings.Contains(first[len(first)-1].Text(), "on hold until you answer it") {
			t.Fatal("no notice that holds up work followed the first move")
		}
		steps := testenv.Must(ep.Fork().Drive(t.Context(), plan[1]))(t)
		answer := steps[slices.IndexFunc(steps, func(s trace.Step) bool { return strings.HasPrefix(s.Tool, "answer_") })]
		move := steps[len(steps)-1]
		if draft := steps[len(steps)-3]; commit == "draft" {
			expect(draft, string(draft.Arguments), "DRAFT-2", false)
		}
		expect(move, string(move.Arguments), "on hold", false)
		expect(answer, `{"reply":"yes"}`, "That is not what", false)
		expect(move, string(move.Arguments), "on hold", false)
		expect(answer, strings.ToLower(string(answer.Arguments)), "accepted", false)
		expect(answer, string(answer.Arguments), "is waiting for a reply", false)
		expect(move, string(move.Arguments), "make the same call again", false)
		expect(move, strings.ToLower(string(move.Arguments)), "cost", true)
	}
}

// A model sends several calls in a turn, and when they are turned away it sends them all again.
func TestCallsThatAreTurnedAwayTogetherPassTogether(t *testing.T) {
	style := maps.Clone(rich)
	style["commit"], style["notices"] = "direct", "none"
	ep := setting{routing.Family, nil, style, 1}.begin(t)
	testenv.Must(ep.Drive(t.Context(), mechanisms.NewMove("check", 0)))(t)
	var turn []trace.Step
	for stop := range int64(3) {
		turn = append(turn, testenv.Must(ep.Fork().Drive(t.Context(), mechanisms.NewMove("check", stop+1)))(t)[0])
	}
	for round, moves := range []bool{false, true} {
		for _, s := range turn {
			if got := testenv.Must(ep.Repeat(t.Context(), s))(t); (got.Move != nil) != moves {
				t.Fatalf("in round %d, %s gave %s", round+1, s.Arguments, got.Text())
			}
		}
	}
}

func TestADraftSaysWhenItReplacesOne(t *testing.T) {
	style := maps.Clone(rich)
	style["commit"] = "draft"
	ep := setting{routing.Family, nil, style, 1}.begin(t)
	draft := testenv.Must(ep.Fork().Drive(t.Context(), ep.Task().Plan()[0]))(t)[0]
	for _, replaces := range []bool{false, true} {
		if got := testenv.Must(ep.Repeat(t.Context(), draft))(t).Text(); strings.Contains(got, "replaces the last draft") != replaces {
			t.Errorf("got %s", got)
		}
	}
}

func TestNoNoticeFollowsTheEndOfTheJob(t *testing.T) {
	// A notice is due after the first move, and this one ends the job.
	ep := setting{search.Family, nil, rich, 1}.begin(t)
	steps := testenv.Must(ep.Drive(t.Context(), mechanisms.NewMove("stop")))(t)
	if got := steps[len(steps)-1].Text(); !ep.Done() || strings.Contains(got, "has come in") {
		t.Errorf("got %s", got)
	}
}
