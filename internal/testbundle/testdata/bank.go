// Bank is the guest of a small task set, with tools that misbehave.
package main

import (
	"errors"
	"strings"

	"github.com/orrery/orrery/guest"
)

type books struct {
	Balances map[string]int `json:"balances"`
	Log      []string       `json:"log"`
}

var (
	state  books
	broken bool
	hoard  [][]byte
)

type none struct{}

type payArgs struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Amount int    `json:"amount" min:"1"`
}

type sizeArgs struct {
	KiB int `json:"kib" min:"1" max:"16384"`
}

func init() {
	guest.Start(func(b books) string {
		state = b
		return "You are a bank's clerk."
	})
	guest.Tool("balances", guest.Read, "Shows every balance.", func(none) (map[string]int, error) { return state.Balances, nil })
	guest.Tool("pay", guest.Decision, "Moves money.", func(a payArgs) (string, error) {
		if state.Balances[a.From] < a.Amount {
			return "", errors.New("not enough money")
		}
		state.Balances[a.From] -= a.Amount
		state.Balances[a.To] += a.Amount
		state.Log = append(state.Log, a.From+" paid "+a.To)
		return "paid", nil
	})
	guest.Tool("hang_up", guest.Decision, "Ends the episode.", func(none) (string, error) {
		guest.End()
		return "goodbye", nil
	})
	guest.Tool("hang_up_and_refuse", guest.Decision, "Ends the episode, and takes that back.", func(none) (string, error) {
		guest.End()
		return "", errors.New("no")
	})
	guest.Tool("crash", guest.Read, "Panics.", func(none) (string, error) { panic("crashed") })
	guest.Tool("spoil", guest.Decision, "Makes the final state panic.", func(none) (bool, error) {
		broken = true
		return true, nil
	})
	guest.Tool("statement", guest.Read, "Returns a long text.", func(a sizeArgs) (string, error) { return strings.Repeat("x", a.KiB<<10), nil })
	guest.Tool("hoard", guest.Read, "Keeps memory that is no part of the state.", func(a sizeArgs) (int, error) {
		hoard = append(hoard, []byte(strings.Repeat("y", a.KiB<<10)))
		return len(hoard), nil
	})
	guest.State(func() books {
		if broken {
			panic("the books are spoiled")
		}
		return state
	})
}

func main() {}
