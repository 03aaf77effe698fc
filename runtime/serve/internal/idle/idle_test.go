package idle

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestATimerFiresOnceAPeriodAfterItsLastTouch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var used, stopped Timer
		var fired atomic.Int32
		used.Start(time.Hour, func() { fired.Add(1) })
		stopped.Start(time.Hour, func() { t.Error("a stopped timer fired") })
		stopped.Stop()
		for range 5 {
			time.Sleep(59 * time.Minute)
			used.Touch()
		}
		for _, after := range []struct {
			wait time.Duration
			want int32
		}{{time.Hour - 1, 0}, {1, 1}, {9 * time.Hour, 1}} {
			time.Sleep(after.wait)
			synctest.Wait()
			if got := fired.Load(); got != after.want {
				t.Errorf("after %v more it had fired %d times, want %d", after.wait, got, after.want)
			}
		}
	})
}
