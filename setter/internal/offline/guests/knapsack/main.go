// {Firm} buys {items} as they come on offer, from one budget.
package main

//story:role buyer|purchasing officer|stock buyer
//story:item lot|consignment|parcel|shipment
//story:party supplier|dealer|wholesaler
//story:period week|day|month
//story:gain [[sector=services?saving|profit]]
//story:buy buy|purchase
//story:appraise appraise|assess|inspect
//story:next close|end|finish

import (
	"strconv"

	"github.com/orrery/orrery/guest"
	"github.com/orrery/orrery/setter/internal/offline/guests/kit"
)

const (
	ruleOffers = "stay"
	ruleTakes  = "capped"
)

var task struct {
	Scale   int   `json:"scale"`
	Budget  int   `json:"budget"`
	Fee     int   `json:"fee"`
	Cap     int   `json:"cap"`
	Period  []int `json:"period"`
	Weight  []int `json:"weight"`
	Sticker []int `json:"sticker"`
}

type record struct {
	profit       int
	known, owned bool
}

var (
	records        []record
	now, periods   int
	budget, earned int
	bought         int
	boughtNow      int
)

func init() {
	kit.Items.Heads = []string{"{places...}"}
	kit.Items.Tails = []string{"{goods...}"}
	kit.HeldByParty("price")
	kit.Catalogue("its {period}, [[records=flat?price, |]]advertised {gain}, true {gain} if known,", standing, details)
	kit.OpenDesk(&task, start, conditions, position)
	kit.Action(guest.Probe, "appraise", "{appraise}_{item}", "Pays the fee to learn the true {gain} of {a item} that is on offer.", kit.OnItem(appraise))
	kit.Decide("take", "{draft}{buy}_{item}", "Buys {a item} that is on offer, paying its price from the budget.", kit.OnItem(buy))
	kit.Action(guest.Clock, "next", "{next}_{period}", "Ends the {period}[[offers=expire?, and its offers with it|]]. Ending the last {period} ends the job.", next)
	guest.Books(func() map[string]int {
		return map[string]int{"period": now, "budget": budget, "taken": bought, "profit": earned}
	})
}

func start() string {
	kit.Money.Scale, kit.Items.Len = task.Scale, len(task.Weight)
	records = make([]record, kit.Items.Len)
	periods, budget = task.Period[kit.Items.Len-1]+1, task.Budget
	text := "Over " + kit.Several(periods, "{periods}") + ", {parties} [[will offer|are offering]] you " + kit.Several(kit.Items.Len, "{items}") +
		" of {goods}. [[Your goal is to|You are asked to]] buy those whose true {gain}s add up to the most. Prices count only against the budget, and are not taken off that sum.\n\n" +
		"You have " + kit.Money.Of(task.Budget) + " for the whole job. " +
		kit.Rule("Buying", "Nothing is ever added to this budget, and what you leave unspent is worth nothing. "+
			"Each {item} is sold whole, at its listed price, [[offers=expire?during its own {period} only|from its own {period} onwards]]. ")
	if ruleTakes == "capped" {
		text += kit.Rule("Buying", "You may buy at most "+kit.Several(task.Cap, "{items}")+" during any one {period}. ")
	}
	return text + kit.Rule("Estimates", "[[Advertised {gain}s are unreliable|Do not trust the advertised {gain}s]]: a true {gain} may be up to 80% higher or lower. ") +
		"{appraise}_{item} shows the true {gain} of {a item} on offer, for " + kit.Money.Of(task.Fee) + " from the same budget.\n\n" +
		kit.Rule("The end of the job", "Call {next}_{period} to move on, at no cost. The job ends when the last {period} does; if you stop sooner, you keep the {gains} made so far.")
}

func conditions() []kit.Field {
	fields := []kit.Field{kit.Money.As("starting budget", task.Budget), kit.Money.As("fee to {appraise} {a item}", task.Fee), kit.CountField("{periods}", periods)}
	if ruleTakes == "capped" {
		fields = append(fields, kit.CountField("purchases allowed each {period}", task.Cap))
	}
	return fields
}

func position() []kit.Field {
	fields := []kit.Field{
		kit.NumberField("current {period}", min(now+1, periods)), kit.Money.As("budget left", budget),
		kit.CountField("{items} bought", bought), kit.Money.As("{gain} so far", earned),
	}
	if ruleTakes == "capped" {
		fields = append(fields, kit.CountField("purchases left this {period}", task.Cap-boughtNow))
	}
	return fields
}

const onOffer = "on offer"

func standing(i int) string {
	switch {
	case records[i].owned:
		return "bought"
	case task.Period[i] > now:
		return "still to come"
	case ruleOffers == "expire" && task.Period[i] < now:
		return "expired"
	}
	return onOffer
}

func details(i int) []kit.Field {
	return []kit.Field{
		kit.NumberField("[[offers=stay?first |]]{period}", task.Period[i]+1), kit.Money.As("price", task.Weight[i]),
		kit.Money.As("advertised {gain}", task.Sticker[i]), trueProfit(i),
	}
}

func trueProfit(i int) kit.Field {
	return kit.Money.As("true {gain}", records[i].profit).OnlyIf(records[i].known)
}

// pay makes a move on {a item} that is on offer, if the budget covers its cost.
func pay(move string, i, cost int) error {
	switch {
	case standing(i) != onOffer:
		return kit.Refuse("Not on offer.", kit.Items.Key(i)+" is not on offer during {period} "+strconv.Itoa(now+1)+": its status is \""+standing(i)+"\".")
	case cost > budget:
		return kit.Refuse("Over budget.", "That costs "+kit.Money.Of(cost)+", and the budget has only "+kit.Money.Of(budget)+" left.")
	}
	reply, err := guest.Move(move, i)
	if err != nil {
		return err
	}
	budget -= cost
	records[i].profit, records[i].known = reply[0], true
	return nil
}

func appraise(i int) (any, error) {
	if records[i].known {
		return nil, kit.Refuse("Already known.", "The true {gain} of "+kit.Items.Key(i)+" is known already: "+kit.Money.Of(records[i].profit)+".")
	}
	if err := pay("appraise", i, task.Fee); err != nil {
		return nil, err
	}
	return kit.Done("[[The valuer has reported on|You have a report on]] "+kit.Items.Key(i)+".", trueProfit(i), kit.Money.As("fee paid", task.Fee))
}

func buy(i int) (any, error) {
	if ruleTakes == "capped" && boughtNow >= task.Cap {
		return nil, kit.Refuse("Limit reached.", "You have reached the limit of "+kit.Several(task.Cap, "{items}")+" for this {period}.")
	}
	if err := pay("take", i, task.Weight[i]); err != nil {
		return nil, err
	}
	records[i].owned = true
	earned += records[i].profit
	bought++
	if ruleTakes == "capped" {
		boughtNow++
	}
	return kit.Done("[[You bought|Bought]] "+kit.Items.Key(i)+".", kit.Money.As("price paid", task.Weight[i]), trueProfit(i))
}

func next(kit.NoArgs) (any, error) {
	if _, err := guest.Move("next"); err != nil {
		return nil, err
	}
	now++
	if ruleTakes == "capped" {
		boughtNow = 0
	}
	if now == periods {
		return kit.DoneForGood("The last {period} is over, and so is the job.")
	}
	return kit.Done("{Period} " + strconv.Itoa(now+1) + " has begun.")
}

func main() {}
