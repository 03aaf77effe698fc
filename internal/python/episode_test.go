package python_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/bundlecode"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/internal/python"
	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
	"github.com/orrery/orrery/setter"
)

func world(t *testing.T) setter.BuildOptions {
	o := guest(t, fixture(t, "world.py"), `{"id":"a"}`, `{"id":"b"}`)
	o.Python.Date, o.Limits.Fuel = time.Date(2024, 5, 15, 15, 0, 0, 0, time.UTC), 300_000_000
	return o
}

func TestPythonBehavesAsPythonAndFollowsItsTask(t *testing.T) {
	env := load(t, world(t))
	chance := func(env *episode.Environment, task string) []string {
		return strings.Split(call(t, start(t, env, task), "chance").Text(), ",")
	}
	a, again, b := chance(env, "a"), chance(load(t, world(t)), "a"), chance(env, "b")
	for i := range a {
		if isHash := i == 3; a[i] != again[i] || (a[i] == b[i]) != isHash {
			t.Errorf("one task gives %s and %s, and another %s", a[i], again[i], b[i])
		}
	}
	play(t, start(t, env, "a"),
		"clock", `["2024-05-16 00:01 JST",90]`,
		"library", `["2024-05-03","0.3","cafs",[1,3],"nan"]`,
		"draw_long", `[4942859575,[54335349840,902254243635]]`, // as a 64-bit Python draws
		`recurse {"through":"python","depth":900}`, "900",
		`recurse {"through":"c","depth":120}`, "120",
		`recurse {"through":"python","depth":9000}`, "Error: RecursionError: maximum recursion depth exceeded",
	)
}

func TestPythonMisdeedsCostOnlyTheirCall(t *testing.T) {
	env := load(t, world(t))
	ep, other := start(t, env, "a"), start(t, env, "a")
	play(t, ep, `note {"word":"x"}`, "1")
	for line, want := range map[string]string{
		"spin": "fuel:", "eat": "memory:", "dial": "OSError", "spawn": "OSError", "leave": "SystemExit: 3",
		`recurse {"through":"c","depth":9000}`: "RecursionError", `note {"word":"y","fail":true}`: "LookupError: no y",
	} {
		if step := call(t, ep, line); !strings.HasPrefix(step.Fault+step.Error, want) {
			t.Errorf("%s: fault %q, error %q; want %s", line, step.Fault, step.Error, want)
		}
	}
	if step := call(t, ep, `note {"word":"y","fail":true}`); !strings.Contains(step.Traceback, `"/app/guest.py", line`) || strings.Contains(step.Text(), "guest.py") {
		t.Errorf("the agent reads %q, and the trace has %q", step.Text(), step.Traceback)
	}
	play(t, other, `note {"word":"z"}`, "1")
	const want = `{"count":1,"folder":{"x":"xx"},"db":{"seen":[{"word":"x"}]}}`
	if got := testenv.Must(ep.State(t.Context()))(t); string(got) != want {
		t.Errorf("the state is %s", got)
	}
}

func TestPythonForksSnapshotsAndReplays(t *testing.T) {
	b := build(t, guest(t, `
import random
log = []
def add(x: float, row: dict):
    log.append([x, row, random.random()])
    return repr(log[-1][:2]) if x else 1 / x
`))
	env := testenv.Must(episode.Load(t.Context(), b, episode.Options{}))(t)
	ep := start(t, env, "")
	play(t, ep, `add {"x":30.0,"row":{"b":1,"a":2}}`, `[30.0, {'b': 1, 'a': 2}]`, `add {"x":0,"row":{}}`, "Error: ZeroDivisionError: division by zero")
	snapshot := testenv.Must(ep.Snapshot())(t)
	if len(snapshot) > 64<<10 {
		t.Errorf("a snapshot has %d bytes, so it holds more than the episode changed", len(snapshot))
	}
	finish := func(ep *episode.Episode) *trace.Trace {
		call(t, ep, `add {"x":1,"row":{}}`)
		return testenv.Must(ep.Trace(t.Context()))(t)
	}
	forked, record := finish(ep.Fork()), finish(ep)
	// Another tool has saved it, with sorted keys and 30 for 30.0.
	resaved := testenv.Must(trace.Decode(jsontext.Canonical(testenv.Must(jsontext.Line(record))(t))))(t)
	for _, engine := range sandbox.Engines() {
		if engine == sandbox.Interpreter && !testenv.Long() {
			continue // booting there takes a minute
		}
		on := testenv.Must(episode.Load(t.Context(), b, episode.Options{Engine: engine}))(t)
		restored := finish(testenv.Must(on.Restore(t.Context(), snapshot))(t))
		if err := on.Replay(t.Context(), resaved); err != nil || restored.Digest != record.Digest || forked.Digest != record.Digest {
			t.Errorf("%s: digests %.8s, %.8s forked and %.8s restored; %v", engine, record.Digest, forked.Digest, restored.Digest, err)
		}
	}
	for field, forge := range map[string]func(){
		"arguments": func() { resaved.Steps[0].Arguments = []byte(`{"x":31}`) },
		"traceback": func() { resaved.Steps[1].Traceback = "elsewhere" },
	} {
		resaved.Steps = append([]trace.Step{}, record.Steps...)
		forge()
		if d, _ := errors.AsType[*episode.Difference](env.Replay(t.Context(), resaved)); d == nil || d.Field != field {
			t.Errorf("with forged %s the difference is %v", field, d)
		}
	}
}

