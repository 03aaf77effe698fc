// Package chat is Orrery's one client of language models.
//
// openai-go sends the requests and paces the retries. Replies are read here, since
// compatible servers stray from the shapes that its types insist on.
package chat

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/orrery/orrery/internal/setting"
	"github.com/orrery/orrery/runtime/model"
)

const (
	defaultTimeout = 10 * time.Minute
	mostReplyBytes = 16 << 20
)

// A Client calls one model. It is safe for concurrent use.
type Client struct {
	settings model.Settings
	service  openai.ChatCompletionService
	endpoint string // for messages: no password and no query
	extra    map[string]json.RawMessage

	// What the server has shown of its dialect.
	newTokenKey    atomic.Bool // it wants max_completion_tokens
	shortReasoning atomic.Bool // it says reasoning, not reasoning_content
}

// New checks the settings. It sends nothing.
func New(s model.Settings) (*Client, error) {
	s.Name, s.APIKey = strings.TrimSpace(s.Name), strings.TrimSpace(s.APIKey)
	s.Timeout = cmp.Or(s.Timeout, defaultTimeout)
	switch {
	case s.Name == "":
		return nil, setting.Error("no model is named", "model")
	case s.Retries < 0 || s.Timeout < 0 || s.MaxTokens < 0:
		return nil, errors.New("retries, the time-out and the token limit cannot be negative")
	case s.Temperature != nil && (!(*s.Temperature >= 0) || math.IsInf(*s.Temperature, 0)):
		return nil, errors.New("the temperature is a number of at least 0")
	case strings.ContainsFunc(s.APIKey, unicode.IsControl):
		return nil, errors.New("the API key holds a line break or another control character")
	}
	base, err := parseBaseURL(s.BaseURL)
	if err != nil {
		return nil, err
	}
	extra, err := parseExtraBody(s.ExtraBody)
	if err != nil {
		return nil, err
	}
	// The default of two idle connections would have concurrent episodes dial for every turn.
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true,
		MaxIdleConnsPerHost: 1024, IdleConnTimeout: time.Minute}
	options := []option.RequestOption{
		option.WithBaseURL(base.String()),
		option.WithHTTPClient(&http.Client{Transport: transport}),
		option.WithMaxRetries(s.Retries),
	}
	for key, values := range base.Query() {
		options = append(options, option.WithQuery(key, values[0]))
	}
	if s.APIKey != "" {
		options = append(options, option.WithAPIKey(s.APIKey))
	}
	return &Client{settings: s, service: openai.NewChatCompletionService(options...),
		endpoint: base.Scheme + "://" + base.Host + base.Path, extra: extra}, nil
}

func parseBaseURL(text string) (*url.URL, error) {
	const like = "such as http://127.0.0.1:8000/v1"
	if text = strings.TrimSpace(text); text == "" {
		return nil, setting.Error("no server is named; give its base URL, "+like, "base-url")
	}
	base, err := url.Parse(text)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return nil, errors.New("the base URL must start with http:// or https:// and name a host, " + like)
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions")
	return base, nil
}

// Complete returns the model's next message. If ctx ends, the error is ctx's;
// any other is an [*Error].
func (c *Client) Complete(ctx context.Context, request Request) (Reply, error) {
	newKey := c.newTokenKey.Load()
	reply, err := c.send(ctx, request, newKey)
	// OpenAI's reasoning models refuse the name that every other server knows.
	if !newKey && errors.Is(err, ErrRefused) && strings.Contains(err.Error(), "max_completion_tokens") {
		if reply, err = c.send(ctx, request, true); err == nil {
			c.newTokenKey.Store(true)
		}
	}
	return reply, err
}

func (c *Client) send(ctx context.Context, request Request, newTokenKey bool) (Reply, error) {
	body, err := c.encode(request, newTokenKey)
	if err != nil {
		return Reply{}, &Error{Kind: ErrRefused, Endpoint: c.endpoint, Detail: err.Error()}
	}
	x := exchange{client: c, turn: len(request.Messages)}
	var unread []byte
	_, err = c.service.New(ctx, openai.ChatCompletionNewParams{}, option.WithMiddleware(x.try),
		option.WithRequestBody("application/json", body), option.WithResponseBodyInto(&unread))
	switch {
	case x.tries > 0 && x.failure == nil:
		// The reply is paid for, so it is returned even if ctx has just ended.
		return x.reply, nil
	case ctx.Err() != nil:
		return Reply{}, ctx.Err()
	case x.failure == nil:
		x.failure = &Error{Kind: ErrRefused, Detail: err.Error()}
	}
	x.failure.Endpoint, x.failure.Tries = c.endpoint, x.tries
	x.failure.Detail = brief(c.redact(x.failure.Detail))
	return Reply{}, x.failure
}

// An exchange is one request and the outcome of its latest try.
type exchange struct {
	client  *Client
	turn    int
	tries   int
	reply   Reply
	failure *Error
}

// try makes one try, and tells openai-go whether to make another. Left to itself
// that would give up at a time-out or a broken body, and retry a hopeless request.
func (x *exchange) try(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	x.tries++
	timeout := x.client.settings.Timeout
	ctx, cancel := context.WithTimeout(request.Context(), timeout)
	defer cancel()
	response, err := next(request.WithContext(ctx))
	var body []byte
	if err == nil {
		body, err = io.ReadAll(io.LimitReader(response.Body, mostReplyBytes+1))
		response.Body.Close()
	}
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("no reply within %v", timeout)
		}
		x.failure = &Error{Kind: ErrOutage, Detail: err.Error()}
		return nil, err
	}
	x.reply, x.failure = x.client.decode(response.StatusCode, body, x.turn)
	response.Body = io.NopCloser(bytes.NewReader(nil))
	response.Header.Set("X-Should-Retry", fmt.Sprint(x.failure != nil && errors.Is(x.failure, ErrOutage)))
	return response, nil
}

// redact removes the key from what a server has echoed.
func (c *Client) redact(text string) string {
	switch key := c.settings.APIKey; {
	case key == "":
		return text
	case len(key) < 8:
		// A local server's placeholder, such as "x", is also part of ordinary words.
		return regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(key)+`(\W|$)`).ReplaceAllString(text, "$1[key]$2")
	default:
		return strings.ReplaceAll(text, key, "[key]")
	}
}
