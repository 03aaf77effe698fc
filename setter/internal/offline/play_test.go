package offline

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
	"github.com/orrery/orrery/mechanisms/inventory"
	"github.com/orrery/orrery/mechanisms/knapsack"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
	"github.com/orrery/orrery/setter/internal/admission"
	"github.com/orrery/orrery/setter/internal/corpus"
	"github.com/orrery/orrery/setter/internal/variety"
)

// A setting is one family under one rule-set and style.
type setting struct {
	family *mechanisms.Family
	rules  mechanisms.Rules
	style  variety.Style
	seed   uint64
}

// forSettings runs a subtest for each family. The long run has every rule-set,
// each with the given number of styles; the short one takes them in turn.
func forSettings(t *testing.T, styles int, test func(*testing.T, setting)) {
	for i, f := range catalogue.All() {
		sets := f.RuleSets()
		for r, rules := range sets {
			for n := range styles {
				if !testenv.Long() && (r != i%len(sets) || n != i%styles) {
					continue
				}
				s := setting{f, rules, nthStyle(n), uint64(100*i + 10*r + n)}
				if n >= 3 || styles < 3 {
					s.style = testenv.Must(variety.Draw(mechanisms.NewRand(s.seed), nil))(t)
				}
				t.Run(fmt.Sprintf("%s/%s/%d", f.Name, rules, n), func(t *testing.T) {
					t.Parallel()
					test(t, s)
				})
			}
		}
	}
}

func (s setting) task(t testing.TB, size mechanisms.Size) *mechanisms.Task {
	return testenv.Must(s.family.Task(s.seed, size, s.rules))(t)
}

func (s setting) contents(t testing.TB, kind compiler.Kind) bundle.Contents {
	t.Helper()
	passage := bank
	if passages := corpus.Builtin(); s.seed%4 != 3 {
		passage = passages[int(s.seed)%len(passages)]
	}
	source, task := render(t, s.family, s.rules, passage, s.style, s.seed), s.task(t, nil)
	return bundle.Contents{
		Manifest: bundle.Manifest{Family: s.family.Name, FamilyVersion: s.family.Version, Size: task.Size(), Rules: task.Rules()},
		Source:   source, Wasm: testenv.Must(compiler.Compile(t.Context(), "guest.go", source, kind))(t),
		Task: testenv.Must(task.MarshalJSON())(t),
	}
}

func load(t testing.TB, c bundle.Contents) *episode.Environment {
	t.Helper()
	return testenv.Must(episode.Load(t.Context(), testbundle.Make(t, c), episode.Options{}))(t)
}

func start(t testing.TB, env *episode.Environment, task *mechanisms.Task) *episode.Episode {
	t.Helper()
	return testenv.Must(env.Start(t.Context(), episode.Setup{Task: task}))(t)
}

// follow plays a policy through the tools, and returns its reward.
func follow(t testing.TB, ep *episode.Episode, policy mechanisms.Policy, seed uint64) float64 {
	t.Helper()
	if err := ep.Follow(t.Context(), testenv.Must(ep.Task().Moves(policy, ep.View(), seed))(t)); err != nil {
		t.Fatal(err)
	}
	if guest, referee, err := ep.Books(t.Context()); err != nil || !maps.Equal(guest, referee) {
		t.Fatalf("the guest's books are %v, and the referee's %v: %v", guest, referee, err)
	}
	return *testenv.Must(ep.Finish(t.Context()))(t).Reward
}

func TestRenderingsAreAdmitted(t *testing.T) {
	forSettings(t, 5, func(t *testing.T, s setting) {
		c := s.contents(t, compiler.Builtin)
		if _, err := (admission.Options{Seed: s.seed}).Admit(t.Context(), c, s.task(t, nil)); err != nil {
			t.Errorf("%s: %v", s.style, err)
		}
		first, largest := stateSizes(t, c)
		t.Logf("module %d bytes; state %d at the start, static data included, and %d at most", len(c.Wasm), first, largest)
		if len(c.Wasm) > 100<<10 || largest-first > 12<<10 {
			t.Error("the module is too large, or the state grows too much")
		}
	})
}

// Admission's first two tasks have one capacity here, and the instruction states twice that.
func TestAFigureThatTwoTasksShareByChanceIsAdmitted(t *testing.T) {
	style := variety.Style{
		"commit": "draft", "format": "prose", "keys": "ids", "lists": "long", "notices": "none", "outages": "none",
		"records": "flat", "refusals": "terse", "rules": "told", "totals": "none", "units": "bare",
	}
	s := setting{inventory.V2, mechanisms.Rules{"lead": "one", "unmet": "lost"}, style, 3218298319517918}
	testenv.Must(admission.Options{}.Admit(t.Context(), s.contents(t, compiler.Builtin), s.task(t, nil)))(t)
}

