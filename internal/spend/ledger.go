package spend

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/orrery/orrery/internal/files"
)

const ledgerLimit = 1 << 30

// ErrCap is a request that was not sent, since it could have cost too much.
var ErrCap = errors.New("the spending cap is reached")

// A Ledger holds spending under a cap. It lists every payment in a file of its own, since
// what was paid for can be unfinished, replaced or removed.
//
// Its methods are public, as those of model.Budget. The rest of its work is in functions.
type Ledger struct {
	path string
	cap  float64 // or 0 for none

	mu            sync.Mutex
	paid          map[string]bool
	input, output int64
	spent         float64
	held          float64       // for the requests under way
	settled       chan struct{} // closed when one of them ends
	refused       float64       // the worst case of the first request that did not fit
}

// Open reads what has been spent. The file need not exist.
func Open(path string, cap float64) (*Ledger, error) {
	if !IsAmount(cap) {
		return nil, fmt.Errorf("a spending cap is a number of at least 0, not %v", cap)
	}
	l := &Ledger{path: path, cap: cap, paid: map[string]bool{}, settled: make(chan struct{})}
	text, err := files.ReadText(l.path, ledgerLimit)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	} else if err != nil {
		return nil, err
	}
	var whole []Payment
	number := 0
	for line := range strings.Lines(text) {
		number++
		var p Payment
		switch err := json.Unmarshal([]byte(line), &p); {
		case err == nil && p.ID != "" && p.Cost >= 0:
			if l.add(p) {
				whole = append(whole, p)
			}
		case strings.TrimSpace(line) == "":
		case strings.ContainsAny(line, "\r\n") || !strings.HasPrefix(`{"id":"`, line[:min(len(line), 7)]):
			return nil, fmt.Errorf("%s:%d: this is not a payment, so what has been spent is unknown; mend or remove the line", l.path, number)
		}
		// Otherwise a killed run tore the last line.
	}
	// Lines will be appended, so the file must be UTF-8 and end with a whole one.
	return l, files.Replace(l.path, true, func(w io.Writer) error {
		for _, p := range whole {
			if err := json.NewEncoder(w).Encode(p); err != nil {
				return err
			}
		}
		return nil
	})
}

// Spent totals every payment in the file: the tokens sent, the tokens written, and their cost.
func (l *Ledger) Spent() (input, output int64, cost float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.input, l.output, l.spent
}

func (l *Ledger) add(p Payment) (isNew bool) {
	if l.paid[p.ID] {
		return false
	}
	l.paid[p.ID], l.spent = true, Round(l.spent+p.Cost)
	l.input, l.output = l.input+int64(p.Prompt), l.output+int64(p.Completion)
	return true
}

// Capped reports whether there is a ledger, and it has a cap.
func Capped(l *Ledger) bool { return l != nil && l.cap > 0 }

// Record counts a payment, unless it has been counted or there is no ledger.
func Record(l *Ledger, p Payment) error {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.add(p) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(l.path), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(f).Encode(p), f.Sync(), f.Close())
}

// Reserve sets aside the most that a request can cost, waiting for others to end if it must.
// Call release once the real cost is recorded.
//
// Once a request does not fit, none does. The error waits for those under way: it will stop
// the run, and a request that is dropped is charged for but brings no count.
func Reserve(ctx context.Context, l *Ledger, most float64) (release func(), err error) {
	if !Capped(l) {
		return func() {}, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.refused > 0 || Round(l.spent+l.held+most) > l.cap {
		if l.refused == 0 && Round(l.spent+most) > l.cap {
			l.refused = most
		}
		if l.held == 0 {
			return nil, fmt.Errorf("%w: %s of %s is spent, and the next request could cost up to %s; raise the cap to go on",
				ErrCap, money(l.spent), money(l.cap), money(l.refused))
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
	l.held = Round(l.held + most)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.held = Round(l.held - most)
		close(l.settled)
		l.settled = make(chan struct{})
	}, nil
}
