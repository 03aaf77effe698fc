package chat

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// The kinds of [Error], for errors.Is.
var (
	// ErrOutage is a failure that outlasted the retries, and says nothing of the model.
	ErrOutage = errors.New("the model's server is unavailable")
	// ErrFiltered is a request or a reply that the server would not let pass. Nor does that judge the model's play.
	ErrFiltered = errors.New("the server's content filter stopped the reply")
	// ErrGarbled is the model's mistake: it kept writing what its server could not parse.
	ErrGarbled = errors.New("the model's server could not parse what the model wrote")
	// ErrTooLong is a request that a shorter conversation or reply would mend.
	ErrTooLong = errors.New("the conversation does not fit the model's context")
	// ErrRefused is a request that would fail again: a wrong key, model, URL or setting.
	ErrRefused = errors.New("the model's server refused the request")
)

// An Error is a request that got no reply.
type Error struct {
	Kind     error
	Endpoint string
	Status   int // of HTTP, or 0
	Tries    int
	Detail   string

	words string        // all that the server says of the cause
	pause time.Duration // that the server asks for
}

func (e *Error) Unwrap() error { return e.Kind }

func (e *Error) Error() string {
	facts := e.Endpoint
	if e.Status != 0 {
		facts += fmt.Sprintf(", HTTP %d", e.Status)
	}
	if e.Tries > 1 {
		facts += fmt.Sprintf(", %d tries", e.Tries)
	}
	return fmt.Sprintf("%v (%s): %s", e.Kind, facts, e.Detail)
}

// brief fits a server's words on a line.
func brief(text string) string {
	if text = strings.Join(strings.Fields(text), " "); text == "" {
		return "no reason given"
	}
	return fmt.Sprintf("%.500s", text)
}