// stateSizes makes the online policy's calls and then reads, up to 1,000 calls.
// It goes below package episode, which keeps its state image to itself.
func stateSizes(t *testing.T, c bundle.Contents) (first, largest int) {
	ep := start(t, load(t, c), nil)
	reads := testenv.Must(ep.Fork().ReadAll(t.Context()))(t)
	follow(t, ep, mechanisms.Online, 0)
	steps := ep.Steps()
	for len(steps) < 1000 {
		steps = append(steps, reads...)
	}
	guest := testenv.Must(abi.Load(t.Context(), abi.Wasm(c.Wasm), abi.Host{}))(t)
	_, answer, err := guest.Start(t.Context(), testenv.Must(ep.Task().Public(mechanisms.Hidden))(t), sandbox.Budget{})
	first = answer.State.Size()
	for _, step := range steps {
		if err != nil || answer.Fault != "" {
			t.Fatal(err, answer.Fault)
		}
		tool := slices.IndexFunc(guest.Tools, func(tool abi.Tool) bool { return tool.Name == step.Tool })
		answer, err = guest.Call(t.Context(), answer.State, tool, step.Arguments, func([]byte) ([]byte, error) { return abi.Accepted(step.Revealed), nil })
		largest = max(largest, answer.State.Size())
	}
	return first, largest
}

func TestTheLargestTasks(t *testing.T) {
	if !testenv.Long() {
		t.Skip("set ORRERY_LONG=1")
	}
	forSettings(t, 1, func(t *testing.T, s setting) { s.playLargest(t) })
}

func (s setting) playLargest(t *testing.T) {
	size := mechanisms.Size{}
	for _, dimension := range s.family.Sizes {
		size[dimension.Name] = dimension.Max
	}
	ep := start(t, load(t, s.contents(t, compiler.Builtin)), s.task(t, size))
	for _, step := range testenv.Must(ep.ReadAll(t.Context()))(t) {
		if step.Error != "" || len(step.Result) > 16<<10 {
			t.Fatalf("%s gave %d bytes: %s %s", step.Tool, len(step.Result), step.Error, step.Fault)
		}
	}
	if reward := follow(t, ep, mechanisms.Oracle, 0); reward != 1 {
		t.Errorf("the oracle got %v", reward)
	}
}

func TestBothCompilersAgree(t *testing.T) {
	forSettings(t, 1, func(t *testing.T, s setting) {
		if !testenv.Long() && s.family.Name != "lp" {
			t.Skip("the toolchain takes seconds for each family: set ORRERY_LONG=1")
		}
		var transcripts [2][]string
		for i, kind := range []compiler.Kind{compiler.Builtin, compiler.Go} {
			env := load(t, s.contents(t, kind))
			transcripts[i] = []string{fmt.Sprintf("%s", env.Tools(mechanisms.Hidden))}
			for _, policy := range []mechanisms.Policy{mechanisms.Online, mechanisms.Random} {
				ep := start(t, env, nil)
				testenv.Must(ep.ReadAll(t.Context()))(t)
				follow(t, ep, policy, s.seed)
				transcripts[i] = append(transcripts[i], ep.Instruction())
				for _, step := range ep.Steps() {
					transcripts[i] = append(transcripts[i], step.Tool+string(step.Arguments)+string(step.Result)+step.Error)
				}
			}
		}
		for i, line := range transcripts[0] {
			if i >= len(transcripts[1]) || line != transcripts[1][i] {
				t.Fatalf("our compiler gives %s\nand the toolchain %s", line, transcripts[1][min(i, len(transcripts[1])-1)])
			}
		}
	})
}

func TestTheStorefrontCostsTheSameAllYear(t *testing.T) {
	s := setting{inventory.Family, nil, variety.Style{"keys": "names"}, 1}
	env, task := load(t, s.contents(t, compiler.Builtin)), s.task(t, mechanisms.Size{"periods": 365})
	ep := start(t, env, task)
	if reward := follow(t, ep, mechanisms.Oracle, 0); reward != 1 {
		t.Errorf("the oracle got %v", reward)
	}
	days := slices.DeleteFunc(ep.Steps(), func(step trace.Step) bool { return step.Move.Name != "next" })
	if len(days) != 365 {
		t.Fatalf("%d days", len(days))
	}
	// Means, so that the calls which collect garbage count too. Later numbers have more digits.
	means := func(steps []trace.Step) (fuel, size int) {
		for _, step := range steps {
			fuel, size = fuel+int(step.Fuel), size+len(step.Result)
		}
		return fuel / len(steps), size / len(steps)
	}
	firstFuel, firstSize := means(days[:91])
	lastFuel, lastSize := means(days[274:])
	t.Logf("first quarter: fuel %d, %d bytes; last: fuel %d, %d bytes", firstFuel, firstSize, lastFuel, lastSize)
	if lastFuel > firstFuel*11/10 || lastSize > firstSize*11/10 {
		t.Error("a day costs more at the end of the year")
	}
}

