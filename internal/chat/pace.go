package chat

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/tidwall/gjson"
)

// longestPause is the most that is waited. A server that asks for more has a daily quota, and the run stops.
const longestPause = time.Hour

// A pace spaces the tries of one request: further and further apart, or as the server asks.
type pace struct {
	*backoff.ExponentialBackOff
	asked time.Duration
	warn  func(string)
	skip  func(time.Duration)
}

type skipKey struct{}

// SkipPauses returns a context in which each pause is reported and not waited out, for tests.
func SkipPauses(ctx context.Context, report func(time.Duration)) context.Context {
	return context.WithValue(ctx, skipKey{}, report)
}

func newPace(ctx context.Context, warn func(string)) *pace {
	p := &pace{ExponentialBackOff: backoff.NewExponentialBackOff(), warn: warn}
	p.Multiplier = 2
	p.skip, _ = ctx.Value(skipKey{}).(func(time.Duration))
	return p
}

// retries reports whether a failure is worth another try, and notes when.
func (p *pace) retries(e *Error) bool {
	if p.asked = e.pause; p.asked > longestPause {
		e.Detail = fmt.Sprintf("it asks for a pause of %v: %s", p.asked.Round(time.Minute), e.Detail)
	}
	return errors.Is(e, ErrOutage) && p.asked <= longestPause
}

func (p *pace) NextBackOff() time.Duration {
	pause := p.ExponentialBackOff.NextBackOff()
	if p.asked > 0 {
		pause = p.asked
	}
	if p.asked >= time.Minute && p.warn != nil {
		p.warn("the model's server asks for pauses of a minute or more, which are waited out; a lower concurrency may avoid them")
	}
	if p.skip != nil {
		p.skip(pause)
		return 0
	}
	return pause
}

// pauseAsked returns how long a response asks to be left alone. It is not above 0 if it does not say.
func pauseAsked(header http.Header, body []byte) time.Duration {
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(date)
	}
	spellings := []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"}
	if isJSON(body) {
		// Gemini says it in the body.
		spellings = append(spellings, errorIn(gjson.ParseBytes(body)).Get("details.#(retryDelay).retryDelay").Str)
	}
	for _, text := range spellings {
		if pause, err := time.ParseDuration(text); err == nil {
			return pause
		}
	}
	return 0
}
