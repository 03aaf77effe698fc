// Chaudhry and Company buys shipments as they come on offer, from one budget.
package main

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/orrery/orrery/guest"
)

var task struct {
	Scale   int   `json:"scale"`
	Budget  int   `json:"budget"`
	Fee     int   `json:"fee"`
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
)

func init() {
	items.Heads = []string{
		"Duncroft", "Elmfield", "Rookhurst", "Beechhurst", "Aspenmere", "Ashstead", "Ravenby", "Hollycroft",
		"Briarstead", "Deephurst", "Copperton", "Fernvale", "Cedarbridge", "Whiteford", "Stonemead", "Willowcombe",
		"Redbank", "Rushvale", "Colddale", "Marshby", "Lindenhurst", "Hazeldale", "Maplegate", "Hawwick",
		"Heronbrook", "Alderridge", "Highport", "Birchcombe", "Blackcombe", "Millbury", "Clayholme", "Beaconton",
	}
	items.Tails = []string{"asphalt", "kerbstones", "drain covers"}
	catalogue("its week, price, advertised profit, true profit if known,", standing, details)
	openDesk(&task, start, conditions, position)
	action(guest.Probe, "appraise", "appraise_shipment", "Pays the fee to learn the true profit of a shipment that is on offer.", onItem(appraise))
	decide("take", "purchase_shipment", "Buys a shipment that is on offer, paying its price from the budget.", onItem(buy))
	action(guest.Clock, "next", "end_week", "Ends the week, and its offers with it. Ending the last week ends the job.", next)
	guest.Books(func() map[string]int {
		return map[string]int{"period": now, "budget": budget, "taken": bought, "profit": earned}
	})
}

func start() string {
	money.Scale, items.Len = task.Scale, len(task.Weight)
	records = make([]record, items.Len)
	periods, budget = task.Period[items.Len-1]+1, task.Budget
	text := "Over " + several(periods, "weeks") + ", dealers are offering you " + several(items.Len, "shipments") +
		" of asphalt, kerbstones and drain covers. You are asked to buy those whose true profits add up to the most.\n\n" +
		"You have " + money.Of(task.Budget) + " for the whole job. Nothing is ever added to this budget, and what you leave unspent is worth nothing. " +
		"Each shipment is sold whole, at its listed price, during its own week only. "
	return text + "Do not trust the advertised profits: a true profit may be up to 80% higher or lower. " +
		"appraise_shipment shows the true profit of a shipment on offer, for " + money.Of(task.Fee) + " from the same budget.\n\n" +
		"Call end_week to move on, at no cost. The job ends when the last week does; if you stop sooner, you keep the profits made so far."
}

func conditions() []field {
	return []field{money.As("starting budget", task.Budget), money.As("fee to appraise a shipment", task.Fee), countField("weeks", periods)}
}

func position() []field {
	return []field{
		numberField("current week", min(now+1, periods)), money.As("budget left", budget),
		countField("shipments bought", bought), money.As("profit so far", earned),
	}
}

const onOffer = "on offer"

func standing(i int) string {
	switch {
	case records[i].owned:
		return "bought"
	case task.Period[i] > now:
		return "still to come"
	case task.Period[i] < now:
		return "expired"
	}
	return onOffer
}

func details(i int) []field {
	return []field{
		numberField("week", task.Period[i]+1), money.As("price", task.Weight[i]),
		money.As("advertised profit", task.Sticker[i]), trueProfit(i),
	}
}

func trueProfit(i int) field {
	return money.As("true profit", records[i].profit).OnlyIf(records[i].known)
}

// pay makes a move on a shipment that is on offer, if the budget covers its cost.
func pay(move string, i, cost int) error {
	switch {
	case standing(i) != onOffer:
		return refuse(items.Key(i) + " is not on offer during week " + strconv.Itoa(now+1) + ": its status is \"" + standing(i) + "\".")
	case cost > budget:
		return refuse("That costs " + money.Of(cost) + ", and the budget has only " + money.Of(budget) + " left.")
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
		return nil, refuse("The true profit of " + items.Key(i) + " is known already: " + money.Of(records[i].profit) + ".")
	}
	if err := pay("appraise", i, task.Fee); err != nil {
		return nil, err
	}
	return done("The valuer has reported on "+items.Key(i)+".", trueProfit(i), money.As("fee paid", task.Fee))
}

