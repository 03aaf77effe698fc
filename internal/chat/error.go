package chat

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// The kinds of [Error], for errors.Is.
var (
	// ErrOutage is a failure that outlasted the retries, and says nothing of the model.
	ErrOutage = errors.New("the model's server is unavailable")
	// ErrRefused is a request that would fail again: a wrong key, model, URL or setting.
	ErrRefused = errors.New("the model's server refused the request")
	// ErrTooLong is a request that a shorter conversation or reply would mend.
	ErrTooLong = errors.New("the conversation does not fit the model's context")
)

// An Error is a request that got no reply.
type Error struct {
	Kind     error
	Endpoint string
	Status   int // of HTTP, or 0
	Tries    int
	Detail   string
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
	advice := ""
	switch e.Status {
	case http.StatusUnauthorized:
		advice = "; check OPENAI_API_KEY"
	case http.StatusNotFound:
		advice = "; check the model's name, and the base URL, which usually ends in /v1"
	}
	return fmt.Sprintf("%v (%s): %s%s", e.Kind, facts, e.Detail, advice)
}

// tooLong matches how OpenAI, vLLM, SGLang, llama.cpp, TGI, Anthropic and Gemini say it.
var tooLong = regexp.MustCompile(`(?i)context[ _](length|size|window)|maximum model length|max_model_len|` +
	`(prompt|input) is too long|exceeds the maximum (number of tokens|allowed length)|max_new_tokens. must be <=`)

// failed makes the error for a status and the body that came with it.
func failed(status int, body []byte) *Error {
	e := &Error{Kind: ErrRefused, Status: status, Detail: string(body)}
	for _, path := range []string{"error.message", "0.error.message", "error", "message", "detail"} {
		if found := gjson.GetBytes(body, path); found.Type == gjson.String {
			e.Detail = found.Str
			break
		}
	}
	switch {
	case status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status == http.StatusConflict:
		e.Kind = ErrOutage
	case status >= 500:
		// llama.cpp also says "context size exceeded" here, when other requests have filled its cache.
		e.Kind = ErrOutage
	case status == http.StatusRequestEntityTooLarge || tooLong.Match(body):
		e.Kind = ErrTooLong
	}
	return e
}

// brief fits a server's words on a line.
func brief(text string) string {
	if text = strings.Join(strings.Fields(text), " "); text == "" {
		return "no reason given"
	}
	return fmt.Sprintf("%.500s", text)
}
