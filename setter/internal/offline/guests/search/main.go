// {Firm} looks into {items} for {goods}, and takes up one.
package main

//story:role contracts manager|commercial analyst|sourcing lead
//story:item proposal|tender|deal|contract
//story:party supplier|sponsor|partner
//story:worth value
//story:inspect vet|examine|inspect
//story:choose choose|sign|take_up
//story:stop walk_away|end_review|reject_all

import (
	"github.com/orrery/orrery/guest"
	"github.com/orrery/orrery/setter/internal/offline/guests/kit"
	"github.com/orrery/orrery/setter/internal/offline/guests/odds"
)

const (
	ruleRecall = "none"
	ruleChoice = "inspected"
)

var task struct {
	Estimate []int `json:"estimate"`
	Cost     []int `json:"cost"`
	Bands    []int `json:"bands"`
}

type record struct {
	value int
	known bool
}

var (
	records          []record
	latest           int
	chosen           = -1
	inspected, spent int
	earned           int
)

func init() {
	kit.Items.Heads = []string{"{places...}"}
	kit.Items.Tails = []string{"{goods...}"}
	kit.HeldByParty("estimate")
	kit.Catalogue("[[records=flat?its estimated value, |]]the fee to {inspect} it, its true value if known,", standing, details)
	odds.OfferOdds(&task.Bands)
	kit.OpenDesk(&task, start, conditions, position)
	kit.Action(guest.Probe, "inspect", "{inspect}_{item}", "Pays {a item}'s fee to learn its true value.[[recall=none? Any {item} looked into earlier is then withdrawn.|]]", kit.OnItem(inspect))
	kit.Decide("choose", "{draft}{choose}_{item}", "Takes up {a item}[[choice=inspected? that you have looked into|]], earns its true value and ends the job.", kit.OnItem(choose))
	kit.Decide("stop", "{draft}{stop}", "Ends the job with no {item} taken up.", stop)
	guest.Books(func() map[string]int {
		return map[string]int{"inspected": inspected, "spent": spent, "earned": earned}
	})
}

func start() string {
	kit.Items.Len = len(task.Estimate)
	records = make([]record, kit.Items.Len)
	return "[[On your desk are|You have received]] " + kit.Several(kit.Items.Len, "{items}") + " for the supply of {goods}, and you can take up only one. " +
		"[[Your goal is to|You are asked to]] make its true value, less all the fees that you pay, as high as you can.\n\n" +
		"Each {item} has an estimated value and a fee of its own, for which {inspect}_{item} shows its true value. " +
		kit.Rule("Choosing", "You may look into as many as you like, in any order. "+
			"[[choice=inspected?You can take up only {a item} that you have looked into, even if you are sure of its value.|You may also take up {a item} without looking into it, and pay no fee for it.]] "+
			"[[recall=free?One that you have looked into stays available to the end.|There is no going back: one that you have looked into is withdrawn as soon as you look into another.]]") +
		"\n\n" +
		kit.Rule("Estimates", odds.Spread) + "\n\n" +
		kit.Rule("The end of the job", "The job ends when you take one up, or with {draft}{stop}. If you stop without one, you earn nothing and still pay the fees.")
}

func conditions() []kit.Field {
	return []kit.Field{
		kit.CountField("{items}", kit.Items.Len),
		kit.TextField("check before taking one up", "[[choice=inspected?required|optional]]"),
		kit.TextField("return to an earlier {item}", "[[recall=free?allowed|not allowed]]"),
	}
}

func position() []kit.Field {
	return []kit.Field{kit.CountField("{items} looked into", inspected), kit.Money.As("total of fees", spent), kit.Money.As("value earned", earned)}
}

func withdrawn(i int) bool { return records[i].known && i != latest }

func standing(i int) string {
	switch {
	case i == chosen:
		return "taken up"
	case ruleRecall == "none" && withdrawn(i):
		return "withdrawn"
	case records[i].known:
		return "checked"
	}
	return "new"
}

func details(i int) []kit.Field {
	return []kit.Field{
		kit.Money.As("estimate", task.Estimate[i]), kit.Money.As("fee", task.Cost[i]),
		kit.Money.As("true value", records[i].value).OnlyIf(records[i].known || i == chosen),
	}
}

func inspect(i int) (any, error) {
	if records[i].known {
		return nil, kit.Refuse("Already known.", "The true value of "+kit.Items.Key(i)+" is known already: "+kit.Money.Of(records[i].value)+".")
	}
	reply, err := guest.Move("inspect", i)
	if err != nil {
		return nil, err
	}
	records[i] = record{reply[0], true}
	if ruleRecall == "none" {
		latest = i
	}
	inspected++
	spent += task.Cost[i]
	return kit.Done("[[The analysts have reported on|You have a report on]] "+kit.Items.Key(i)+".", details(i)...)
}

func choose(i int) (any, error) {
	if ruleChoice == "inspected" && !records[i].known {
		return nil, kit.Refuse("Not checked.", kit.Items.Key(i)+" has not been looked into. Call {inspect}_{item} first, which costs "+kit.Money.Of(task.Cost[i])+".")
	}
	if ruleRecall == "none" && withdrawn(i) {
		return nil, kit.Refuse("Withdrawn.", kit.Items.Key(i)+" has been withdrawn. Of those looked into, only "+kit.Items.Key(latest)+" is still available.")
	}
	reply, err := guest.Move("choose", i)
	if err != nil {
		return nil, err
	}
	chosen, earned, records[i].value = i, reply[0], reply[0]
	return kit.DoneForGood("You have taken up "+kit.Items.Key(i)+", and the job is over.", kit.Money.As("true value", earned))
}

func stop(kit.NoArgs) (any, error) { return kit.Finish("stop", "You have turned down every {item}.") }

func main() {}
