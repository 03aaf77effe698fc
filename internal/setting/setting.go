// Package setting ties an error to the settings that would mend it. A library's
// errors name no flags; the command adds those that it has for these settings.
package setting

import "errors"

type concern struct {
	error
	names []string
}

func (c concern) Unwrap() error { return c.error }

// Concerns returns err, with the same text, tied to the named settings.
func Concerns(err error, names ...string) error { return &concern{err, names} }

// Error is [Concerns] for a new error.
func Error(text string, names ...string) error { return Concerns(errors.New(text), names...) }

// Of returns the settings that an error is tied to.
func Of(err error) []string {
	if c, ok := errors.AsType[*concern](err); ok {
		return c.names
	}
	return nil
}
