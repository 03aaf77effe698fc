// Package variety names the ways in which environments of one family and
// rule-set differ: their interface, what they show, the feedback they give, and
// what the job asks beyond the moves. One more axis, dynamics, is a family's rule switches.
package variety

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/orrery/orrery/mechanisms"
)

// An Axis is a kind of shift between environments.
type Axis string

// The axes that a style covers.
const (
	Interface   Axis = "interface"
	Observation Axis = "observation"
	Feedback    Axis = "feedback"
	Job         Axis = "job"
)

// A Switch is one choice of style. Its first option is the plainest.
type Switch struct {
	Name    string
	Axis    Axis
	Options []string
	// Asks holds, for each option, the sentence that asks an LLM setter for it.
	Asks map[string]string
}

func newSwitch(name string, axis Axis, optionsAndAsks ...string) Switch {
	s := Switch{Name: name, Axis: axis, Asks: map[string]string{}}
	for pair := range slices.Chunk(optionsAndAsks, 2) {
		s.Options, s.Asks[pair[0]] = append(s.Options, pair[0]), pair[1]
	}
	return s
}

// Switches lists every switch. A new one goes last, so that what is drawn for the others stays as it was.
var Switches = []Switch{
	newSwitch("commit", Interface,
		"direct", "Each decision takes effect with one tool call.",
		"draft", "Each decision takes two calls: a read tool drafts it, and a decision tool confirms the draft."),
	newSwitch("keys", Interface,
		"ids", "Tools refer to records by short codes, such as LOT-104.",
		"names", "Tools refer to records by their names, which are unique."),
	newSwitch("lists", Interface,
		"long", "A list comes whole, unless it has more than 40 rows: then it comes in pages.",
		"paged", "Every list comes in pages of about six rows, and says how to get the next page."),
	newSwitch("units", Observation,
		"bare", "Results give amounts as bare numbers; the instruction says once what their units are.",
		"labelled", `Results give each amount with its unit, such as "14 crates" or "$120".`),
	newSwitch("format", Observation,
		"json", "Results are JSON objects with named fields.",
		"table", "Results are text: lists are tables with a header row, and other results are labelled lines.",
		"prose", "Results are text in plain sentences."),
	newSwitch("refusals", Feedback,
		"explained", "A refused move says which rule it breaks, with the figures, and what would be allowed.",
		"terse", "A move against the rules is refused in a few words, with no figures; an unknown name or id still gets an error that says what would be right."),
	newSwitch("totals", Feedback,
		"running", "The result of each move also gives the running totals, such as what has been spent so far.",
		"none", "The result of a move gives only its own outcome; totals are in a read tool."),
	newSwitch("records", Job,
		"flat", "The list of the main records shows all of their public values.",
		"linked", "Some public values that the agent needs are shown only in a related record, such as a price in its supplier's record, in a row that names the main record. "+
			"The main list says which related record to open, and the driver opens them all for ReadAll."),
	newSwitch("rules", Job,
		"told", "The instruction states every rule.",
		"filed", "The instruction states only the goal and the fees, and says that the other rules are in a document. "+
			"One read tool lists its sections and another shows a section, and the driver reads them all for ReadAll."),
	newSwitch("notices", Job,
		"none", "No messages arrive during play.",
		"posted", "After the first move, and seldom after that, a move's result says that a notice has come in, which a read tool shows. Some ask for a reply, such as a new job code that they give or a contact's name from a related record, "+
			"and every move is refused with an error until another read tool has been sent it. A notice is true, costs nothing and changes no rule or value. The driver reads and answers a waiting notice before its next move."),
	newSwitch("outages", Job,
		"none", "A call never fails for a passing reason.",
		"passing", "At every fifth move from the second on, a call that would move is turned away once, with no move and no cost, and says that the system is busy and the same call should be made again. "+
			"Say so in a result, not an error, since an error would roll back your note of that call. The driver repeats the call after that result, and only then."),
}

// A Style gives options to switches.
type Style map[string]string

// String gives the style as the command line takes it.
func (s Style) String() string { return mechanisms.Rules(s).String() }

// Check refuses a switch or an option that does not exist.
func (s Style) Check() error {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		at := slices.IndexFunc(Switches, func(sw Switch) bool { return sw.Name == name })
		if at < 0 {
			var names []string
			for _, sw := range Switches {
				names = append(names, sw.Name)
			}
			return fmt.Errorf("there is no style switch %q; the switches are %s", name, strings.Join(names, ", "))
		}
		if options := Switches[at].Options; !slices.Contains(options, s[name]) {
			return fmt.Errorf("the style takes %s=%s, not %q", name, strings.Join(options, " or "), s[name])
		}
	}
	return nil
}

// Draw returns a complete style that keeps the fixed options. It draws for every
// switch, so fixing one leaves the others as they would have been. But to fix all of the interface, observation
// and feedback is to ask for one known guest, as scripts written before there were jobs do, so its job is then plain.
func Draw(r *mechanisms.Rand, fixed Style) (Style, error) {
	if err := fixed.Check(); err != nil {
		return nil, err
	}
	style, whole := Style{}, !slices.ContainsFunc(Switches, func(sw Switch) bool { return sw.Axis != Job && fixed[sw.Name] == "" })
	for _, sw := range Switches {
		if style[sw.Name] = sw.Options[r.Index(len(sw.Options))]; whole {
			style[sw.Name] = sw.Options[0]
		}
	}
	maps.Copy(style, fixed)
	return style, nil
}