func buy(i int) (any, error) {
	if err := pay("take", i, task.Weight[i]); err != nil {
		return nil, err
	}
	records[i].owned = true
	earned += records[i].profit
	bought++
	return done("Bought "+items.Key(i)+".", money.As("price paid", task.Weight[i]), trueProfit(i))
}

func next(noArgs) (any, error) {
	if _, err := guest.Move("next"); err != nil {
		return nil, err
	}
	now++
	if now == periods {
		return done("The last week is over, and so is the job.")
	}
	return done("Week " + strconv.Itoa(now+1) + " has begun.")
}

func main() {}

// totals returns the running totals.
var totals func() []field

// openDesk registers how an episode starts, the tools that show where it stands, and the driver.
func openDesk[T any](values *T, begin func() string, terms, running func() []field) {
	totals = running
	guest.Start(func(given T) string {
		*values = given
		instruction := begin()
		parties.Len = min(len(parties.Heads), items.Len)
		return "You have just started as the buyer at Chaudhry and Company, whose business is described as “Road Surfacing”. " + instruction + "\n\n" + guidance
	})
	sheet("read_terms", "Shows the agreed terms: limits, fees and charges.", "These terms apply throughout.", terms)
	sheet("check_progress", "Shows the position so far, with the running totals.", "Here is the position so far.", running)
	guest.Tool("recent_activity", guest.Read, "Lists your latest actions, newest first.", showJournal)
	guest.Driver(drive)
}

const guidance = "Reading the records costs nothing; browse_shipments is a good place to start. " +
	"Tools refer to shipments by their codes."

// A field is one labelled value of a result.
type field struct {
	label, text string
	shape       int
}

// The shapes of a field's value.
const (
	isText = iota
	isNumber
	isCount
	isUnknown
)

// textField holds words.
func textField(label, text string) field { return field{label, text, isText} }

// numberField holds a number that has no unit.
func numberField(label string, n int) field { return field{label, strconv.Itoa(n), isNumber} }

// countField holds the number of the things that its label names.
func countField(label string, n int) field { return field{label, strconv.Itoa(n), isCount} }

// OnlyIf blanks a value that is not known yet.
func (f field) OnlyIf(known bool) field {
	if !known {
		return field{f.label, "not known", isUnknown}
	}
	return f
}

// A unit says what amounts are measured in.
type unit struct {
	Plural string
	// Scale is the number of counts in one unit, a power of ten; 0 means 1.
	Scale int
}

// money is the unit of every price and cost.
var money = unit{Plural: "euros"}

// Of writes an amount with its unit.
func (u unit) Of(n int) string {
	if n == max(u.Scale, 1) {
		return "1 " + strings.TrimSuffix(u.Plural, "s")
	}
	return u.Decimal(n) + " " + u.Plural
}

// Decimal writes an amount exactly, with no trailing zeros.
func (u unit) Decimal(n int) string {
	if n < 0 {
		return "-" + u.Decimal(-n)
	}
	scale := max(u.Scale, 1)
	text := strconv.Itoa(n / scale)
	if part := n % scale; part > 0 {
		for part%10 == 0 {
			part, scale = part/10, scale/10
		}
		text += "." + strconv.Itoa(scale + part)[1:]
	}
	return text
}

// As labels an amount for a result.
func (u unit) As(label string, n int) field {
	return textField(label, u.Of(n))
}

// several writes a number of things.
func several(n int, plural string) string { return unit{Plural: plural}.Of(n) }

// moveArgs are the arguments of a tool that makes a move.
type moveArgs interface {
	// Put returns the arguments that make a move, or nil if none do.
	Put(args []int) any
}

