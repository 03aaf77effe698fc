package chat

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/cenkalti/backoff/v5"

	"github.com/orrery/orrery/internal/spend"
)

const (
	mostReplyBytes = 16 << 20
	// No token is shorter than a byte, so a request has at most as many tokens as
	// bytes, besides these that a chat template adds.
	templateTokens = 512
	// bytesPerToken is low, as it is for text full of numbers, so an estimate errs towards more tokens.
	bytesPerToken = 3
)

// send makes one request, and tries it again after each outage.
func (c *Client) send(ctx context.Context, request Request, d *dialect) (Reply, error) {
	body, err := c.encode(request, d)
	if err != nil {
		return Reply{}, c.explain(&Error{Kind: ErrRefused, Detail: err.Error()}, 0)
	}
	pace, tries := newPace(ctx, c.Warn), 0
	reply, err := backoff.Retry(ctx, func() (Reply, error) {
		tries++
		reply, err := c.buy(ctx, request, body)
		if failure, ok := errors.AsType[*Error](err); err == nil || ok && pace.retries(failure) {
			return reply, err
		}
		return reply, backoff.Permanent(err)
	}, backoff.WithBackOff(pace), backoff.WithMaxTries(uint(c.settings.Retries)+1), backoff.WithMaxElapsedTime(0))
	failure, failed := errors.AsType[*Error](err)
	switch {
	case err == nil:
		// The reply is paid for, so it is returned even if ctx has just ended.
		return reply, nil
	case ctx.Err() != nil:
		return Reply{}, ctx.Err()
	case failed:
		return Reply{}, c.explain(failure, tries)
	}
	return Reply{}, err
}

// buy makes one try within the budget, and pays for whatever was written, of use or not.
func (c *Client) buy(ctx context.Context, request Request, body []byte) (Reply, error) {
	budget, prices, limit := c.settings.Budget, c.settings.Prices, c.limit(request)
	worst := Usage{Prompt: len(body) + templateTokens, Completion: max(limit, int(c.longest.Load()))}
	release, err := spend.Reserve(ctx, budget, worst.Cost(prices.Input, 0, prices.Output))
	if err != nil {
		return Reply{}, err
	}
	defer release()
	reply, failure := c.try(ctx, request, body)
	if written := int64(reply.Usage.Completion); written > c.longest.Load() {
		c.longest.Store(written)
	}
	p := spend.Payment{ID: rand.Text(), Model: c.settings.Name, Usage: reply.Usage, Estimated: reply.Usage == Usage{}}
	if p.Estimated {
		if failure != nil {
			return Reply{}, failure
		}
		p.Usage = Usage{Prompt: Estimate(request), Completion: reply.Message.size() / bytesPerToken}
	}
	p.Cost = p.Usage.Cost(prices.Input, prices.Cached, prices.Output)
	if err := spend.Record(budget, p); err != nil {
		return Reply{}, err
	}
	if failure != nil {
		return Reply{}, failure
	}
	reply.Payment = p
	return reply, nil
}

// try sends the body once. With a failure, the reply still has any usage that the server gave.
func (c *Client) try(ctx context.Context, request Request, body []byte) (Reply, *Error) {
	response, answer, err := c.post(ctx, body)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return Reply{}, &Error{Kind: ErrOutage, Detail: fmt.Sprintf("no reply within %v", c.settings.Timeout)}
	case err != nil:
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		return Reply{}, &Error{Kind: ErrOutage, Detail: err.Error()}
	case len(answer) > mostReplyBytes:
		return Reply{}, &Error{Kind: ErrRefused, Detail: fmt.Sprintf("its reply is over the limit of %d MiB", mostReplyBytes>>20)}
	}
	reply, failure := c.read(response.StatusCode, answer, request)
	if failure != nil {
		failure.pause = pauseAsked(response.Header, answer)
	}
	return reply, failure
}

func (c *Client) post(ctx context.Context, body []byte) (*http.Response, []byte, error) {
	ctx, cancel := context.WithTimeout(ctx, c.settings.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}, "User-Agent": {"orrery"}}
	if key := c.settings.APIKey; key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	if c.api.sign != nil {
		c.api.sign(request.Header, c.settings.APIKey)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, mostReplyBytes+1))
	return response, answer, err
}

// keepKeyHome does for Anthropic's header what net/http does for Authorization.
func keepKeyHome(next *http.Request, before []*http.Request) error {
	if next.URL.Host != before[0].URL.Host {
		next.Header.Del(keyHeader)
	}
	if len(before) >= 10 {
		return errors.New("it redirects again and again")
	}
	return nil
}

// explain makes a failure fit to be shown: its address has no password or query, and its words no key.
func (c *Client) explain(e *Error, tries int) *Error {
	e.Endpoint, e.Tries = c.url.Scheme+"://"+c.url.Host+strings.TrimSuffix(c.url.Path, c.api.path), tries
	switch key := c.settings.APIKey; {
	case key == "":
	case len(key) < 8:
		// A local server's placeholder, such as "x", is also part of ordinary words.
		e.Detail = regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(key)+`(\W|$)`).ReplaceAllString(e.Detail, "$1[key]$2")
	default:
		e.Detail = strings.ReplaceAll(e.Detail, key, "[key]")
	}
	e.Detail = brief(e.Detail) + c.advice(e)
	return e
}

func (c *Client) advice(e *Error) string {
	switch {
	case c.api != responses && strings.Contains(e.Detail, "v1/responses"):
		return "; this model wants the API called responses"
	case e.Status == http.StatusUnauthorized:
		return "; check " + c.api.keyVariable
	case e.Status == http.StatusNotFound:
		return "; check the model's name, the API, and the base URL, which usually ends in /v1"
	case errors.Is(e, ErrTooLong) && c.settings.MaxTokens > 0:
		return fmt.Sprintf("; the limit of %d tokens for the reply counts too", c.settings.MaxTokens)
	}
	return ""
}
