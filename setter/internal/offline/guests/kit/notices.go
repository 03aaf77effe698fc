package kit

import (
	"strconv"
	"strings"

	"github.com/orrery/orrery/guest"
)

//story:notice notice|memo|bulletin

// A posting is one {notice}.
type posting struct {
	text string
	// reply is what it asks for, if anything, and lookUp is set if that is in {list}_{parties}.
	reply  string
	lookUp bool
}

var (
	postings []posting
	// awaited is the reply without which no move can be made, if any.
	awaited string
	// trail follows the moves so far, so that what {a notice} asks differs from play to play.
	trail int
)

const (
	noticeArrived  = " {A notice} has come in: see {list}_{notices}."
	noticeAnswered = "Your reply is accepted, and work can go on."
	noticeHolds    = " Work is on hold until you send it with answer_{notice}."
)

var plainNews = [...]string{
	"The car park is being resurfaced this week. No reply is needed.",
	"The fire alarm will be tested at noon. No reply is needed.",
	"The canteen has a new menu. No reply is needed.",
}

// postNotice follows a move, and returns what its result says of any {notice}. The gaps between them double, so a long play has few.
func postNotice(message string) string {
	trail = stir(trail, message+contacts[0])
	if JobOver || moveCount+1 != 2<<len(postings) {
		return ""
	}
	party := trail / 3 % parties.Len
	var p posting
	switch {
	case len(postings)%3 == 1:
		p.text = plainNews[trail%len(plainNews)]
	case trail%3 == 0:
		code := issueCode("JOB-", trail)
		p = posting{"[[The front office has|The planners have]] given this work the new job code " + code + ". Confirm that code." + noticeHolds, code, false}
	case trail%3 == 1:
		p = posting{"The accounts office needs the name of the contact at the {party} " + parties.Key(party) + "." + noticeHolds, contacts[party], true}
	default:
		p = posting{"The auditors need the town of the {party} " + parties.Key(party) + "." + noticeHolds, towns[party], true}
	}
	postings, awaited = append(postings, p), p.reply
	if awaited == "" {
		return noticeArrived + " It needs no reply."
	}
	return noticeArrived + " Any further work is on hold until you answer it."
}

type replyArgs struct {
	Reply string `json:"reply" doc:"Only the code, the name or the town that the {notice} asks for."`
}

func offerNotices() {
	guest.Tool("{list}_{notices}", guest.Read, "Shows the {notices} that have come in, newest first.", showNotices)
	guest.Tool("answer_{notice}", guest.Read, "Sends the reply that the latest {notice} asks for. It costs nothing.", func(a replyArgs) (any, error) {
		switch {
		case awaited == "":
			return nil, rebuke("No {notice} is waiting for a reply.")
		case !same(strings.TrimSpace(a.Reply), awaited):
			return nil, rebuke("That is not what the latest {notice} asks for; {list}_{notices} shows it. Send only the code, the name or the town, in full.")
		}
		awaited = ""
		return present(noticeAnswered, nil, nil), nil
	})
}

func showNotices(p Paging) (any, error) {
	return p.show("{Notices}, newest first", nil, len(postings), func(i int) []Field {
		at, state := len(postings)-1-i, "closed"
		if i == 0 && awaited != "" {
			state = "waiting for your reply"
		}
		return []Field{TextField("{notice}", "MSG-"+strconv.Itoa(at+1)), TextField("status", state), TextField("text", "“"+strings.TrimSuffix(postings[at].text, ".")+"”")}
	})
}

// driveNotice returns the next call that {a notice} needs before a move, or else the results since it was answered.
func driveNotice(results []string) (*guest.Call, []string) {
	n := len(results)
	switch {
	case awaited == "" || n > 0 && strings.Contains(results[n-1], noticeArrived):
		for i, result := range results {
			if strings.Contains(result, noticeAnswered) {
				return nil, results[i+1:]
			}
		}
		return nil, results
	case n == 0:
		return &guest.Call{Tool: "{list}_{notices}"}, nil
	case n == 1 && postings[len(postings)-1].lookUp:
		return &guest.Call{Tool: parties.Tool}, nil
	}
	return &guest.Call{Tool: "answer_{notice}", Arguments: replyArgs{awaited}}, nil
}
