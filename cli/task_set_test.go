package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/chat/chattest"
	"github.com/orrery/orrery/internal/deskdata"
	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/bundle"
)

// inBank moves to a new folder that holds the bank's files, and its bundle as bank.orrery.
func inBank(t *testing.T) {
	source := testbundle.Bank(t).Source
	t.Chdir(t.TempDir())
	testenv.Write(t, "bank.go", source)
	testenv.Write(t, "state.json", strings.Replace(testbundle.BankState, "100", "100.0", 1))
	testenv.Write(t, "tasks.jsonl", testbundle.BankTasks)
	orrery(t, buildBank+"--task-set tasks.jsonl --out bank.orrery", "", 0, "3 of 3 earn reward 1", `no user in 1 of the 3 tasks, such as "pay"`)
}

const buildBank = "build bank.go --state state.json "

// followGuide saves a guide's files in a new folder and runs its commands, of which it returns the number.
func followGuide(t *testing.T, page string) int {
	guide := readFile(t, filepath.Join(testenv.Root(t), "docs", page))
	t.Chdir(t.TempDir())
	for _, m := range regexp.MustCompile("(?s)Save \\w+ as `([^`]+)`:\n\n```\\w+\n(.*?)```").FindAllStringSubmatch(guide, -1) {
		testenv.Write(t, m[1], m[2])
	}
	commands := regexp.MustCompile(`(?m)^orrery ((?:build library|rollout|replay|report|export library)[^#\n]*)(?:#.*(mean reward .*))?$`).FindAllStringSubmatch(guide, -1)
	for _, m := range commands {
		orrery(t, m[1], "", 0, m[2])
	}
	return len(commands)
}

func TestTheGuideToTaskSets(t *testing.T) {
	commands := followGuide(t, "task-sets.md")
	const lend = `{"say":"Hello?"}` + "\n" + `{"tool":"lend","arguments":{"book":"b2","member":"bob"}}`
	orrery(t, "play library.orrery --task any", lend, 0, `{"user":"I am bob. Any book will do.","done":false}`, `{"reward":1,`)
	orrery(t, "play checked.orrery --task any", lend, 0, `{"reward":0.75,`, `"parts":{"lent":1,"told":0}`)
	if orrery(t, "verify checked.orrery", "", 0, "1 verified"); commands < 7 {
		t.Errorf("only %d commands were found", commands)
	}
}