func TestSignalThroughTheSandbox(t *testing.T) {
	if !testenv.Long() {
		t.Skip("set ORRERY_LONG=1")
	}
	const seeds = 1000
	forSettings(t, 1, func(t *testing.T, s setting) {
		env := load(t, s.contents(t, compiler.Builtin))
		mean := map[mechanisms.Policy]float64{}
		for seed := range uint64(seeds) {
			task := testenv.Must(env.Task(&seed))(t)
			for _, policy := range mechanisms.Policies() {
				mean[policy] += follow(t, start(t, env, task), policy, seed)
			}
		}
		for policy := range mean {
			mean[policy] /= seeds
		}
		t.Log(mean)
		if mean[mechanisms.Oracle] != 1 || mean[mechanisms.Default] != 0 || mean[mechanisms.Random] > 0.2 || mean[mechanisms.Idle] > 0.02 || mean[mechanisms.Online] < 0.4 {
			t.Error("a mean is outside its band")
		}
		// Stopping has no probes, and search's default rules force one.
		hasChoice := s.family.Name != "stopping" && s.family.Name != "search"
		if hasChoice && maps.Equal(s.rules, s.family.RuleSets()[0]) && mean[mechanisms.Online]-mean[mechanisms.Blind] < 0.15 {
			t.Error("probing gains too little")
		}
	})
}

// One guest shows what admission does not ask for: decimals, lookups and the wording of refusals.
func TestWhatAnAgentReads(t *testing.T) {
	s := setting{knapsack.Family, nil, variety.Style{"commit": "draft", "units": "labelled"}, 1}
	task := testenv.Must(s.family.Instance("2 10.5\n7.25 6.125\n9 4.5\n", 1, nil))(t)
	s.rules = task.Rules()
	ep := start(t, load(t, s.contents(t, compiler.Builtin)), task)
	list, search := ep.Tools()[0].Name, ep.Tools()[2].Name
	buy := testenv.Must(ep.Fork().Drive(t.Context(), mechanisms.NewMove("take", 0)))(t)[0]
	for _, c := range [][3]string{
		{list, `{}`, `"price":"6.125 `},
		{list, `{"page":2}`, "the last is page 1"},
		{search, `{"text":"ON OFFER"}`, `-102"`},
		{search, `{"text":"bought"}`, ": none."},
		{"confirm_draft", `{"draft_code":"DRAFT-1"}`, "No draft is waiting"},
		{buy.Tool, strings.Replace(string(buy.Arguments), "101", "103", 1), `shows it, such as "`},
		{buy.Tool, strings.ToLower(string(buy.Arguments)), "DRAFT-1"},
		{"confirm_draft", `{"draft_code":"DRAFT-2"}`, "which is DRAFT-1"},
		{"confirm_draft", `{"draft_code":"DRAFT-1"}`, `"budget_left":"4.375 `},
		{buy.Tool, strings.Replace(string(buy.Arguments), "101", "102", 1), "DRAFT-2"},
		{"confirm_draft", `{"draft_code":"DRAFT-2"}`, "the budget has only 4.375 "},
		{"discard_draft", `{"draft_code":"DRAFT-2"}`, "discarded"},
		{search, `{"text":"bought"}`, `-101"`},
	} {
		if got := testenv.Must(ep.Call(t.Context(), c[0], []byte(c[1])))(t).Text(); !strings.Contains(got, c[2]) {
			t.Errorf("%s %s gave %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

// BenchmarkMove times the calls of the online policy, each metered and refereed.
func BenchmarkMove(b *testing.B) {
	for _, format := range []string{"json", "table", "prose"} {
		b.Run(format, func(b *testing.B) {
			env := load(b, setting{knapsack.Family, nil, variety.Style{"format": format}, 1}.contents(b, compiler.Builtin))
			opening := start(b, env, nil)
			ep := opening.Fork()
			follow(b, ep, mechanisms.Online, 0)
			steps, fuel := ep.Steps(), int64(0)
			for i := 0; b.Loop(); i = (i + 1) % len(steps) {
				if i == 0 {
					ep = opening.Fork()
				}
				fuel += testenv.Must(ep.Call(b.Context(), steps[i].Tool, steps[i].Arguments))(b).Fuel
			}
			b.ReportMetric(float64(fuel)/float64(b.N), "fuel/op")
		})
	}
}
