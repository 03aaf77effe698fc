// {Firm} keeps a store of {good}, and orders more day by day.
package main

//story:role storekeeper|stock controller|stores manager
//story:item day
//story:party carrier|haulier|courier
//story:pack crate|case|pallet|load
//story:survey survey|canvass|poll
//story:order place_order|order_stock|reorder
//story:next close|end|finish

import (
	"github.com/orrery/orrery/guest"
	"github.com/orrery/orrery/setter/internal/offline/guests/kit"
)

const (
	ruleLead  = "one"
	ruleUnmet = "backlog"
)

var task struct {
	Scale    int   `json:"scale"`
	Capacity int   `json:"capacity"`
	Opening  int   `json:"opening"`
	Fee      int   `json:"fee"`
	Shortage int   `json:"shortage"`
	Late     int   `json:"late"`
	Forecast []int `json:"forecast"`
	Setup    []int `json:"setup"`
	Price    []int `json:"unit"`
	Holding  []int `json:"holding"`
}

var packs = kit.Unit{Plural: "{packs}"}

var (
	demands        map[int]int // by day, as far as they are known
	today, cost    int
	stock, ordered int
	lost           int
)

func init() {
	kit.Items.Heads = []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}
	kit.Items.Cycle, kit.Items.First = " of week", 1
	kit.HeldByParty("delivery charge", "price per {pack}")
	kit.Catalogue("its forecast, true demand if known, [[records=flat?delivery charge, price, |]]storage cost", standing, details)
	kit.OpenDesk(&task, start, conditions, position)
	kit.Action(guest.Probe, "survey", "{survey}_demand", "Pays the fee to learn the true demand of today or of a later day.", kit.OnItem(survey))
	kit.Decide("order", "{draft}{order}", "Places today's one order, which arrives [[lead=none?at once|after today's demand]].", order)
	kit.Action(guest.Clock, "next", "{next}_day", "Ends the day: demand is met from stock and the day's charges are paid. Ending the last day ends the job.", next)
	guest.Books(books)
}

func books() map[string]int {
	gauges := map[string]int{"period": today, "stock": stock, "cost": cost}
	if ruleUnmet == "lost" {
		gauges["lost"] = lost
	}
	if ruleLead == "one" {
		gauges["incoming"] = ordered
	}
	return gauges
}

func start() string {
	kit.Money.Scale, kit.Items.Len = task.Scale, len(task.Forecast)
	demands = map[int]int{}
	text := "For the next " + kit.Several(kit.Items.Len, "days") + " you [[look after|are in charge of]] the stock of {good}. " +
		"[[Your goal is to|You are asked to]] meet each day's demand at the lowest total cost. The store holds " + packs.Of(task.Capacity)
	if ruleLead == "one" {
		stock = task.Opening
		text += " and starts with " + packs.Of(stock) + ".\n\n" +
			kit.Rule("Orders", "An order arrives only at the end of the day, after that day's demand; whatever does not fit then is lost, with no refund. "+
				"The stock and the order together may not exceed "+packs.Of(2*task.Capacity)+". ")
	} else {
		text += " and starts empty.\n\n" +
			kit.Rule("Orders", "An order arrives at once, and must fit in the store. ")
	}
	text += kit.Rule("Orders", "You may place one order a day. It costs that day's delivery charge, plus that day's price for each {pack}. ") +
		kit.Rule("Stock and shortages", "Each {pack} left after the day's demand costs that day's storage cost. ")
	if ruleUnmet == "lost" {
		text += kit.Rule("Stock and shortages", "Demand that finds no stock is lost, and costs "+kit.Money.Of(task.Shortage)+" {a pack}.")
	} else {
		text += kit.Rule("Stock and shortages", "Demand that finds no stock is owed, and later deliveries fill it first. Each {pack} owed after a day's demand costs "+kit.Money.Of(task.Late)+
			" that day, and a further "+kit.Money.Of(task.Shortage)+" if it is the last day.")
	}
	return text + "\n\n" +
		kit.Rule("Forecasts", "[[The forecasts are rough|Do not rely on the forecasts]]: true demand may be up to 60% higher or lower. ") +
		"{survey}_demand shows the true demand of today or any later day, for " + kit.Money.Of(task.Fee) + ".\n\n" +
		kit.Rule("The end of the job", "Call {next}_day to move on. The job ends when you do so on the last day, and stock left then is charged as on any day, and is worth nothing. "+
			"If you stop sooner, you are charged as if the remaining days had passed with no more orders.")
}