func TestBuildNamesFlawedTasksAndDropsThem(t *testing.T) {
	inBank(t)
	testenv.Write(t, "flawed.jsonl", testbundle.BankTasks+`{"id":"free","patch":{"balances":{"ann":100,"a/b":1},"log":["x"],"ballances":{"ann":1}}}
{"id":"refused","solution":[{"tool":"pay","arguments":{"from":"bob","to":"ann","amount":1}},{"tool":"pay","arguments":{"from":"bob","to":"ann","amount":99}}]}
{"id":"traps","solution":[{"tool":"crash"}]}
{"id":"late","solution":[{"tool":"pay","arguments":{"from":"bob","to":"ann","amount":1}},{"tool":"hang_up"},{"tool":"balances"}]}`)
	report := orrery(t, buildBank+"--task-set flawed.jsonl --out flawed.orrery --json", "", 0, "not enough money")
	if got := gjson.Get(report, "[unsolved,free,unpatched]").Raw; got != `[["refused","traps","late"],["free"],["free /ballances/ann"]]` {
		t.Errorf("the flaws are %s", got)
	}
	orrery(t, "rollout flawed.orrery --policy oracle --task traps --out traps.jsonl", "", 0, "1 in checking", "may mislead", "mean reward 0.000")
	orrery(t, buildBank+"--task-set flawed.jsonl --drop-flawed --out sound.orrery", "", 0, "dropped: solution fails", "refused, traps, late")
	orrery(t, "rollout sound.orrery --policy idle --out idle.jsonl", "", 0, "3 episodes", "mean reward 0.000")
	orrery(t, "verify .", "", 0, "3 verified")

	b := testenv.Must(bundle.Open("flawed.orrery"))(t)
	b.Admission.Free = nil
	orrery(t, "verify "+testbundle.Write(t, "forged", "quiet", b.Contents), "", exitFailed, `"free"`)

	for line, says := range map[string]string{
		`{"id":"x","offer":["refund"]}`:                  `bad.jsonl:4: offer: there is no tool "refund"`,
		`{"id":"x","offer":[{"tool":"pay","after":-1}]}`: `bad.jsonl:4: offer: after: it counts the user's answers`,
		`{"id":"pay"}`: `bad.jsonl:4: the id "pay" is already that of line 1`,
		`{"id":"x","solution":[{"tool":"refund"}]}`: `bad.jsonl:4: solution: step 1: there is no tool "refund"`,
	} {
		testenv.Write(t, "bad.jsonl", testbundle.BankTasks+line)
		orrery(t, buildBank+"--task-set bad.jsonl --out bad.orrery", "", exitRefused, "orrery: "+says)
	}
	testenv.Write(t, "bad.jsonl", testbundle.BankTasks+`{"id":"x","patch":{"balances":{"ann":"rich"}}}`)
	orrery(t, buildBank+"--task-set bad.jsonl --out bad.orrery", "", exitFailed, `bad.jsonl:4: task "x"`, "balances.ann")
	testenv.Write(t, "bad.json", `{"balances":[]}`)
	orrery(t, "build bank.go --state bad.json --task-set tasks.jsonl --out bad.orrery", "", exitFailed, "gate runs: the guest failed in loading its state")
	testenv.Write(t, "checker.go", `package main
import "github.com/orrery/orrery/guest"
func init() { guest.Checker(func(e guest.Episode[struct{}, any]) guest.Verdict { return guest.Verdict{Reward: 1, Reason: e.Steps[0].Tool} }) }
func main() {}`)
	orrery(t, buildBank+"--task-set tasks.jsonl --checker checker.go --out bad.orrery", "", exitFailed, "gate checker", "an idle play could not be checked: the checker failed: ", "out of range")
	testenv.Write(t, "checker.go", strings.Replace(readFile(t, "checker.go"), "return guest.Verdict{Reward: 1, Reason: e.Steps[0].Tool}", `panic("first\nsecond")`, 1))
	orrery(t, buildBank+"--task-set tasks.jsonl --checker checker.go --out bad.orrery", "", exitFailed, "the checker failed:\n    ", "first\n    second")
}

func TestBuildWarnsIfOnlySomeTasksHaveAUser(t *testing.T) {
	const alone, met = `{"id":"a","expect":{"user":"x"}}` + "\n", `{"id":"b","user":["Hi."]}` + "\n"
	for tasks, want := range map[string]bool{"": false, alone + alone: false, met + met: false, met + alone: true} {
		cmd, printed := captured(t)
		if warnOfMixedUsers(cmd, []byte(tasks)); (printed.Len() > 0) != want {
			t.Errorf("for %s got %q", tasks, printed)
		}
	}
}

