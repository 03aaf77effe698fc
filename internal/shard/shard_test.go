package shard

import "testing"

func TestShardsTileARunEvenly(t *testing.T) {
	for jobs := range 20 {
		for count := 1; count < 25; count++ {
			next := 0
			for index := 1; index <= count; index++ {
				from, to := Shard{index, count}.Range(jobs)
				if size := to - from; from != next || size < jobs/count || size > jobs/count+1 {
					t.Fatalf("shard %d/%d of %d jobs is %d to %d, after %d", index, count, jobs, from, to, next)
				}
				next = to
			}
			if next != jobs {
				t.Fatalf("%d shards of %d jobs end at %d", count, jobs, next)
			}
		}
	}
}

func TestParse(t *testing.T) {
	if s, err := Parse(" 2 / 3"); err != nil || s != (Shard{2, 3}) {
		t.Errorf("got %v, %v", s, err)
	}
	for _, text := range []string{"", "2", "0/0", "0/3", "4/3", "-1/3", "1/0", "1/2/3", "a/b", "1/1000001"} {
		if s, err := Parse(text); err == nil {
			t.Errorf("%q gave %v", text, s)
		}
	}
}
