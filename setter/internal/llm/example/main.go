// A cider press sells its barrels at a run of fairs.
package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/orrery/orrery/guest"
)

type values struct {
	Scale    int   `json:"scale"`
	Fee      int   `json:"fee"`
	Stock    int   `json:"stock"`
	Limit    int   `json:"limit"`
	Forecast []int `json:"forecast"`
}

// The database: fairs, the towns that hold them, and the ledger.
type fair struct {
	id    string
	town  int
	price int // the true price, or -1 while it is unknown
}

type town struct {
	Name   string `json:"town"`
	Warden string `json:"warden"`
}

type entry struct {
	Fair   string  `json:"fair"`
	Item   string  `json:"item"`
	Amount float64 `json:"amount"`
}

const pageSize = 6

var (
	task   values
	fairs  []fair
	towns  = []town{{"Ashby", "Ines Okafor"}, {"Brindle", "Tom Vasko"}, {"Corran", "Mei Lindqvist"}}
	ledger = []entry{}

	today, stock, cash int
	soldToday          bool
	draft              int // barrels, or 0 for no draft
)

func start(v values) string {
	task, stock = v, v.Stock
	for i := range v.Forecast {
		fairs = append(fairs, fair{fmt.Sprintf("FAIR-%d", 101+i), i % len(towns), -1})
	}
	return fmt.Sprintf("You sell for a cider press, which has %d barrels and attends %d fairs, one a day. "+
		"Finish with as much cash as you can. Money is in dollars. At each fair you may make one sale, of at most %d barrels, "+
		"at that fair's true price, which may be up to 50%% above or below its forecast. Phoning ahead shows a true price and costs $%v. "+
		"The season ends when you leave the last fair. Barrels unsold then, or when you stop, are worth nothing.",
		stock, len(fairs), v.Limit, dollars(v.Fee))
}

// The books stay in whole units of 1/scale. Only what is shown is divided.
func dollars(amount int) float64 { return float64(amount) / float64(task.Scale) }

func find(id string) (int, error) {
	i := slices.IndexFunc(fairs, func(f fair) bool { return strings.EqualFold(f.id, strings.TrimSpace(id)) })
	if i < 0 {
		return 0, fmt.Errorf("there is no fair %q; the ids run from %s to %s", id, fairs[0].id, fairs[len(fairs)-1].id)
	}
	return i, nil
}

type object = map[string]any

func row(i int) object {
	f := fairs[i]
	r := object{"fair": f.id, "day": i + 1, "town": towns[f.town].Name, "forecast_price": dollars(task.Forecast[i])}
	if f.price >= 0 {
		r["true_price"] = dollars(f.price)
	}
	return r
}

func totals() object {
	return object{"days_done": today, "days": len(fairs), "barrels": stock, "cash": dollars(cash), "sold_today": soldToday}
}

type pageArgs struct {
	Page int `json:"page,omitempty" doc:"The page, from 1." min:"1"`
}

func pages(rows int) int { return max(1, (rows+pageSize-1)/pageSize) }

func page(a pageArgs, rows int, row func(int) any) (object, error) {
	number, list := max(a.Page, 1), []any{}
	if number > pages(rows) {
		return nil, fmt.Errorf("the last page is %d", pages(rows))
	}
	for i := (number - 1) * pageSize; i < min(number*pageSize, rows); i++ {
		list = append(list, row(i))
	}
	return object{"rows": list, "page": number, "pages": pages(rows)}, nil
}

type fairArgs struct {
	Fair string `json:"fair" doc:"A fair's id, from list_fairs."`
}

func phoneAhead(a fairArgs) (object, error) {
	i, err := find(a.Fair)
	if err != nil {
		return nil, err
	}
	// The referee judges the move. Nothing changes until it has said yes.
	reply, err := guest.Move("quote", i)
	if err != nil {
		return nil, fmt.Errorf("%s is over, or its price is known already; you can phone about any other fair", fairs[i].id)
	}
	fairs[i].price, cash = reply[0], cash-task.Fee
	ledger = append(ledger, entry{fairs[i].id, "phone call", -dollars(task.Fee)})
	return object{"fair": row(i), "totals": totals()}, nil
}

type saleArgs struct {
	Barrels int `json:"barrels" doc:"How many barrels to sell." min:"1"`
}