func TestEveryCommandTakesATaskSet(t *testing.T) {
	inBank(t)
	orrery(t, "inspect bank.orrery", "", 0, "3 listed", "message_user(message)")
	orrery(t, "census .", "", 0, "3 have a solution, and 2 a user", "split test")
	orrery(t, "rollout . --policy oracle --split test --repeat 2 --out oracle.jsonl", "", 0, "4 episodes", "mean reward 1.000")
	orrery(t, "rollout . --policy random --task pay,ask --shard 1/2 --out random.jsonl", "", 0, "1 episode,")
	orrery(t, "rollout . --policy idle --tasks 2 --out idle.jsonl", "", 0, "2 episodes")
	orrery(t, "rollout . --task nothing --policy idle --out o.jsonl", "", exitRefused, `no bundle lists a task "nothing"`)
	orrery(t, "rollout . --out o.jsonl", "", exitRefused, "online, the default policy,", "give --policy oracle, random or idle, or --model NAME")
	orrery(t, "rollout . --policy online --out o.jsonl", "", exitRefused, "oracle random idle", "not by online", "--policy")
	orrery(t, "rollout . --policy idle --ceiling check-fuel=5 --out o.jsonl", "", exitRefused, "the ceiling is 5")
	orrery(t, "replay oracle.jsonl --bundles . --engine all", "", 0, "4 episodes")
	orrery(t, "audit oracle.jsonl", "", 0, "0 of 4")
	orrery(t, "eval bank.orrery --policy oracle --repeat 2 --out run --json", "", 0, `"pass_at_k":[1,1],"pass_all_k":[1,1],"scripted":{"idle":0,"oracle":1,"random":0}`)
	orrery(t, "eval compare oracle.jsonl run/scripted/episodes-idle.jsonl", "", 0, "1.000 [1.000, 1.000]")
	orrery(t, "report oracle.jsonl idle.jsonl --out report.html", "", 0, "best play as tool calls (see --bundles)")
	orrery(t, "eval bank.orrery --policy idle --out lazy", "", 0, "task set", "unfinished episodes", "3 of 3: quit 3")
	if said := orrery(t, "report run lazy --out runs.html", "", 0, "runs.html"); strings.Contains(said+readFile(t, "runs.html"), "No bundle was found") {
		t.Error("an evaluation's folder did not lead to its bundles")
	}
	orrery(t, "report run --out run/episodes.jsonl --force", "", exitRefused, "run/episodes.jsonl")
	orrery(t, "export oracle.jsonl --format advantages --out scored.jsonl", "", 0, "4 rows")
	orrery(t, "export oracle.jsonl --format world --out world.jsonl", "", 0, "10 rows")
	orrery(t, "export . --format verl --out rows.parquet", "", 0, "3 rows")
	for _, format := range []string{"trl", "nemo-gym"} {
		orrery(t, "export . --split test --force --out rows.jsonl --format "+format, "", 0)
		if rows := readFile(t, "rows.jsonl"); gjson.Get(rows, "..#.task").Raw != `["ask","brief"]` || strings.Contains(rows, "SECRET") {
			t.Errorf("%s: %s", format, rows)
		}
	}
	orrery(t, "export . --format chat --task ask --out solved.jsonl", "", 0)
	orrery(t, "export oracle.jsonl --format chat --out played.jsonl", "", exitRefused, "--bundles")
	orrery(t, "export oracle.jsonl --format chat --bundles . --out played.jsonl", "", 0, "4 rows")
	solved := readFile(t, "solved.jsonl")
	if got := gjson.Get(solved, "messages.#.role").Raw; got != `["user","assistant","user","assistant","tool","assistant","tool"]` || !strings.HasPrefix(readFile(t, "played.jsonl"), solved) {
		t.Errorf("the roles are %s", got)
	}
	out := orrery(t, "play bank.orrery --task brief --out mine.jsonl", `{"say":"Hello?","user":"Hi."}`+"\n"+`{"say":"Bye.","done":true}`, 0,
		`{"user":"Hi.","done":false}`+"\n"+`{"user":"","done":true}`, `"reward":0,`)
	if strings.Contains(out, testbundle.SecretAmount) || !strings.Contains(readFile(t, "mine.jsonl"), testbundle.SecretAmount) {
		t.Errorf("the mismatches belong in the trace, and not in %s", out)
	}
	orrery(t, "play . --from mine.jsonl --step 1", `{"say":"And?"}`, exitRefused, "--user-model", `"end":"cut_off"`)
}

