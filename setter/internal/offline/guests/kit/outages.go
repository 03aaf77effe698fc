package kit

import "encoding/json"

const busy = "[[The system is busy|The line to the back office dropped|The records are locked for a moment]], so nothing was done and nothing was charged. " +
	"This will pass: make the same call again."

// turnedAway is the calls that have found the system busy since the last move. An agent
// that makes several calls in a turn makes them all again, so the latest is not enough.
var turnedAway []string

// isBusy turns a call away the first time that it is made, at every fifth move from the second on.
// The agent must be told in a result, since an error would roll back the note that it was.
func isBusy(tool string, arguments any) bool {
	if moveCount%5 != 1 {
		return false
	}
	spelt, _ := json.Marshal(arguments) // they came from JSON
	call := tool + lower(string(spelt))
	for _, earlier := range turnedAway {
		if earlier == call {
			return false
		}
	}
	// The list is bounded, since an agent may vary a call for ever.
	turnedAway = append(turnedAway[max(len(turnedAway)-63, 0):], call)
	return true
}
