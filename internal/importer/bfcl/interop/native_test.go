package interop_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/parallel"
	"github.com/orrery/orrery/internal/taskset"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

// A play is a line from testdata/reference.py.
type play struct {
	Set, ID, Kind string
	Turns         [][]taskset.Step
	// Heard and Offered have an item for each turn, and Results one for each call.
	Heard, Results []string
	Offered        [][]string
	// Failure is the kind of error that BFCL's evaluation found, if any.
	Failure string
}

func plays(t *testing.T) (all []*play) {
	for line := range bytes.Lines(testenv.Must(os.ReadFile(place(t, "plays.jsonl")))(t)) {
		p := new(play)
		if err := json.Unmarshal(line, p); err != nil {
			t.Fatal(err)
		}
		all = append(all, p)
	}
	return all
}

// TestAgreesWithNativeBFCL leaves its traces for the replays: the solutions, and a sample of one set's plays.
func TestAgreesWithNativeBFCL(t *testing.T) {
	const sampleEvery = 21
	library := testenv.Must(episode.OpenLibrary(place(t, "envs"), 4))(t)
	type played struct {
		*play
		line    []byte
		differs error
	}
	var solutions, sample []byte
	var count, calls, ofSampled int
	verdicts, solved := map[string]int{}, map[string]bool{}
	err := parallel.Ordered(t.Context(), 0, slices.Values(plays(t)), func(ctx context.Context, each *play) (p played, err error) {
		p.play = each
		env, err := library.Load(ctx, p.Set, episode.Options{})
		if err != nil {
			return p, err
		}
		var record *trace.Trace
		if record, p.differs = p.follow(ctx, env); p.differs == nil {
			record.ID = fmt.Sprintf("%s %s %.8s", p.ID, p.Kind, record.Digest)
			p.line, err = jsontext.Line(record)
		}
		return p, err
	}, func(p played) error {
		if p.differs != nil {
			t.Errorf("%s, %s: %v", p.ID, p.Kind, p.differs)
		}
		if p.Kind != "solution" {
			verdicts[cmp.Or(p.Failure, "right")]++
		} else if p.Failure == "" {
			solved[p.ID], solutions = true, append(solutions, p.line...)
		}
		if p.Set == sampled {
			if ofSampled++; ofSampled%sampleEvery == 0 {
				sample = append(sample, p.line...)
			}
		}
		count, calls = count+1, calls+len(p.Results)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	testenv.Write(t, place(t, "solutions.jsonl"), solutions)
	testenv.Write(t, place(t, "sample.jsonl"), sample)

	t.Logf("%d solutions of %d plays, with %d calls; the verdicts on the rest: %v", len(solved), count, calls, verdicts)
	if len(solved) != 800 || count != 1800 || len(verdicts) != 5 || slices.Min(slices.Collect(maps.Values(verdicts))) < 50 {
		t.Error("want 800 solutions, and 1000 other plays with each of five verdicts at least 50 times")
	}
}

func TestAChangedBundleDisagrees(t *testing.T) {
	const set = "multi_turn_base"
	all := plays(t)
	for name, c := range map[string]struct {
		change func(*bundle.Bundle)
		// The plays that are tried have this tool.
		tool, want string
	}{
		"another date": {func(b *bundle.Bundle) { b.Manifest.Language.Date = time.Unix(0, 0) }, "verify_traveler_information", " gives "},
		"no checker":   {func(b *bundle.Bundle) { b.CheckerFiles = nil }, "get_stock_info", "it earns 1"},
	} {
		t.Run(name, func(t *testing.T) {
			b := testenv.Must(bundle.Open(place(t, "envs", set+bundle.Extension)))(t)
			c.change(b)
			env := testenv.Must(episode.Load(t.Context(), b, episode.Options{}))(t)
			for _, p := range all {
				if p.Set != set || !slices.Contains(p.Offered[0], c.tool) {
					continue
				}
				if _, err := p.follow(t.Context(), env); err != nil && strings.Contains(err.Error(), c.want) {
					t.Logf("%s, %s: %v", p.ID, p.Kind, err)
					return
				}
			}
			t.Error("the comparison finds no such difference")
		})
	}
}

// follow makes the play, and returns its trace unless something differs from what BFCL did.
func (p *play) follow(ctx context.Context, env *episode.Environment) (*trace.Trace, error) {
	ep, err := env.Start(ctx, episode.Setup{TaskID: p.ID})
	if err != nil {
		return nil, err
	}
	oracle, heard, results := ep.Fork(), ep.Instruction(), p.Results
	for turn, calls := range p.Turns {
		if want := strings.TrimSpace(p.Heard[turn]); strings.TrimSpace(heard) != want {
			return nil, fmt.Errorf("turn %d begins %q, not %q", turn, heard, want)
		}
		if got, want := offered(ep), slices.Sorted(slices.Values(p.Offered[turn])); !slices.Equal(got, want) {
			return nil, fmt.Errorf("turn %d offers %v, not %v", turn, got, want)
		}
		for _, call := range calls {
			step, err := ep.Call(ctx, call.Tool, call.Arguments)
			if err != nil {
				return nil, err
			}
			if !p.sameResult(step, results[0]) {
				return nil, fmt.Errorf("%s(%s) gives %.500q, not %.500q", call.Tool, call.Arguments, step.Text()+step.Fault, results[0])
			}
			results = results[1:]
		}
		if turn+1 < len(p.Turns) || p.Kind != "stopped" {
			step, err := ep.Say(ctx, "", nil)
			if err != nil {
				return nil, err
			}
			heard = step.Text()
		}
	}
	record, err := ep.Trace(ctx)
	if err != nil {
		return nil, err
	}
	if record.Fault != "" || (*record.Reward == 1) != (p.Failure == "") || !strings.HasPrefix(record.Reason, p.Failure) {
		return nil, fmt.Errorf("it earns %v (%s%s), and BFCL finds %q", *record.Reward, record.Reason, record.Fault, p.Failure)
	}
	if p.Kind == "solution" {
		// The bundle's own solution was read from the ground truth by other code.
		err = oracle.Script(ctx, mechanisms.Oracle, 0)
		if err == nil && !slices.EqualFunc(oracle.Steps(), record.Steps, func(a, b trace.Step) bool { return a.Text() == b.Text() }) {
			err = fmt.Errorf("the bundle's solution has other results: %v", oracle.Steps())
		}
	}
	return record, err
}

// offered lists the guest's tools that the agent is now shown.
func offered(ep *episode.Episode) (names []string) {
	for _, tool := range ep.Tools() {
		if tool.Name != trace.SayTool {
			names = append(names, tool.Name)
		}
	}
	slices.Sort(names)
	return names
}

// pythonSet matches the text of a set of words, whose order differs from one native run to the next.
var pythonSet = regexp.MustCompile(`\{'\w+'(, '\w+')+\}`)

func (p *play) sameResult(step trace.Step, want string) bool {
	ordered := func(text string) string {
		return pythonSet.ReplaceAllStringFunc(text, func(set string) string {
			return fmt.Sprint(slices.Sorted(strings.SplitSeq(strings.Trim(set, "{}"), ", ")))
		})
	}
	switch {
	case step.Error != "":
		return p.Kind == "unknown tool" && strings.HasPrefix(step.Error, "there is no tool") && strings.HasSuffix(want, "is not defined")
	case p.Kind == "solution":
		return step.Text() == want
	}
	return ordered(step.Text()) == ordered(want)
}
