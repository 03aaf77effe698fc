package report_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/chat/chattest"
	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/agent"
	"github.com/orrery/orrery/runtime/report"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/runtime/trace"
)

const (
	markup = `</script></template><img src=x onerror="window.ran=1"><script>window.ran=1</script><b>bold</b>`
	stored = "../episode/testdata/stored"
)

// A fixture is a folder of bundles and of the traces of several players.
type fixture struct {
	t            *testing.T
	dir, bundles string
}

func (f fixture) play(name, bundle string, player rollout.Player, o rollout.Options) string {
	o.Bundles, o.Out, o.Player = bundle, filepath.Join(f.dir, name+".jsonl"), player
	testenv.Must(rollout.Run(f.t.Context(), o))(f.t)
	return o.Out
}

// model returns a player whose server gives the responses in order.
func (f fixture) model(name string, o agent.Options, responses ...chattest.Response) rollout.Player {
	o.Model, o.Concurrency = chattest.Script(f.t, responses...).Settings(), 1
	o.Model.Name = name
	return testenv.Must(agent.New(o))(f.t)
}

func (f fixture) page(name string, o report.Options, paths ...string) string {
	var page bytes.Buffer
	if err := o.Write(f.t.Context(), &page, paths); err != nil {
		f.t.Fatal(err)
	}
	return testenv.Write(f.t, filepath.Join(f.dir, name+".html"), page.Bytes())
}

func episodesOf(t *testing.T, path string) (traces []*trace.Trace) {
	for e, err := range trace.Open(path) {
		traces = append(traces, testenv.Must(e, err)(t))
	}
	return traces
}

// runs are the traces that the jobs are tried on.
type runs struct {
	fixture
	// shards are online's, on 12 tasks of inventory; blind played the first 8 of those, and random each of them 10 times.
	shards        []string
	blind, random string
	// models are the traces of scripted model servers.
	models []string
}

func playRuns(t *testing.T) runs {
	dir := t.TempDir()
	r := runs{fixture: fixture{t, dir, filepath.Join(dir, "envs")}}
	inventory := testenv.Write(t, filepath.Join(r.bundles, "inventory.orrery"), readFile(t, stored+"/1/inventory-0001.orrery"))
	unruly, bank := testbundle.Write(t, r.bundles, "<i>name", testbundle.Unruly(t)), testbundle.Write(t, r.bundles, "bank", testbundle.Bank(t))
	for i := 1; i <= 2; i++ {
		r.shards = append(r.shards, r.play(fmt.Sprint("shard", i), inventory, rollout.Scripted(mechanisms.Online), rollout.Options{Tasks: 12, Shard: rollout.Shard{Index: i, Count: 2}}))
	}
	r.blind = r.play("blind", inventory, rollout.Scripted(mechanisms.Blind), rollout.Options{Tasks: 8})
	r.random = r.play("random", inventory, rollout.Scripted(mechanisms.Random), rollout.Options{Tasks: 8, Repeat: 10})

	echo := func(text string) chattest.Response {
		return chattest.Call("echo", string(testenv.Must(json.Marshal(map[string]string{"text": text}))(t)))
	}
	thinking := echo(markup)
	thinking.Reasoning, thinking.Text = "First I wonder about Ünïcode. "+markup, "Let me look. "+markup
	pay := func(amount int) chattest.Response {
		return chattest.Call("pay", fmt.Sprintf(`{"from":"cy","to":"ann","amount":%d}`, amount))
	}
	hangUp, ask := chattest.Call("hang_up", "{}"), rollout.Options{TaskIDs: []string{"ask"}, Repeat: 2}
	r.models = []string{
		r.play("loud", unruly, r.model(markup, agent.Options{Turns: 6},
			thinking, chattest.Call("refuse", "{}"), chattest.Call(markup, "{}"), chattest.Call("crash", "{}"),
			echo(strings.Repeat("a line\n", 60)+"the last line"), chattest.Call("take", `{"item":0}`)), rollout.Options{}),
		r.play("clerk", bank, r.model("clerk", agent.Options{},
			chattest.Say("How can I help?"), pay(4), hangUp,
			chattest.Say("How can I help?"), pay(400), pay(3), hangUp), ask),
		r.play("filtered", unruly, r.model("filtered", agent.Options{}, chattest.Response{Text: "no", Finish: "content_filter"}), rollout.Options{}),
		r.play("dreamer", unruly, r.model("dreamer", agent.Options{RehearseAll: true, Turns: 1}, echo("real words"), chattest.Say("dreamt words")), rollout.Options{}),
		r.play("student", unruly, r.model("student", agent.Options{Rehearse: 1, Sandbox: true, Memory: true, Turns: 1},
			echo("in rehearsal"), chattest.Say("It went badly."), chattest.Say("Take more."), chattest.Say("I give up."), chattest.Say("Never give up.")), rollout.Options{}),
	}
	return r
}