// noArgs are the arguments of a tool that takes none.
type noArgs struct{}

// Put returns no arguments.
func (noArgs) Put([]int) any { return noArgs{} }

// A route tells the driver which tool makes a move.
type route struct {
	move, tool string
	arguments  moveArgs
}

var routes []route

// action registers the tool that makes a move.
func action[A moveArgs](kind guest.Kind, move, tool, doc string, f func(A) (any, error)) {
	var arguments A
	routes = append(routes, route{move, tool, arguments})
	guest.Tool(tool, kind, doc, f)
}

// decisionArgs are the arguments of a tool that makes a decision.
type decisionArgs interface {
	moveArgs
}

// decide registers the tool that makes a decision.
func decide[A decisionArgs](move, tool, doc string, f func(A) (any, error)) {
	action(guest.Decision, move, tool, doc, f)
}

// A rebuke is an error in whole sentences, for the agent to read.
type rebuke string

func (r rebuke) Error() string { return string(r) }

// refuse turns down a move that the rules do not allow.
func refuse(explained string) error {
	return rebuke(explained)
}

// The latest moves, in a ring, and the number of moves so far.
var (
	journal   [6]string
	moveCount int
)

// done records a move that was made, and presents its outcome.
func done(message string, fields ...field) (any, error) {
	return present(message, logMove(message, fields), nil), nil
}

// logMove notes a move in the journal, and returns the fields of its result.
func logMove(message string, fields []field) []field {
	journal[moveCount%len(journal)] = message
	moveCount++
	fields = append(fields, totals()...)
	return fields
}

func showJournal(noArgs) (any, error) {
	return paging{}.show("Latest actions, newest first", nil, min(moveCount, len(journal)), func(i int) []field {
		entry := moveCount - 1 - i
		return []field{numberField("entry", entry+1), textField("note", "“"+strings.TrimSuffix(journal[entry%len(journal)], ".")+"”")}
	})
}

// drive returns the next call that a move needs.
func drive(move string, args []int, results []string) *guest.Call {
	if move == guest.ReadAll {
		call := len(results)
		for _, r := range readings {
			if call < r.calls() {
				return &guest.Call{Tool: r.tool, Arguments: r.arguments(call)}
			}
			call -= r.calls()
		}
		return nil
	}
	for _, r := range routes {
		if r.move == move && len(results) == 0 {
			if arguments := r.arguments.Put(args); arguments != nil {
				return &guest.Call{Tool: r.tool, Arguments: arguments}
			}
		}
	}
	return nil
}

// present writes a result: a message, its fields, and any rows. No text needs
// escaping, since none comes from a tool's arguments.
func present(message string, fields []field, rows [][]field) any {
	b := make([]byte, 0, 256+192*len(rows))
	b = append(append(append(b, `{"message":"`...), message...), '"')
	if len(fields) > 0 {
		b = appendMembers(append(b, ','), fields)
	}
	if rows != nil {
		b = append(b, `,"rows":[`...)
		for i, row := range rows {
			if i > 0 {
				b = append(b, ',')
			}
			b = append(appendMembers(append(b, '{'), row), '}')
		}
		b = append(b, ']')
	}
	return json.RawMessage(append(b, '}'))
}

// appendMembers keeps the fields in order.
func appendMembers(b []byte, fields []field) []byte {
	for i, f := range fields {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(append(b, '"'), f.label...)
		key := b[len(b)-len(f.label):]
		for at, c := range key {
			if c == ' ' {
				key[at] = '_'
			}
		}
		b = append(b, `":`...)
		switch f.shape {
		case isText:
			b = append(append(append(b, '"'), f.text...), '"')
		case isUnknown:
			b = append(b, "null"...)
		default:
			b = append(b, f.text...)
		}
	}
	return b
}

// paging asks for one page of a list.
type paging struct {
	Page int `json:"page,omitempty" doc:"Which page to show; the first if left out." min:"1"`
}

func pageRows() int {
	return 40
}

func pageCount(rows int) int { return max(1, (rows+pageRows()-1)/pageRows()) }

