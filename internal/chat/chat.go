// Package chat is Orrery's one client of language models, in all three of their APIs.
//
// No provider's library is used: compatible servers stray from the shapes that those insist
// on, and a message has to go back with fields that no library knows.
package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/runtime/model"
)

// resamples is how many more replies are asked for after one that the server could not parse.
const resamples = 2

// A Client calls one model. It is safe for concurrent use.
type Client struct {
	// Warn, if set before the first request, is told of long pauses.
	Warn func(string)

	settings model.Settings
	api      *api
	url      *url.URL
	extra    map[string]json.RawMessage
	http     *http.Client

	dialect atomic.Pointer[dialect]
	// longest is the most tokens that a reply has had. Some servers' limits leave out the reasoning.
	longest atomic.Int64
}

// New checks the settings. It sends nothing.
func New(s model.Settings) (*Client, error) {
	c := &Client{http: &http.Client{
		// The default of two idle connections would have concurrent episodes dial for every turn.
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 1024, IdleConnTimeout: time.Minute},
		CheckRedirect: keepKeyHome,
	}}
	c.dialect.Store(new(dialect))
	if err := c.configure(s); err != nil {
		return nil, err
	}
	return c, nil
}

// Complete returns the model's next message. If ctx ends, the error is ctx's; any other is
// an [*Error], or comes from the budget.
func (c *Client) Complete(ctx context.Context, request Request) (Reply, error) {
	known := c.dialect.Load()
	d, garbled := known, 0
	for {
		reply, err := c.send(ctx, request, d)
		failure, failed := errors.AsType[*Error](err)
		if !failed {
			if err == nil {
				c.dialect.CompareAndSwap(known, d)
			}
			return reply, err
		}
		switch next := d.after(failure, c.api, request); {
		case next != nil:
			d = next
		case errors.Is(err, ErrGarbled) && garbled < resamples:
			garbled++
		case request.MaxTokens > 0 && (errors.Is(err, ErrTooLong) || errors.Is(err, ErrRefused)):
			request.MaxTokens = 0
		default:
			return Reply{}, err
		}
	}
}

// limit returns the bound on a reply's tokens, or 0 for none.
func (c *Client) limit(request Request) int {
	a, b := request.MaxTokens, c.settings.MaxTokens
	return min(cmp.Or(a, b), cmp.Or(b, a))
}

func (c *Client) encode(request Request, d *dialect) ([]byte, error) {
	request.MaxTokens = c.limit(request)
	body := c.api.encode(request, d)
	body["model"] = c.settings.Name
	if len(request.Tools) > 0 {
		tools := make([]object, len(request.Tools))
		for i, t := range request.Tools {
			tools[i] = c.api.tool(t)
		}
		body["tools"] = tools
	}
	if c.settings.Temperature != nil {
		body["temperature"] = *c.settings.Temperature
	}
	for key, value := range c.extra {
		if body[key] = value; string(value) == "null" {
			delete(body, key)
		}
	}
	return jsontext.Line(body)
}
