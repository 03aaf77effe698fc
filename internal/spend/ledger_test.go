package spend_test

import (
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/orrery/orrery/internal/spend"
	"github.com/orrery/orrery/internal/testenv"
)

func TestOnlyATornLastLineIsDropped(t *testing.T) {
	const a, b = `{"id":"a","cost":1}`, `{"id":"b","cost":2}`
	open := func(text string) (*spend.Ledger, error) {
		return spend.Open(testenv.Write(t, filepath.Join(t.TempDir(), "spending"), text), 0)
	}
	for text, want := range map[string]float64{a + "\r\n" + b: 3, a + "\n" + b[:9]: 1, a + "\n" + a + "\n": 1} {
		if _, _, cost := testenv.Must(open(text))(t).Spent(); cost != want {
			t.Errorf("%q adds up to %v, want %v", text, cost, want)
		}
	}
	for _, text := range []string{a + "\r" + b + "\r", a[:9] + "\n" + b} {
		_, err := open(text)
		testenv.WantError(t, err, "spending:1: this is not a payment")
	}
}

func TestTheCapWaitsForRequestsUnderWay(t *testing.T) {
	path := filepath.Join(t.TempDir(), "spending")
	synctest.Test(t, func(t *testing.T) {
		l := testenv.Must(spend.Open(path, 1))(t)
		release := testenv.Must(spend.Reserve(t.Context(), l, 0.5))(t)
		refusals := make(chan error, 2)
		for _, most := range []float64{2, 0.1} {
			go func() {
				_, err := spend.Reserve(t.Context(), l, most)
				refusals <- err
			}()
			synctest.Wait()
		}
		if len(refusals) > 0 {
			t.Fatalf("with a request under way, one got %v", <-refusals)
		}
		release()
		for range 2 {
			if err := <-refusals; !errors.Is(err, spend.ErrCap) {
				t.Errorf("got %v", err)
			}
		}
	})
}