func rowsOf(page, n int, row func(int) []field) [][]field {
	rows := make([][]field, 0, min(n, pageRows()))
	for i := (page - 1) * pageRows(); i < min(page*pageRows(), n); i++ {
		rows = append(rows, row(i))
	}
	return rows
}

// show presents one page of a list of n rows.
func (p paging) show(title string, fields []field, n int, row func(int) []field) (any, error) {
	page, pages := max(p.Page, 1), pageCount(n)
	if page > pages {
		return nil, rebuke("There is no such page; the last is page " + strconv.Itoa(pages) + ".")
	}
	switch {
	case n == 0:
		title += ": none"
	case pages > 1:
		title += ", page " + strconv.Itoa(page) + " of " + strconv.Itoa(pages)
	}
	if page < pages {
		title += "; ask for page " + strconv.Itoa(page+1) + " to see more"
	}
	return present(title+".", fields, rowsOf(page, n, row)), nil
}

// A reading is a run of calls that shows part of what is public.
type reading struct {
	tool      string
	calls     func() int
	arguments func(call int) any
}

var readings []reading

// sheet registers a tool that shows a few fields.
func sheet(tool, doc, title string, fields func() []field) {
	guest.Tool(tool, guest.Read, doc, func(noArgs) (any, error) { return present(title, fields(), nil), nil })
	readings = append(readings, reading{tool, func() int { return 1 }, func(int) any { return nil }})
}

// listing registers a tool that shows a list.
func listing(tool, doc, title string, n func() int, row func(int) []field) {
	guest.Tool(tool, guest.Read, doc, func(p paging) (any, error) { return p.show(title, nil, n(), row) })
	readings = append(readings, reading{tool, func() int { return pageCount(n()) }, func(call int) any { return paging{call + 1} }})
}

type searchArgs struct {
	Text string `json:"text" doc:"Part of a name or of a status, in any letter case."`
	paging
}

type partyArgs struct {
	Party string `json:"dealer_id" doc:"The dealer's code, as browse_dealers shows it."`
	paging
}

// catalogue registers the tools that show shipments and their dealers.
func catalogue(columns string, standing func(i int) string, fields func(i int) []field) {
	row := func(i int) []field {
		return append(items.Row(i, fields(i)...), textField("status", standing(i)))
	}
	listing("browse_shipments", "Lists the shipments, each with "+columns+" and status.", "The shipments",
		func() int { return items.Len }, row)
	guest.Tool("show_shipment", guest.Read, "Shows one shipment in full, with its dealer.", onItem(func(i int) (any, error) {
		return present("This is what is on file.", append(row(i), textField("dealer", parties.Key(i%parties.Len))), nil), nil
	}))
	guest.Tool("find_shipments", guest.Read, "Lists the shipments whose name or status contains some text.", func(a searchArgs) (any, error) {
		var found []int
		wanted := lower(strings.TrimSpace(a.Text))
		for i := range items.Len {
			if strings.Contains(lower(items.Name(i)+"\n"+standing(i)), wanted) {
				found = append(found, i)
			}
		}
		return a.show("Matching shipments", nil, len(found), func(j int) []field { return row(found[j]) })
	})
	listing("browse_dealers", "Lists the dealers, with their towns and contacts.", "The dealers",
		func() int { return parties.Len }, partyRow)
	guest.Tool("show_dealer", guest.Read, "Shows one dealer and its shipments.", func(a partyArgs) (any, error) {
		p, err := parties.Find(a.Party)
		if err != nil {
			return nil, err
		}
		return a.show("This dealer's shipments", partyRow(p), itemsOf(p), func(j int) []field { return row(p + j*parties.Len) })
	})
}

func itemsOf(party int) int { return (items.Len - party + parties.Len - 1) / parties.Len }

func partyRow(p int) []field {
	return parties.Row(p, textField("town", towns[p]), textField("contact", contacts[p]), countField("shipments", itemsOf(p)))
}

