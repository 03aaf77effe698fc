package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/orrery/orrery/internal/setting"
	"github.com/orrery/orrery/internal/spend"
	"github.com/orrery/orrery/runtime/model"
)

const (
	defaultTimeout = 10 * time.Minute
	// defaultTokens bounds a reply where there must be a bound.
	defaultTokens = 16384
)

// Identity returns the settings as they are stored to tell one run from another.
func Identity(s model.Settings) model.Settings {
	if s.API == model.Chat {
		s.API = ""
	}
	return s
}

func (c *Client) configure(s model.Settings) (err error) {
	s.Name, s.APIKey = strings.TrimSpace(s.Name), strings.TrimSpace(s.APIKey)
	s.Timeout, s.Prices.Cached = cmp.Or(s.Timeout, defaultTimeout), cmp.Or(s.Prices.Cached, s.Prices.Input)
	switch c.api = apis[cmp.Or(s.API, model.Chat)]; {
	case s.Name == "":
		return setting.Error("no model is named", "model")
	case c.api == nil:
		return setting.Error(fmt.Sprintf("there is no API %q; use chat, responses or messages", s.API), "api")
	case s.Retries < 0 || s.Timeout < 0 || s.MaxTokens < 0:
		return errors.New("retries, the time-out and the token limit cannot be negative")
	case s.Temperature != nil && !spend.IsAmount(*s.Temperature):
		return errors.New("the temperature is a number of at least 0")
	case strings.ContainsFunc(s.APIKey, unicode.IsControl):
		return errors.New("the API key holds a line break or another control character")
	}
	if c.url, err = c.api.locate(s.BaseURL); err != nil {
		return err
	}
	if c.extra, err = c.api.parseExtraBody(s.ExtraBody); err != nil {
		return err
	}
	if c.api.needsLimit || spend.Capped(s.Budget) {
		s.MaxTokens = cmp.Or(s.MaxTokens, defaultTokens)
	}
	c.settings = s
	return c.checkPrices()
}

func (c *Client) checkPrices() error {
	p := c.settings.Prices
	for _, price := range []float64{p.Input, p.Output, p.Cached} {
		if !spend.IsAmount(price) {
			return fmt.Errorf("a price is a number of at least 0, not %v", price)
		}
	}
	switch {
	case !spend.Capped(c.settings.Budget):
	case p.Input+p.Output == 0:
		return setting.Error("a spending cap needs prices, of input and of output", "input-price", "output-price")
	case slices.ContainsFunc([]string{"max_tokens", "max_completion_tokens", "max_output_tokens"}, func(key string) bool { return c.extra[key] != nil }):
		return setting.Error("a spending cap must know the token limit; give it as a setting, not in the extra body", "max-tokens")
	}
	return nil
}

// locate returns where requests go.
func (a *api) locate(baseURL string) (*url.URL, error) {
	const like = "such as http://127.0.0.1:8000/v1"
	if baseURL = strings.TrimSpace(baseURL); baseURL == "" {
		return nil, setting.Error("no server is named; give its base URL, "+like, "base-url")
	}
	u, err := url.Parse(baseURL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return nil, errors.New("the base URL must start with http:// or https:// and name a host, " + like)
	}
	base := strings.TrimSuffix(strings.TrimRight(u.Path, "/"), a.path)
	u.Path = strings.TrimSuffix(base, a.version) + a.version + a.path
	return u, nil
}

func (a *api) parseExtraBody(text json.RawMessage) (extra map[string]json.RawMessage, err error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	if json.Unmarshal(text, &extra) != nil {
		return nil, errors.New(`the extra body must be a JSON object, such as {"top_p": 0.9}`)
	}
	for _, key := range append([]string{"model", "tools", "stream"}, a.reserved...) {
		if _, ok := extra[key]; ok {
			return nil, fmt.Errorf("the extra body cannot set %q, which Orrery relies on", key)
		}
	}
	return extra, nil
}
