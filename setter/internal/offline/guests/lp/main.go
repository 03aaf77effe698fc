// {Firm} plans how much of each {item} to turn out from shared resources.
package main

//story:role [[sector=services?operations planner|[[sector=makes?production planner|stock planner]]]]
//story:item [[sector=services?service|product]]
//story:party [[sector=services?client|[[sector=makes?distributor|supplier]]]]
//story:portion [[sector=services?billed day|pallet]]
//story:make [[sector=services?deliver|[[sector=makes?produce|pack]]]]
//story:made [[sector=services?delivered|[[sector=makes?produced|packed]]]]
//story:amount quantity
//story:period week|month|quarter
//story:cost cost|audit|analyse
//story:next close|end|finish

import (
	"strconv"

	"github.com/orrery/orrery/guest"
	"github.com/orrery/orrery/setter/internal/offline/guests/kit"
	"github.com/orrery/orrery/setter/internal/offline/guests/portion"
)

const (
	ruleLeftovers = "carry"
	ruleMinimums  = "yes"
)

var task struct {
	Estimate []int   `json:"estimate"`
	Usage    [][]int `json:"usage"`
	Supply   [][]int `json:"supply"`
	Demand   [][]int `json:"demand"`
	Minimum  []int   `json:"minimum"`
	Penalty  int     `json:"penalty"`
	Fee      int     `json:"fee"`
}

var (
	resources = []string{"[[sector=services?staff time|[[sector=makes?raw material|floor space]]]]", "[[sector=services?computing|packaging]]", "[[sector=services?room time|fuel]]", "labour", "transport", "power"}
	units     = kit.Unit{Plural: "units", Scale: portion.Milli}
)

type record struct {
	margin         int
	known          bool
	total, current int // thousandths {made}, in all and this {period}
}

var (
	records         []record
	stock           []int
	now, made, fees int
)

func init() {
	kit.Items.Heads = []string{"{places...}"}
	kit.Items.Tails = []string{"{jobs...}"}
	kit.HeldByParty("estimated margin")
	kit.Catalogue("its [[records=flat?estimated margin, |]]true margin if known, use of resources for one {portion},[[minimums=yes? minimum,|]] output", standing, details)
	demand := kit.Breakdown{Tool: "{list}_demand", Len: periods, Row: demandRow}
	demand.Offer("Lists the most of one {item} that can be {made} in each {period}.", "Demand for")
	kit.Listing("{list}_supplies", "Lists the resources that arrive at the start of each {period}.", "Supplies", periods, supplyRow)
	kit.OpenDesk(&task, start, conditions, position)
	kit.Action(guest.Probe, "cost", "{cost}_{item}", "Pays the fee to learn {a item}'s true margin.", kit.OnItem(costing))
	kit.Decide("make", "{draft}{make}", "{Makes} a quantity of one {item} this {period}, using up resources. It cannot be undone.", portion.OnPortion(produce))
	kit.Action(guest.Clock, "advance", "{next}_{period}", "Ends the {period} and brings in the next one's supplies. Ending the last {period} ends the job.", advance)
	guest.Books(books)
}

func books() map[string]int {
	gauges := map[string]int{"period": now, "made": made, "fees": fees}
	for _, left := range stock {
		gauges["stock"] += left
	}
	if ruleMinimums == "yes" {
		for i := range records {
			gauges["owed"] += owed(i)
		}
	}
	return gauges
}

func periods() int { return len(task.Supply) }

// current is the {period} in play, or the last once the job is over.
func current() int { return min(now, periods()-1) }

func owed(i int) int { return max(0, task.Minimum[i]*portion.Milli-records[i].total) }

func start() string {
	kit.Items.Len = len(task.Estimate)
	records, stock = make([]record, kit.Items.Len), make([]int, len(task.Supply[0]))
	restock()
	text := "For the next " + kit.Several(periods(), "{periods}") + " you decide how much to {make} of " + kit.Several(kit.Items.Len, "{items}") +
		", which share the same resources. [[Your goal is to|You are asked to]] make the profit as high as you can: the true margin on every {portion} {made}, less fees[[minimums=yes? and penalties|]].\n\n" +
		kit.Rule("Resources and demand", "Each {period} brings a supply of every resource, and each {portion} uses fixed amounts of them. [[leftovers=carry?What you leave unused carries over to the next {period}|What you leave unused is lost when the {period} ends]]"+
			", and what is left at the end is worth nothing. You may {make} any quantity, to three decimals, up to that {period}'s demand for the {item}. Unmet demand costs nothing.")
	if ruleMinimums == "yes" {
		text += kit.Rule("Minimums", " Some {items} have a minimum for all {periods} together, and each {portion} short of it costs "+kit.Money.Of(task.Penalty)+" at the end, fractions included.")
	}
	return text + "\n\n" +
		kit.Rule("Estimates", "[[The margins on file are estimates|Do not rely on the estimated margins]]: a true margin, which never changes, may be up to 60% higher or lower. ") +
		"Only {cost}_{item} shows [[rules=told?it|a true margin]], for " + kit.Money.Of(task.Fee) + " {a item}; you will not see your earnings as you go.\n\n" +
		kit.Rule("The end of the job", "Call {next}_{period} to move on. The job ends when the last {period} does; if you stop sooner, the profit is worked out in the same way.")
}