func TestPythonCheckers(t *testing.T) {
	const checker = `
def check(task, steps, end, first, final):
    if len(steps) == 3:
        raise KeyError("spoilt")
    told = repr([(s["tool"], s["arguments"]) for s in steps]) + end + repr(task["expect"])
    return {"reward": final != first, "parts": {"same": final == first}, "reason": told}
`
	o := guest(t, "import os\nn = 0\ndef close(name: float):\n global n\n n += 1\n return os.path.exists('/checker')", `{"id":"a","expect":{"z":1.0,"a":2}}`)
	o.Python.CheckerFiles, o.Python.CheckerEntry = python.Files{"guest.py": []byte(checker)}, "guest"
	ep := start(t, load(t, o), "")
	play(t, ep, `close_tool {"name_":2.0}`, "false")
	got := testenv.Must(ep.Fork().Finish(t.Context()))(t)
	if *got.Reward != 1 || got.Parts["same"] != 0 || got.Reason != "[('close', {'name': 2.0})]quit{'z': 1.0, 'a': 2}" {
		t.Errorf("the outcome is %+v", got)
	}
	play(t, ep, `close {"name":1}`, "false", `close {"name":1}`, "false")
	if got = testenv.Must(ep.Finish(t.Context()))(t); *got.Reward != 0 || !strings.Contains(got.Fault, `"/checker/guest.py", line 4`) {
		t.Errorf("a checker that raises gives %v, with the fault %q", *got.Reward, got.Fault)
	}

	bank := setter.BuildOptions{Source: testbundle.Bank(t).Source, State: []byte(testbundle.BankState), TaskSet: []byte(testbundle.BankTasks)}
	bank.Python = setter.Python{CheckerFiles: python.Files{"c.py": []byte("def check(matches): return matches / 2")}, CheckerEntry: "c"}
	if b := build(t, bank); !strings.Contains(b.Admission.Gates[1].Detail, "it earns 0.5") {
		t.Errorf("a Go guest under a Python checker: %v", b.Admission.Gates)
	}
	bank.Python.CheckerFiles["c.py"] = []byte("\ndef check(episode): return 1")
	_, err := setter.Build(t.Context(), bank)
	testenv.WantError(t, err, "/checker/c.py:2:1", "taking any of task")
}

func TestPythonBundlesAreReproducibleAndShareTheirPack(t *testing.T) {
	o := guest(t, "def f(): return 1")
	whole, again := build(t, o), build(t, o)
	o.Python.Thin = true
	thin := build(t, o)
	one, other := testenv.Must(bundlecode.Pack(&whole.Contents))(t), testenv.Must(bundlecode.Pack(&again.Contents))(t)
	if whole.ID != again.ID || one != other || thin.Pack != nil || testenv.Must(bundlecode.Pack(&thin.Contents))(t) != one {
		t.Errorf("the IDs are %.8s and %.8s, and the packs %p and %p", whole.ID, again.ID, one, other)
	}
	// Otherwise each bundle would boot an interpreter of its own.
	for name, content := range build(t, world(t)).Files {
		if strings.HasPrefix(name, "orrery/") && !bytes.Equal(content, whole.Files[name]) {
			t.Errorf("%s depends on the guest", name)
		}
	}
}

func TestPythonVerify(t *testing.T) {
	o := guest(t, "def f(): return 1")
	for says, forge := range map[string]func(*bundle.Contents){
		"verified ": func(*bundle.Contents) {},
		`failed its bytecode "app/__pycache__/guest`: func(c *bundle.Contents) { c.Files["app/guest.py"] = []byte("def f(): return 2") },
		`failed its bytecode "app/x.pyc"`:            func(c *bundle.Contents) { c.Files["app/x.pyc"] = []byte("x") },
		"runtime is not this release's":              func(c *bundle.Contents) { c.Files["orrery/more.py"] = []byte("x = 1") },
		"is not a known one": func(c *bundle.Contents) {
			p := testenv.Must(bundlecode.Pack(c))(t)
			files := python.Files{"more": []byte("x")}
			for name, content := range p.Files() {
				if !strings.HasSuffix(name, "/") {
					files[name[1:]] = content
				}
			}
			c.Pack = testenv.Must(pack.Encode(p.Info, p.Wasm(), files, nil))(t)
			c.Manifest.Language.Digest = testenv.Must(pack.Open(c.Pack))(t).Digest
		},
	} {
		c := build(t, o).Contents
		forge(&c)
		v := testenv.Must(setter.Verify(t.Context(), testbundle.Write(t, t.TempDir(), "b", c), setter.VerifyOptions{}))(t)[0]
		if got := string(v.Status) + " " + v.Reason; !strings.Contains(got, says) || *v.KnownPack == strings.Contains(says, "known") {
			t.Errorf("got %q, with a known pack %t; want %q", got, *v.KnownPack, says)
		}
	}
}

// The host quotes a result that is ASCII, and Python any other.
func TestTextIsQuotedAlikeByHostAndGuest(t *testing.T) {
	o := guest(t, `def say(last: int, times: int) -> str:
    return "".join(map(chr, range(128))) * times + chr(last)
`)
	o.Limits.Output = 1200
	ep := start(t, load(t, o), "only")
	host, own := call(t, ep, `say {"last":33,"times":1}`), call(t, ep, `say {"last":233,"times":1}`)
	if want := strings.Replace(string(own.Result), "é", "!", 1); string(host.Result) != want || host.Fuel >= own.Fuel {
		t.Errorf("got %s for %d fuel, want %s for under %d", host.Result, host.Fuel, want, own.Fuel)
	}
	if step := call(t, ep, `say {"last":33,"times":9}`); step.Fault != "output: the output limit of 1200 bytes was reached" {
		t.Errorf("text that is too long once quoted gives %q", step.Fault)
	}
}
