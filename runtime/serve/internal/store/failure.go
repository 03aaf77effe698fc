package store

import (
	"errors"
	"fmt"
)

// A Failure is for the trainer, and never comes with a reward. What a model did
// wrong is not one: that is a [Reply] with an Error.
type Failure struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (f *Failure) Error() string { return f.Message }

// A Code is a kind of failure. The OpenAPI document lists them.
type Code string

// The kinds of failure.
const (
	Invalid      Code = "invalid"
	Unauthorized Code = "unauthorized"
	Forbidden    Code = "forbidden"
	NotFound     Code = "not_found"
	Conflict     Code = "conflict"
	NotEnded     Code = "not_ended"
	Ended        Code = "ended"
	Gone         Code = "gone"
	TooLarge     Code = "too_large"
	BadBundle    Code = "bad_bundle"
	Host         Code = "host"
	Capacity     Code = "capacity"
	Closing      Code = "closing"
)

// ErrConflict refuses the reuse of a request ID.
var ErrConflict = Failf(Conflict, "this request ID was used for a different request")

var (
	errClosing = Failf(Closing, "the server is shutting down")
	errGone    = Failf(Gone, "the episode has been freed, and only its outcome is kept")
)

// Failf returns a [*Failure].
func Failf(code Code, format string, args ...any) error {
	return &Failure{code, fmt.Sprintf(format, args...)}
}

// FailureOf returns an error as a failure. One that has no code is the host's.
func FailureOf(err error) *Failure {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f
	}
	return &Failure{Host, err.Error()}
}

// recovered turns a panic, which is a bug in a family or the sandbox, into the
// failure of one request. It must be deferred directly.
func recovered(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v", cause)
	}
}
