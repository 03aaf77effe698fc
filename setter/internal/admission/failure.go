package admission

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
)

// Limits on a report, since a model has to read it.
const (
	mostCallsShown  = 12
	mostTextShown   = 400
	mostLinesShown  = 200
	mostPublicShown = 3000
	mostListed      = 8
)

// A Failure is one reason why a guest is not admitted.
type Failure struct {
	Gate    string `json:"gate"`
	Message string `json:"message"`
	// Task is the id of the listed task that failed, if one did.
	Task string `json:"task,omitempty"`
	// View is set if it was found in play. Seed drew that task, unless it is the pinned one.
	View mechanisms.View `json:"view,omitempty"`
	Seed *uint64         `json:"seed,omitempty"`
	// Public is what the guest started from, unless that is very long.
	Public json.RawMessage `json:"public,omitempty"`
	// Calls is the shortest sequence found that shows the failure.
	Calls []trace.Step `json:"calls,omitempty"`
	// newer is set if the checks of the first release all passed.
	newer bool
}

// Failures is the error for a guest that is not admitted.
type Failures []Failure

func (list Failures) Error() string {
	texts := make([]string, len(list))
	for i, f := range list {
		texts[i] = f.String()
	}
	return strings.Join(texts, "\n")
}

// Withheld returns the failures as a setter may see them: with nothing of the
// pinned task, which will be played.
func (list Failures) Withheld() Failures {
	list = slices.Clone(list)
	for i, f := range list {
		if f.View != "" && f.Seed == nil {
			list[i] = Failure{Gate: f.Gate, Message: "the guest passed this gate on other tasks, but failed it on one that cannot be shown. " +
				"Check it against the brief for rare cases: zeros, ties, large values, and limits that are reached exactly."}
		}
	}
	return list
}

func (f Failure) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "gate %s: %s", f.Gate, f.Message)
	if f.Seed != nil {
		fmt.Fprintf(&b, "\n  On the task of seed %d, in the %s view.", *f.Seed, f.View)
	} else if f.View != "" {
		fmt.Fprintf(&b, "\n  On the pinned task, in the %s view.", f.View)
	}
	if f.Public != nil {
		fmt.Fprintf(&b, "\n  Start was given %s", f.Public)
	}
	for i, s := range f.Calls {
		if skipped := len(f.Calls) - mostCallsShown; i < skipped {
			if i == 0 {
				fmt.Fprintf(&b, "\n  (calls 1 to %d are left out)", skipped)
			}
			continue
		}
		fmt.Fprintf(&b, "\n  %d. %s %s", i+1, s.Tool, clip(string(s.Arguments), mostTextShown))
		if s.Move != nil {
			fmt.Fprintf(&b, "\n     made the move %s, with the reply %s", s.Move, clip(string(abi.Accepted(s.Revealed)), mostTextShown))
		}
		fmt.Fprintf(&b, "\n     -> %s", clip(s.Text(), mostTextShown))
	}
	return b.String()
}

// A finding is a failure with the play that met it, if one did.
type finding struct {
	gate string
	// format identifies the check, so that a shorter play is known to fail alike.
	format  string
	message string
	at      *session
}

func (f *finding) Error() string { return f.message }

func fail(gate, format string, args ...any) *finding {
	return &finding{gate: gate, format: format, message: fmt.Sprintf(format, args...)}
}

func (f *finding) in(s *session) *finding {
	f.at = s
	return f
}

// blame returns the finding in an error, unless it is nil or the host's own.
func blame(err error) (*finding, bool) {
	if fault, ok := errors.AsType[*abi.Fault](err); ok {
		return fail(Runs, "the guest failed in %s: %s", fault.During, clip(fault.Cause, mostTextShown)), true
	}
	return errors.AsType[*finding](err)
}

func (f *finding) report() Failure {
	r := Failure{Gate: f.gate, Message: f.message}
	if s := f.at; s != nil {
		r.View, r.Seed = s.view, s.seed
		if len(s.public) <= mostPublicShown {
			r.Public = s.public
		}
		if s.ep != nil {
			r.Calls = s.ep.Steps()
		}
	}
	return r
}

// shrinkBudget bounds the calls that are spent on shortening one play.
const shrinkBudget = 20_000

// shrink drops runs of actions, then single ones, for as long as the play still
// fails the same check.
func (f *finding) shrink() *finding {
	if f.at == nil || f.at.past == nil {
		return f
	}
	x, script := f.at.x, f.at.script()
	limit := x.tally.calls + shrinkBudget
	for run := len(script); run > 0 && x.ctx.Err() == nil; {
		before := len(script)
		for from := 0; from < len(script) && x.tally.calls < limit; {
			// The last action is the one that fails, so it is tried without the rest first.
			to := max(min(from+run, len(script)-1), from+1)
			if shorter := f.recurs(slices.Concat(script[:from], script[to:])); shorter != nil {
				f, script = shorter, shorter.at.script()
			} else {
				from = to
			}
		}
		if run > 1 || len(script) == before {
			run /= 2
		}
	}
	return f
}

// recurs plays a script from the start, and returns its finding if it is like f.
func (f *finding) recurs(script []action) *finding {
	s := f.at.begun.fork()
	s.plan = f.at.plan
	for _, a := range script {
		if s.ep.Done() {
			break
		}
		if err := s.do(a); err != nil {
			if again, ok := errors.AsType[*finding](err); ok && again.format == f.format {
				return again
			}
			break
		}
	}
	return nil
}

// clip puts a guest's text on one line, and shortens it.
func clip(text string, most int) string {
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return oneLine.Replace(text)
}

var oneLine = strings.NewReplacer("\n", `\n`, "\r", `\r`)

func list(items []string) string {
	if more := len(items) - mostListed; more > 0 {
		return fmt.Sprintf("%s, and %d more", strings.Join(items[:mostListed], ", "), more)
	}
	return strings.Join(items, ", ")
}