// A register names the records of one table. Codes and names follow from a
// record's index, so a table of any length takes no room and no search.
type register struct {
	Noun, Tool string // what a record is called, and the tool that lists them
	Len        int
	Prefix     string
	First      int // the number in the first record's code
	// A name is a head and a tail, with a number once the heads have run out.
	Heads, Tails []string
	// Cycle, if set, is what one round of the heads is called.
	Cycle string
}

// Name returns a record's name, which is unique.
func (r *register) Name(i int) string {
	name := r.Heads[i%len(r.Heads)]
	if len(r.Tails) > 0 {
		name += " " + r.Tails[i%len(r.Tails)]
	}
	if round := i / len(r.Heads); round > 0 || r.Cycle != "" {
		name += r.Cycle + " " + strconv.Itoa(round+1)
	}
	return name
}

// Key returns the code by which tools refer to a record.
func (r *register) Key(i int) string {
	return r.Prefix + strconv.Itoa(r.First+i)
}

// Has reports whether there is a record at an index.
func (r *register) Has(i int) bool { return i >= 0 && i < r.Len }

// Find returns the index of the record with a code, in any letter case.
func (r *register) Find(key string) (int, error) {
	key = strings.TrimSpace(key)
	if i := r.guess(key); r.Has(i) && same(key, r.Key(i)) {
		return i, nil
	}
	return 0, rebuke("No " + r.Noun + " has that code. Give the whole code as " + r.Tool +
		" shows it, such as \"" + r.Key(0) + "\".")
}

// guess returns the only index that a code could belong to.
func (r *register) guess(key string) int {
	n := 0
	for at, place := len(key)-1, 1; at >= 0 && key[at] >= '0' && key[at] <= '9' && place < 1e6; at, place = at-1, place*10 {
		n += int(key[at]-'0') * place
	}
	return n - r.First
}

// same compares a text with a name, in any letter case.
func same(text, name string) bool {
	return text == name || len(text) == len(name) && text[0]|0x20 == name[0]|0x20 && lower(text) == lower(name)
}

// lower needs no Unicode tables, since every name is ASCII.
func lower(s string) string {
	b := []byte(s)
	for i, c := range b {
		if c >= 'A' && c <= 'Z' {
			b[i] += 'a' - 'A'
		}
	}
	return string(b)
}

// Row starts a record's row with what identifies it.
func (r *register) Row(i int, fields ...field) []field {
	row := append(make([]field, 0, len(fields)+3), textField(r.Noun, r.Key(i)))
	row = append(row, textField("name", r.Name(i)))
	return append(row, fields...)
}

// items is the table of shipments.
var items = register{Noun: "shipment", Tool: "browse_shipments", Prefix: "SHP-", First: 101}

// Every shipment belongs to one dealer.
var (
	parties = register{
		Noun: "dealer", Tool: "browse_dealers", Prefix: "DLR-", First: 11,
		Heads: []string{"Galloway", "Takeda", "Carvalho", "Valdez"},
		Tails: []string{"Brothers", "Limited", "Partners", "and Sons"},
	}
	contacts = []string{"Felix Kowalski", "Viktor Barros", "Hugo Hoang", "Carmen Alvarez"}
	towns    = []string{"Yewcroft", "Kingsholme", "Newvale", "Hartmead"}
)

// itemArgs names one shipment.
type itemArgs struct {
	Item string `json:"shipment_id" doc:"The shipment's code, as browse_shipments shows it."`
}

// Put returns the arguments that make a move, or nil if none do.
func (itemArgs) Put(args []int) any {
	if !items.Has(args[0]) {
		return nil
	}
	return argsFor(args[0])
}

// argsFor names the shipment at an index.
func argsFor(i int) itemArgs { return itemArgs{items.Key(i)} }

// onItem makes a tool of a function of a shipment's index.
func onItem(f func(i int) (any, error)) func(itemArgs) (any, error) {
	return func(a itemArgs) (any, error) {
		i, err := items.Find(a.Item)
		if err != nil {
			return nil, err
		}
		return f(i)
	}
}
