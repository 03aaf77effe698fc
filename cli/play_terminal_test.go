package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

// captured returns a command, and all that it prints.
func captured(t *testing.T) (*cobra.Command, *strings.Builder) {
	cmd, printed := new(cobra.Command), new(strings.Builder)
	cmd.SetContext(t.Context())
	cmd.SetOut(printed)
	cmd.SetErr(printed)
	return cmd, printed
}

func TestATerminalShowsDifferencesOnlyBelowAFullReward(t *testing.T) {
	const table = `Where the final state is not the solution's: path this play the solution /mode "up" "down"`
	for score, want := range map[float64]bool{0: true, 0.75: true, 1: false} {
		cmd, printed := captured(t)
		o := trace.Outcome{Score: &score, Reward: &score, Mismatches: []trace.Mismatch{{Path: "/mode", Got: `"up"`, Want: `"down"`}}}
		err := terminalSeat{cmd}.finish(o)
		if got := plainLine(printed.String()); err != nil || strings.HasSuffix(got, table) != want || strings.Contains(got, "/mode") != want {
			t.Errorf("at %v: got %s, %v", score, got, err)
		}
	}
}

func TestHelpAndQuitInATerminalGiveTheHintUnlessTheyAreTools(t *testing.T) {
	source := strings.Replace(string(testbundle.Bank(t).Source), `"hang_up"`, `"quit"`, 1)
	path := testbundle.Write(t, t.TempDir(), "bank", testbundle.Source(t, source, testbundle.BankState, `{"id":"a"}`))
	ep := testenv.Must(testenv.Must(episode.Open(t.Context(), path, episode.Options{}))(t).Start(t.Context(), episode.Setup{}))(t)
	for _, line := range []string{"help", "help pay", "exit", "quit"} {
		cmd, printed := captured(t)
		goesOn := testenv.Must(terminalSeat{cmd}.answer(ep, line))(t)
		hinted := strings.Contains(printed.String(), "Ctrl-D quits")
		if isTool := line == "quit"; hinted == isTool || goesOn == isTool || (len(ep.Steps()) > 0) != isTool {
			t.Errorf("%s: after %d steps, got %s", line, len(ep.Steps()), printed)
		}
	}
}
