package kit

import (
	"strconv"
	"strings"

	"github.com/orrery/orrery/guest"
)

// MoveArgs are the arguments of a tool that makes a move.
type MoveArgs interface {
	// Put returns the arguments that make a move, or nil if none do.
	Put(args []int) any
}

// NoArgs are the arguments of a tool that takes none.
type NoArgs struct{}

// Put returns no arguments.
func (NoArgs) Put([]int) any { return NoArgs{} }

// Subject says what a draft is about.
func (NoArgs) Subject() ([]Field, error) { return nil, nil }

// A route tells the driver which tool makes a move.
type route struct {
	move, tool string
	arguments  MoveArgs
}

var routes []route

// Action registers the tool that makes a move.
func Action[A MoveArgs](kind guest.Kind, move, tool, doc string, f func(A) (any, error)) {
	var arguments A
	routes = append(routes, route{move, tool, arguments})
	if kind != guest.Read {
		f = attended(tool, f)
	}
	guest.Tool(tool, kind, doc, f)
}

// attended returns a tool that moves, with whatever may hold it up.
func attended[A any](tool string, f func(A) (any, error)) func(A) (any, error) {
	if styleNotices == "none" && styleOutages == "none" {
		return f
	}
	return func(a A) (any, error) {
		if styleNotices == "posted" && awaited != "" {
			return nil, rebuke("Nothing was done: work is on hold until you answer the latest {notice}. See {list}_{notices}.")
		}
		if styleOutages == "passing" && isBusy(tool, a) {
			return present(busy, nil, nil), nil
		}
		return f(a)
	}
}

// DecisionArgs are the arguments of a tool that makes a decision.
type DecisionArgs interface {
	MoveArgs
	// Subject says what a draft is about.
	Subject() ([]Field, error)
}

// The draft that waits to be confirmed, if any, and the number of drafts so far.
var (
	pendingDraft func() (any, error)
	draftCount   int
)

func draftCode() string { return "DRAFT-" + strconv.Itoa(draftCount) }

// Decide registers the tool that [[commit=draft?drafts|makes]] a decision.
func Decide[A DecisionArgs](move, tool, doc string, f func(A) (any, error)) {
	if styleCommit == "direct" {
		Action(guest.Decision, move, tool, doc, f)
	} else {
		Action(guest.Read, move, tool, doc+" Calling this only makes a draft, which confirm_draft carries out.", func(a A) (any, error) {
			subject, err := a.Subject()
			if err != nil {
				return nil, err
			}
			replaced := ""
			if pendingDraft != nil {
				replaced = " It replaces the last draft, which was not carried out."
			}
			draftCount++
			pendingDraft = func() (any, error) { return f(a) }
			return present("[[Drafted|The draft is ready]]; nothing happens until you call confirm_draft."+replaced,
				append(subject, TextField("draft code", draftCode())), nil), nil
		})
	}
}

type draftArgs struct {
	Code string `json:"draft_code" doc:"The code that the draft was given."`
}

// takeDraft removes the waiting draft. If the call then fails, it is rolled back, and the draft stays.
func takeDraft(a draftArgs) (func() (any, error), error) {
	f := pendingDraft
	switch {
	case f == nil:
		return nil, rebuke("No draft is waiting. Make one with a draft_ tool first.")
	case !same(strings.TrimSpace(a.Code), draftCode()):
		return nil, rebuke("That is not the waiting draft, which is " + draftCode() + ".")
	}
	pendingDraft = nil
	return f, nil
}

func confirmDraft(a draftArgs) (any, error) {
	f, err := takeDraft(a)
	if err != nil {
		return nil, err
	}
	return f()
}

func discardDraft(a draftArgs) (any, error) {
	if _, err := takeDraft(a); err != nil {
		return nil, err
	}
	return present("The draft is discarded.", nil, nil), nil
}

// A rebuke is an error in whole sentences, for the agent to read.
type rebuke string

func (r rebuke) Error() string { return string(r) }

// Refuse turns down a move that the rules do not allow.
func Refuse(terse string, explained string) error {
	if styleRefusals == "terse" {
		return rebuke(terse)
	}
	return rebuke(explained)
}

// The latest moves, in a ring, and the number of moves so far.
var (
	journal   [6]string
	moveCount int
)

// Done records a move that was made, and presents its outcome.
func Done(message string, fields ...Field) (any, error) {
	fields, notice := logMove(message, fields)
	return present(message+notice, fields, nil), nil
}

// JobOver is set before the result of a move that says so, since no {notice} may follow that.
var JobOver bool

// DoneForGood is Done for a move that ends the job.
func DoneForGood(message string, fields ...Field) (any, error) {
	JobOver = true
	return Done(message, fields...)
}

// Finish makes a move that only ends the job.
func Finish(move, message string) (any, error) {
	if _, err := guest.Move(move); err != nil {
		return nil, err
	}
	return DoneForGood(message)
}

// logMove notes a move in the journal, and returns the fields of its result and what it says of any notice.
func logMove(message string, fields []Field) ([]Field, string) {
	journal[moveCount%len(journal)] = message
	moveCount++
	if styleTotals == "running" {
		fields = append(fields, totals()...)
	}
	if styleOutages == "passing" {
		turnedAway = nil
	}
	if styleNotices == "posted" {
		return fields, postNotice(message)
	}
	return fields, ""
}

func showJournal(NoArgs) (any, error) {
	return Paging{}.show("Latest actions, newest first", nil, min(moveCount, len(journal)), func(i int) []Field {
		entry := moveCount - 1 - i
		return []Field{NumberField("entry", entry+1), TextField("note", "“"+strings.TrimSuffix(journal[entry%len(journal)], ".")+"”")}
	})
}

// drive returns the next call that a move needs.
func drive(move string, args []int, results []string) *guest.Call {
	if move == guest.ReadAll {
		call := len(results)
		for _, r := range readings {
			if call < r.calls() {
				return &guest.Call{Tool: r.tool, Arguments: r.arguments(call)}
			}
			call -= r.calls()
		}
		return nil
	}
	if styleNotices == "posted" {
		var call *guest.Call
		if call, results = driveNotice(results); call != nil {
			return call
		}
	}
	if styleOutages == "passing" && len(results) > 0 && strings.Contains(results[len(results)-1], busy) {
		results = results[:len(results)-1] // which leads to the same call again
	}
	if styleCommit == "draft" && len(results) == 1 && pendingDraft != nil && strings.Contains(results[0], draftCode()) {
		return &guest.Call{Tool: "confirm_draft", Arguments: draftArgs{draftCode()}}
	}
	for _, r := range routes {
		if r.move == move && len(results) == 0 {
			if arguments := r.arguments.Put(args); arguments != nil {
				return &guest.Call{Tool: r.tool, Arguments: arguments}
			}
		}
	}
	return nil
}