func conditions() []kit.Field {
	fields := []kit.Field{
		kit.CountField("days", kit.Items.Len), packs.As("capacity", task.Capacity),
		kit.Money.As("fee for a {survey}", task.Fee), kit.Money.As("cost per {pack} never supplied", task.Shortage),
	}
	if ruleUnmet == "backlog" {
		fields = append(fields, kit.Money.As("daily cost per {pack} owed", task.Late))
	}
	return fields
}

func position() []kit.Field {
	fields := []kit.Field{
		kit.TextField("current day", kit.Items.Key(min(today, kit.Items.Len-1))), packs.As("stock", max(stock, 0)),
		packs.As("quantity ordered today", ordered), kit.Money.As("cost so far", cost),
	}
	if ruleUnmet == "lost" {
		return append(fields, packs.As("demand lost so far", lost))
	}
	return append(fields, packs.As("quantity owed", max(-stock, 0)))
}

func standing(day int) string {
	switch {
	case day < today:
		return "past"
	case day == today:
		return "today"
	}
	return "still to come"
}

func details(day int) []kit.Field {
	return []kit.Field{
		packs.As("forecast", task.Forecast[day]), trueDemand(day), kit.Money.As("delivery charge", task.Setup[day]),
		kit.Money.As("price per {pack}", task.Price[day]), kit.Money.As("storage cost per {pack}", task.Holding[day]),
	}
}

func trueDemand(day int) kit.Field {
	demand, known := demands[day]
	return packs.As("true demand", demand).OnlyIf(known)
}

func survey(day int) (any, error) {
	if _, known := demands[day]; known {
		return nil, kit.Refuse("Already known.", "The demand of "+kit.Items.Key(day)+" is known already: "+packs.Of(demands[day])+".")
	}
	reply, err := guest.Move("survey", day)
	if err != nil {
		return nil, err
	}
	demands[day] = reply[0]
	cost += task.Fee
	return kit.Done("The {survey} for "+kit.Items.Key(day)+" [[is back|has come in]].", trueDemand(day), kit.Money.As("fee paid", task.Fee))
}

type orderArgs struct {
	Quantity int `json:"quantity" doc:"How many {packs} to order." min:"1"`
}

func (orderArgs) Put(args []int) any { return orderArgs{args[0]} }

func (a orderArgs) Subject() ([]kit.Field, error) {
	return []kit.Field{packs.As("quantity", a.Quantity)}, nil
}

func order(a orderArgs) (any, error) {
	room := task.Capacity - stock
	if ruleLead == "one" {
		room += task.Capacity
	}
	switch {
	case ordered > 0:
		return nil, kit.Refuse("Already ordered.", "You have placed today's order already, for "+packs.Of(ordered)+". The next can go in tomorrow.")
	case a.Quantity > room:
		return nil, kit.Refuse("Too many.", "That is too many: with the present stock, you may order at most "+packs.Of(room)+".")
	}
	if _, err := guest.Move("order", a.Quantity); err != nil {
		return nil, err
	}
	ordered = a.Quantity
	bill := task.Setup[today] + task.Price[today]*ordered
	cost += bill
	if ruleLead == "none" {
		stock += ordered
	}
	return kit.Done("Your order of "+packs.Of(ordered)+" [[lead=none?has arrived|will arrive tonight]].", kit.Money.As("bill", bill))
}

func next(kit.NoArgs) (any, error) {
	reply, err := guest.Move("next")
	if err != nil {
		return nil, err
	}
	day := today
	today++
	demands[day] = reply[0]
	stock -= reply[0]
	short := max(-stock, 0)
	charge := task.Holding[day] * max(stock, 0)
	if ruleUnmet == "lost" {
		charge += task.Shortage * short
		stock, lost = stock+short, lost+short
	} else {
		charge += task.Late * short
		if today == kit.Items.Len {
			charge += task.Shortage * short
		}
	}
	cost += charge
	fields := []kit.Field{trueDemand(day), packs.As("shortfall", short), kit.Money.As("charge for the day", charge)}
	if ruleLead == "one" {
		delivered := min(ordered, task.Capacity-stock)
		stock += delivered
		fields = append(fields, packs.As("delivery taken in", delivered))
	}
	ordered = 0
	if today == kit.Items.Len {
		return kit.DoneForGood("The last day is over, and so is the job.", fields...)
	}
	return kit.Done(kit.Items.Key(day)+" is over, and "+kit.Items.Key(today)+" has begun.", fields...)
}

func main() {}
