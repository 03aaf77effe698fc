package shop_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/shop"
	"github.com/orrery/orrery/mechanisms/scheduling"
	"github.com/orrery/orrery/mechanisms/tardiness"
)

// decode solves public values whose estimates are the true durations.
func decode(t *testing.T, f *mechanisms.Family, rules mechanisms.Rules, p shop.Public) (*mechanisms.Task, error) {
	t.Helper()
	data, err := json.Marshal(map[string]any{
		"family": f.Name, "version": f.Version, "rules": rules, "public": p, "hidden": map[string]any{"duration": p.Estimate},
	})
	if err != nil {
		t.Fatal(err)
	}
	return f.Decode(data)
}

// cheapest tries every order of the jobs not in done, by the brief's own words.
func cheapest(p *shop.Public, countLate bool, done uint, clock int64) int64 {
	if done == 1<<len(p.Weight)-1 {
		return 0
	}
	least, fees := int64(math.MaxInt64), int64(0)
	for j, weight := range p.Weight {
		if done>>j&1 != 0 || p.After != nil && p.After[j] >= 0 && done>>p.After[j]&1 == 0 {
			continue
		}
		finish := clock + p.Estimate[j]
		if p.Release != nil {
			finish = max(clock, p.Release[j]) + p.Estimate[j]
		}
		units := finish
		if p.Due != nil {
			units = max(finish-p.Due[j], 0)
		}
		if countLate {
			units = min(units, 1)
		}
		least = min(least, weight*units+cheapest(p, countLate, done|1<<j, finish))
		if p.Fee != nil {
			fees += p.Fee[j]
		}
	}
	if p.Fee != nil {
		return min(least, fees)
	}
	return least
}

// These tasks are unlike the drawn ones: many ties, long chains and long waits.
func TestSolversMatchEveryOrder(t *testing.T) {
	const jobs = 7
	r := mechanisms.NewRand("orders")
	numbers := func(used bool, lo, hi int64) (values []int64) {
		for used && len(values) < jobs {
			values = append(values, r.Between(lo, hi))
		}
		return values
	}
	for _, f := range []*mechanisms.Family{scheduling.Family, tardiness.Family} {
		for _, rules := range f.RuleSets() {
			for range 200 {
				p := shop.Public{
					Estimate: numbers(true, 1, 6),
					Weight:   numbers(true, 1, 6),
					After:    numbers(rules["precedence"] == "chains", -1, -1),
					Release:  numbers(rules["release"] == "dates", 0, r.Between(0, 30)),
					Due:      numbers(f == tardiness.Family, 0, 20),
					Fee:      numbers(rules["decline"] == "yes", 0, 12),
				}
				for i, order := 1, r.Perm(jobs); i < len(p.After); i++ {
					if r.Chance(50) {
						p.After[order[i]] = int64(order[i-1])
					}
				}
				task, err := decode(t, f, rules, p)
				if err != nil {
					t.Fatal(err)
				}
				if want := cheapest(&p, rules["lateness"] == "count", 0, 0); task.Optimum() != float64(want) {
					t.Fatalf("%s %+v: got %v, want %d", rules, p, task.Optimum(), want)
				}
			}
		}
	}
}

func TestImpossibleChainsAreRefused(t *testing.T) {
	for want, after := range map[string][]int64{
		"job 1 must follow itself":       {-1, 1, -1},
		"job 0 must follow itself":       {2, 0, 1},
		"jobs 1 and 2 both follow job 0": {-1, 0, 0},
		"jobs 0 and 2 both follow job 1": {1, 2, 1},
	} {
		ones := []int64{1, 1, 1}
		_, err := decode(t, scheduling.Family, mechanisms.Rules{"precedence": "chains"}, shop.Public{Estimate: ones, Weight: ones, After: after})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("after %v: got %v, want %q", after, err, want)
		}
	}
}

func TestQuittingIsChargedAsTheBriefSays(t *testing.T) {
	duration, weight, times := []int64{1, 2, 3}, []int64{1, 10, 100}, []int64{4, 8, 5}
	const horizon = 8 + 2*6
	for _, c := range []struct {
		family *mechanisms.Family
		rules  mechanisms.Rules
		public shop.Public
		want   float64
	}{
		{scheduling.Family, nil, shop.Public{}, 1 + 110*2*6},
		{scheduling.Family, mechanisms.Rules{"release": "dates"}, shop.Public{Release: times}, 5 + 110*horizon},
		{tardiness.Family, nil, shop.Public{Due: times}, 10*(horizon-8) + 100*(horizon-5)},
		{tardiness.Family, mechanisms.Rules{"lateness": "count", "decline": "yes"}, shop.Public{Due: times, Fee: duration}, 110 + 2 + 3},
	} {
		c.public.Estimate, c.public.Weight = duration, weight
		task, err := decode(t, c.family, c.rules, c.public)
		if err != nil {
			t.Fatal(err)
		}
		play := task.Play(mechanisms.Hidden)
		if _, err := play.Move(mechanisms.NewMove("run", 0)); err != nil || play.Utility() != c.want {
			t.Errorf("%s %s: got %v (%v), want %v", c.family.Name, c.rules, play.Utility(), err, c.want)
		}
	}
}