func confirmSale(struct{}) (object, error) {
	if draft == 0 {
		return nil, errors.New("there is no draft; call draft_sale first")
	}
	reply, err := guest.Move("sell", draft)
	if err != nil && soldToday {
		return nil, errors.New("you have made today's sale; move on to the next fair")
	} else if err != nil {
		return nil, fmt.Errorf("you cannot sell %d barrels: you have %d, and a fair takes at most %d", draft, stock, task.Limit)
	}
	sold, takings := draft, draft*reply[0]
	fairs[today].price, stock, cash, soldToday, draft = reply[0], stock-sold, cash+takings, true, 0
	ledger = append(ledger, entry{fairs[today].id, fmt.Sprintf("%d barrels", sold), dollars(takings)})
	return object{"sold": sold, "price": dollars(reply[0]), "totals": totals()}, nil
}

func moveOn(struct{}) (object, error) {
	if _, err := guest.Move("next"); err != nil {
		return nil, errors.New("the season is over")
	}
	today, soldToday, draft = today+1, false, 0
	return object{"season_over": today == len(fairs), "totals": totals()}, nil
}

// drive lists all the calls for a move, and returns the first that has no result yet.
func drive(move string, args []int, results []string) *guest.Call {
	var calls []guest.Call
	switch move {
	case guest.ReadAll:
		calls = append(calls, guest.Call{Tool: "get_terms"}, guest.Call{Tool: "get_totals"})
		for p := range pages(len(fairs)) {
			calls = append(calls, guest.Call{Tool: "list_fairs", Arguments: pageArgs{p + 1}})
		}
	case "quote":
		calls = append(calls, guest.Call{Tool: "phone_ahead", Arguments: fairArgs{fairs[args[0]].id}})
	case "sell":
		calls = append(calls, guest.Call{Tool: "draft_sale", Arguments: saleArgs{args[0]}})
		if draft != 0 && draft == args[0] { // A refused draft must not lead to confirming an older one.
			calls = append(calls, guest.Call{Tool: "confirm_sale"})
		}
	case "next":
		calls = append(calls, guest.Call{Tool: "move_on"})
	}
	if len(results) >= len(calls) {
		return nil
	}
	return &calls[len(results)]
}

func init() {
	guest.Start(start)
	guest.Tool("get_terms", guest.Read, "Show the season's fixed terms.", func(struct{}) (object, error) {
		return object{"opening_barrels": task.Stock, "most_barrels_a_sale": task.Limit, "phone_fee": dollars(task.Fee)}, nil
	})
	guest.Tool("get_totals", guest.Read, "Show the day, the barrels left and the cash.", func(struct{}) (object, error) {
		return totals(), nil
	})
	guest.Tool("list_fairs", guest.Read, "List the fairs in order, with their prices for a barrel.", func(a pageArgs) (object, error) {
		return page(a, len(fairs), func(i int) any { return row(i) })
	})
	guest.Tool("get_fair", guest.Read, "Show one fair, with the town that holds it.", func(a fairArgs) (object, error) {
		i, err := find(a.Fair)
		if err != nil {
			return nil, err
		}
		return object{"fair": row(i), "host": towns[fairs[i].town]}, nil
	})
	guest.Tool("list_towns", guest.Read, "List the towns and their market wardens.", func(struct{}) ([]town, error) {
		return towns, nil
	})
	guest.Tool("list_ledger", guest.Read, "List the fees paid and the sales made.", func(a pageArgs) (object, error) {
		return page(a, len(ledger), func(i int) any { return ledger[i] })
	})
	guest.Tool("draft_sale", guest.Read, "Draft a sale at today's fair, replacing any draft. Nothing is sold until confirm_sale.", func(a saleArgs) (object, error) {
		draft = a.Barrels
		return object{"drafted_barrels": draft}, nil
	})
	guest.Tool("phone_ahead", guest.Probe, "Pay the phone fee to learn the true price at today's fair or a later one.", phoneAhead)
	guest.Tool("confirm_sale", guest.Decision, "Make the drafted sale, at today's true price. It cannot be undone.", confirmSale)
	guest.Tool("move_on", guest.Clock, "Leave today's fair for the next. Leaving the last ends the season.", moveOn)
	guest.Books(func() map[string]int { return map[string]int{"day": today, "stock": stock, "cash": cash} })
	guest.Driver(drive)
}

func main() {}
