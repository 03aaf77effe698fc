package rollout_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/rollout"
)

func TestShardsInOrderAreTheWholeRun(t *testing.T) {
	o := twelve(t)
	_, whole := run(t, o)
	o.Force = true
	for _, count := range []int{4, 7} {
		var joined []byte
		for index := range count {
			o.Shard.Index, o.Shard.Count = index+1, count
			if s := testenv.Must(rollout.Run(t.Context(), o))(t); s.Episodes%o.Repeat != 0 {
				t.Errorf("shard %v has %d episodes, which splits a group", o.Shard, s.Episodes)
			}
			joined = append(joined, testenv.Must(os.ReadFile(o.Out))(t)...)
		}
		if !bytes.Equal(joined, whole) {
			t.Errorf("%d shards differ from one run", count)
		}
	}
}

func TestShardsTileARunEvenly(t *testing.T) {
	for jobs := range 20 {
		for count := 1; count < 25; count++ {
			next := 0
			for index := 1; index <= count; index++ {
				from, to, err := rollout.Shard{Index: index, Count: count}.Range(jobs)
				if size := to - from; err != nil || from != next || size < jobs/count || size > jobs/count+1 {
					t.Fatalf("shard %d/%d of %d jobs is %d to %d, after %d: %v", index, count, jobs, from, to, next, err)
				}
				next = to
			}
			if next != jobs {
				t.Fatalf("%d shards of %d jobs end at %d", count, jobs, next)
			}
		}
	}
}
