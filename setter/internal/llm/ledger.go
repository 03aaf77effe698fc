package llm

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/orrery/orrery/internal/chat"
	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/setter/internal/job"
)

const (
	// No token is shorter than a byte, so a request has at most as many tokens as
	// bytes, besides these that a chat template adds.
	templateTokens = 512
	// bytesPerToken errs towards more tokens than code and English take.
	bytesPerToken = 3
)

// A payment is the cost of one reply.
type payment struct {
	ID    string `json:"id"`
	Model string `json:"model"`
	chat.Usage
	// Estimated is set if the server did not count the tokens.
	Estimated bool    `json:"estimated,omitempty"`
	Cost      float64 `json:"cost"`
}

func newPayment(model string, reply chat.Reply, promptBytes int) payment {
	p := payment{ID: rand.Text(), Model: model, Usage: reply.Usage}
	if p.Estimated = p.Usage == (chat.Usage{}); p.Estimated {
		p.Usage = chat.Usage{Prompt: promptBytes / bytesPerToken, Completion: (len(reply.Message.Content) + len(reply.Message.Reasoning)) / bytesPerToken}
	}
	return p
}

// round keeps sums of money free of binary noise.
func round(amount float64) float64 { return math.Round(amount*1e9) / 1e9 }

// A ledger holds a folder's spending under a cap. It lists every payment in a file
// of its own, since bundles and rejects can be replaced or removed.
type ledger struct {
	path string
	cap  float64 // or 0 for none

	mu      sync.Mutex
	paid    map[string]bool
	usage   chat.Usage
	spent   float64
	held    float64       // for the requests under way
	settled chan struct{} // closed when one of them ends
}

func openLedger(path string, cap float64) (*ledger, error) {
	l := &ledger{path: path, cap: cap, paid: map[string]bool{}, settled: make(chan struct{})}
	text, err := files.ReadText(l.path, recordLimit)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	} else if err != nil {
		return nil, err
	}
	var whole strings.Builder
	number := 0
	for line := range strings.Lines(text) {
		number++
		var p payment
		switch err := json.Unmarshal([]byte(line), &p); {
		case err == nil && p.ID != "" && p.Cost >= 0:
			if l.add(p) {
				whole.WriteString(asJSON(p) + "\n")
			}
		case strings.TrimSpace(line) == "":
		case strings.HasSuffix(line, "\n") || !strings.HasPrefix(`{"id":"`, line[:min(len(line), 7)]):
			return nil, fmt.Errorf("%s:%d: this is not a payment, so what has been spent is unknown; mend or remove the line", l.path, number)
		}
		// Otherwise a killed run tore the last line, and its job's notes will supply it again.
	}
	// Lines will be appended, so the file must be UTF-8 and end with a whole one.
	return l, files.Replace(l.path, true, func(w io.Writer) error {
		_, err := io.WriteString(w, whole.String())
		return err
	})
}

func (l *ledger) add(p payment) (isNew bool) {
	if l.paid[p.ID] {
		return false
	}
	l.paid[p.ID], l.spent = true, round(l.spent+p.Cost)
	l.usage.Add(p.Usage)
	return true
}

// record counts a payment, unless it has been counted.
func (l *ledger) record(p payment) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.add(p) {
		return nil
	}
	f, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = io.WriteString(f, asJSON(p)+"\n")
	return errors.Join(err, f.Sync(), f.Close())
}

// reserve sets aside the most that a request can cost, waiting for others to end if
// it must. Call release once the real cost is recorded.
func (l *ledger) reserve(ctx context.Context, most float64) (release func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.cap > 0 && round(l.spent+l.held+most) > l.cap {
		if round(l.spent+most) > l.cap {
			return nil, fmt.Errorf("%w at the spending cap of %s: %s is spent, and the next request could cost up to %s; raise the cap to go on",
				job.ErrStopped, money(l.cap), money(l.spent), money(most))
		}
		settled := l.settled
		l.mu.Unlock()
		select {
		case <-settled:
		case <-ctx.Done():
		}
		if l.mu.Lock(); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	l.held = round(l.held + most)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.held = round(l.held - most)
		close(l.settled)
		l.settled = make(chan struct{})
	}, nil
}

func (l *ledger) totals() (chat.Usage, float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.usage, l.spent
}

func money(amount float64) string { return strconv.FormatFloat(amount, 'f', -1, 64) }