func TestAModelConversesWithAModel(t *testing.T) {
	inBank(t)
	agent := chattest.Serve(t, func(r chattest.Request) chattest.Response {
		if strings.Contains(string(r.Body), "SECRET") {
			t.Errorf("the agent was sent %s", r.Body)
		}
		switch last := r.Last(); {
		case len(r.Tools) == 0:
			return chattest.Say("imagined")
		case len(r.Messages) == 1:
			return chattest.Say("Could you confirm?")
		case last.Content == "Yes, pay Ed.":
			return chattest.Call("pay", `{"from":"di","to":"ed","amount":`+testbundle.SecretAmount+`}`)
		}
		return chattest.Say("Anything else?")
	})
	user := chattest.Serve(t, func(r chattest.Request) chattest.Response {
		if !strings.Contains(r.Messages[0].Content, "> "+testbundle.SecretBrief) || strings.Contains(string(r.Body), testbundle.SecretAmount) {
			t.Errorf("the user was sent %s", r.Body)
		}
		if r.Last().Content == "Could you confirm?" {
			return chattest.Say("Yes, pay Ed.")
		}
		return chattest.Say("No, thanks. [END]")
	})
	run := "rollout bank.orrery --task brief --model m --base-url " + agent.URL
	orrery(t, run+" --out o.jsonl", "", exitRefused, "--user-model")
	down := chattest.Serve(t, func(chattest.Request) chattest.Response { return chattest.Fail(503, "down") })
	full := chattest.Serve(t, func(chattest.Request) chattest.Response { return chattest.TooLong() })
	orrery(t, run+" --out o.jsonl --user-model u --user-retries 0 --user-base-url "+down.URL, "", exitFailed, "the user's model failed")
	orrery(t, run+" --out o.jsonl --user-model u --user-base-url "+full.URL, "", exitRefused, "the user's model failed")
	if _, err := os.Stat("o.jsonl"); err == nil {
		t.Error("a user model's failure left a trace")
	}
	run += " --user-model u --user-base-url " + user.URL
	orrery(t, run+" --out llm.jsonl", "", 0, "3 steps", "mean reward 1.000")
	orrery(t, run+" --rehearse 1 --rehearse-in sandbox --out practised.jsonl", "", 0, "mean reward 1.000")
	orrery(t, run+" --rehearse 1 --out imagined.jsonl", "", 0, "mean reward 1.000")
	orrery(t, "replay llm.jsonl --bundles .", "", 0, "3 steps")
	orrery(t, "export llm.jsonl --format chat --min-reward 1 --out best.jsonl", "", 0, "1 row")
	if got := gjson.Get(readFile(t, "best.jsonl"), "messages.#.content").Raw; !strings.HasSuffix(got, `"Could you confirm?","Yes, pay Ed.","","paid","Anything else?","No, thanks."]`) {
		t.Errorf("the conversation is %s", got)
	}

	for url, want := range map[string]string{user.URL: `["Yes, pay Ed."]`, down.URL: `["host"]`} {
		s := serveWith(t, "bank.orrery --user-model u --user-retries 0 --user-base-url "+url)
		path := s.start(`{"task":"brief"}`)
		got := s.post(path+"/call", `{"say":"Could you confirm?"}`).Get("[user,failure.code]").Raw
		if paid := s.post(path+"/outcome", "").Get("reward").Exists(); got != want || paid != (url == user.URL) {
			t.Errorf("the server answered %s, and paid: %t", got, paid)
		}
	}
}

func TestRehearsingEveryResultOfAConversation(t *testing.T) {
	inBank(t)
	agent := chattest.Serve(t, func(r chattest.Request) chattest.Response {
		switch {
		case len(r.Tools) == 0:
			return chattest.Say("paid")
		case len(r.Messages) == 1:
			return chattest.Say("Hello?")
		case len(r.Messages) == 3:
			return chattest.Call("pay", `{"from":"cy","to":"ann","amount":4}`)
		}
		return chattest.Say("Done.")
	})
	orrery(t, "rollout bank.orrery --task ask --rehearse-all --out r.jsonl --model m --base-url "+agent.URL, "", 0, "mean reward 1.000")
	if got := gjson.Get(readFile(t, "r.jsonl"), "steps.#.result").Raw; got != `["Pay Ann 4.","paid","Thanks.",""]` {
		t.Errorf("the real results are %s", got)
	}
	orrery(t, "export r.jsonl --format rehearsal --out rows.jsonl", "", 0, "5 rows")
	orrery(t, "fidelity r.jsonl --bundles . --json", "", 0, `"kind":"all","results":1,"exact":1,"fields":1,"matched":1,"unknowable":0`)
}

func TestTheSupportDesk(t *testing.T) {
	desk := filepath.Join(testenv.Root(t), "guest", "examples", "desk")
	guest, checker := readFile(t, filepath.Join(desk, "main.go")), readFile(t, filepath.Join(desk, "checker", "main.go"))
	t.Chdir(t.TempDir())
	size := 0
	if testenv.Long() {
		size = 3_000_000
	}
	for name, text := range map[string]string{"desk.go": guest, "checker.go": checker, "state.json": string(deskdata.State(size)), "tasks.jsonl": string(deskdata.Tasks())} {
		testenv.Write(t, name, text)
	}
	orrery(t, "build desk.go --state state.json --task-set tasks.jsonl --checker checker.go --out desk.orrery", "", 0, "50 of 50 earn reward 1", "paid in 0 of 50")
	orrery(t, "rollout desk.orrery --policy oracle --out oracle.jsonl", "", 0, "50 episodes", "mean reward 1.000")
	orrery(t, "rollout desk.orrery --policy idle --out idle.jsonl", "", 0, "50 episodes", "mean reward 0.000")
	orrery(t, "replay oracle.jsonl --bundles desk.orrery --engine all", "", 0, "50 episodes")
}

func TestALineWithAToolIsACallWhateverElseItHolds(t *testing.T) {
	inBank(t)
	orrery(t, "play bank.orrery", `{"tool":"balances","say":"I will look.","user":7,"done":"no"}`, 0, `{"result":{`)
}