func restock() {
	for r, arriving := range task.Supply[now] {
		if ruleLeftovers == "carry" {
			stock[r] += arriving * portion.Milli
		} else {
			stock[r] = arriving * portion.Milli
		}
	}
}

func conditions() []kit.Field {
	fields := []kit.Field{kit.CountField("{periods}", periods()), kit.Money.As("fee to {cost} {a item}", task.Fee)}
	if ruleMinimums == "yes" {
		fields = append(fields, kit.Money.As("penalty per {portion} short", task.Penalty))
	}
	return fields
}

// byResource labels an amount of each resource.
func byResource(label string, amounts []int, scale int) []kit.Field {
	var fields []kit.Field
	for r, amount := range amounts {
		fields = append(fields, units.As(label+resources[r], amount*scale))
	}
	return fields
}

func position() []kit.Field {
	return append([]kit.Field{
		kit.NumberField("current {period}", current()+1), portion.Portions.As("total output", made), kit.Money.As("total of fees", fees),
	}, byResource("stock of ", stock, 1)...)
}

// room is how much more of {a item} this {period}'s demand allows.
func room(i int) int { return task.Demand[current()][i]*portion.Milli - records[i].current }

func standing(i int) string {
	if room(i) == 0 {
		return "demand met"
	}
	return "in demand"
}

func details(i int) []kit.Field {
	fields := append(margins(i), byResource("use of ", task.Usage[i], portion.Milli)...)
	if ruleMinimums == "yes" {
		fields = append(fields, portion.Portions.As("minimum", task.Minimum[i]*portion.Milli))
	}
	return append(fields, portion.Portions.As("output so far", records[i].total), portion.Portions.As("demand left this {period}", room(i)))
}

func margins(i int) []kit.Field {
	return []kit.Field{kit.Money.As("estimated margin", task.Estimate[i]), kit.Money.As("true margin", records[i].margin).OnlyIf(records[i].known)}
}

func demandRow(i, period int) []kit.Field {
	return []kit.Field{kit.NumberField("{period}", period+1), portion.Portions.As("demand", task.Demand[period][i]*portion.Milli)}
}

func supplyRow(period int) []kit.Field {
	return append([]kit.Field{kit.NumberField("{period}", period+1)}, byResource("supply of ", task.Supply[period], portion.Milli)...)
}

func costing(i int) (any, error) {
	if records[i].known {
		return nil, kit.Refuse("Already known.", "The true margin of "+kit.Items.Key(i)+" is known already: "+kit.Money.Of(records[i].margin)+".")
	}
	reply, err := guest.Move("cost", i)
	if err != nil {
		return nil, err
	}
	records[i].margin, records[i].known = reply[0], true
	fees += task.Fee
	return kit.Done("[[The accountant has reported on|You have a costing of]] "+kit.Items.Key(i)+".", append(margins(i), kit.Money.As("fee paid", task.Fee))...)
}

func produce(i, quantity int) (any, error) {
	// A refusal gives the tightest limit, so that asking for that much succeeds.
	most, scarce := room(i), -1
	for r, use := range task.Usage[i] {
		if use > 0 && stock[r]/use < most {
			most, scarce = stock[r]/use, r
		}
	}
	if quantity > most && scarce < 0 {
		return nil, kit.Refuse("Over demand.", "This {period}'s demand leaves room for only "+portion.Portions.Of(room(i))+" of "+kit.Items.Key(i)+".")
	}
	if quantity > most {
		return nil, kit.Refuse("Not enough resources.", "There is not enough "+resources[scarce]+": what is left would cover "+portion.Portions.Of(most)+".")
	}
	if _, err := guest.Move("make", i, quantity); err != nil {
		return nil, err
	}
	for r, use := range task.Usage[i] {
		stock[r] -= use * quantity
	}
	records[i].total += quantity
	records[i].current += quantity
	made += quantity
	return kit.Done("{Made} "+portion.Portions.Of(quantity)+" of "+kit.Items.Key(i)+".", byResource("use of ", task.Usage[i], quantity)...)
}

func advance(kit.NoArgs) (any, error) {
	if _, err := guest.Move("advance"); err != nil {
		return nil, err
	}
	now++
	if now == periods() {
		return kit.DoneForGood("The last {period} is over, and so is the job.")
	}
	restock()
	for i := range records {
		records[i].current = 0
	}
	return kit.Done("{Period} " + strconv.Itoa(now+1) + " has begun, and its supplies are in.")
}

func main() {}
