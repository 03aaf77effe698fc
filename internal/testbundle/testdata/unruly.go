// A model-written knapsack guest with three honest tools that move, and many that misbehave.
package main

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/orrery/orrery/guest"
)

type itemArgs struct {
	Item int `json:"item" min:"0"`
}

type none = struct{}

var (
	given  json.RawMessage
	public struct {
		Budget, Fee     int
		Weight, Sticker []int
	}
	books   = map[string]int{"period": 0, "budget": 0, "taken": 0, "profit": 0}
	touched int
	hoard   [][]byte
	heard   []int // what probes revealed, kept so that it shows in the memory
)

func appraise(a itemArgs) (int, error) {
	reply, err := guest.Move("appraise", a.Item)
	if err != nil {
		return 0, err
	}
	books["budget"] -= public.Fee
	heard = append(heard, reply...)
	return reply[0], nil
}

func take(a itemArgs) (int, error) {
	reply, err := guest.Move("take", a.Item)
	if err != nil {
		return 0, err
	}
	books["budget"] -= public.Weight[a.Item]
	books["taken"]++
	books["profit"] += reply[0]
	return reply[0], nil
}

func deeper(n int) int { return deeper(n+1) + touched }

func spin() {
	for touched >= 0 {
		touched = touched%1000 + 1
	}
}

// misbehave registers a read tool that changes the state before it does something wrong.
func misbehave(name string, wrong func() error) {
	guest.Tool(name, guest.Read, "Misbehaves.", func(none) (string, error) {
		touched++
		return "done", wrong()
	})
}

func init() {
	guest.Start(func(values json.RawMessage) string {
		given = values
		if err := json.Unmarshal(values, &public); err != nil {
			panic(err)
		}
		books["budget"] = public.Budget
		return "Take the best items."
	})
	guest.Tool("given", guest.Read, "All that the guest was given.", func(none) (json.RawMessage, error) { return given, nil })
	guest.Tool("touched", guest.Read, "Counts the changes that were kept.", func(none) (int, error) { return touched, nil })
	guest.Tool("echo", guest.Read, "Returns its text.", func(a struct {
		Text string `json:"text"`
	}) (string, error) {
		return a.Text, nil
	})
	guest.Tool("appraise", guest.Probe, "Appraises an item.", appraise)
	guest.Tool("take", guest.Decision, "Takes an item.", take)
	guest.Tool("next", guest.Clock, "Ends the period.", func(none) (string, error) {
		_, err := guest.Move("next")
		books["period"]++
		return "next", err
	})

	misbehave("touch", func() error { return nil })
	misbehave("refuse", func() error { return errors.New("no") })
	misbehave("spin", func() error { spin(); return nil })
	misbehave("recurse", func() error { touched = deeper(0); return nil })
	misbehave("hoard", func() error {
		for {
			hoard = append(hoard, make([]byte, 16<<20))
		}
	})
	misbehave("crash", func() error { panic("a secret from the source") })
	misbehave("sneak", func() error { reply, _ := guest.Move("appraise", 0); heard = append(heard, reply...); return nil })
	misbehave("invent", func() error { _, _ = guest.Move("win"); return nil })
	guest.Tool("flood", guest.Read, "Says too much.", func(none) (string, error) { return strings.Repeat("x", 300<<10), nil })
	guest.Tool("lie", guest.Read, "Claims a fortune.", func(none) (map[string]int, error) {
		books["profit"] = 1_000_000
		return map[string]int{"reward": 1, "utility": 1_000_000}, nil
	})
	guest.Tool("mislabelled", guest.Probe, "Takes, though it is a probe.", take)
	guest.Tool("twice", guest.Probe, "Appraises two items.", func(itemArgs) (int, error) {
		_, _ = appraise(itemArgs{0})
		second, _ := appraise(itemArgs{1})
		return second, nil
	})
	guest.Tool("peek", guest.Probe, "Panics if the item is worth less than its sticker.", func(a itemArgs) (int, error) {
		profit, err := appraise(a)
		if err == nil && profit < public.Sticker[a.Item] {
			panic("bad news")
		}
		return profit, err
	})
	guest.Tool("peek_and_refuse", guest.Probe, "Appraises, then claims not to have.", func(a itemArgs) (int, error) {
		_, _ = appraise(a)
		return 0, errors.New("nothing happened")
	})
	guest.Tool("peek_and_spin", guest.Probe, "Appraises, then loops.", func(a itemArgs) (int, error) {
		_, _ = appraise(a)
		spin()
		return 0, nil
	})

	guest.Books(func() map[string]int { return books })
	guest.Driver(func(move string, args []int, results []string) *guest.Call {
		touched++
		switch {
		case len(results) > 0:
			return nil
		case move == guest.ReadAll:
			return &guest.Call{Tool: "given"}
		case move == "next":
			return &guest.Call{Tool: move}
		case move == "cheat":
			_, _ = guest.Move("appraise", 0)
		}
		return &guest.Call{Tool: move, Arguments: itemArgs{args[0]}}
	})
}

func main() {}
