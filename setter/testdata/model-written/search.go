// A fire brigade takes one surplus equipment lot from the regional stores.
package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/orrery/orrery/guest"
)

type values struct {
	Estimate []int `json:"estimate"`
	Cost     []int `json:"cost"`
	Bands    []int `json:"bands"`
}

type lot struct {
	code          string
	station, kind int
	tested        bool
	value         int
}

type station struct{ code, title, officer string }
type kit struct{ code, title, test string }

const pageSize = 40

var (
	task     values
	lots     []lot
	tests    []int
	stations = []station{
		{"STN-1", "Harbour Road", "Ada Mensah"},
		{"STN-2", "Millfield", "Piotr Kane"},
		{"STN-3", "North Cross", "Leila Brandt"},
		{"STN-4", "Quarry Lane", "Owen Sato"},
		{"STN-5", "Westgate", "Rosa Whitlock"},
	}
	kits = []kit{
		{"KIT-1", "hoses", "pressure test"},
		{"KIT-2", "ladders", "load test"},
		{"KIT-3", "breathing sets", "flow and leak test"},
		{"KIT-4", "smoke alarms", "sensor test"},
	}
	spent, earned int
	claimed       = "none"
	over          bool
)

func spread() string {
	if len(task.Bands) == 2 && task.Bands[0] == 100 && task.Bands[1] == 100 {
		return "In this round the estimates are exact: every true value is 100% of its estimate."
	}
	edges := []string{}
	for _, b := range task.Bands {
		edges = append(edges, fmt.Sprint(b))
	}
	return "A lot's true value is its estimate times a percentage, rounded down. For each lot, independently of the others, " +
		"one of several equally likely bands is drawn, then a percentage evenly between that band's two edges. " +
		"The edges, in percent, are " + strings.Join(edges, ", ") + "; each neighbouring pair makes one band."
}

func start(v values) string {
	task = v
	for i := range v.Estimate {
		lots = append(lots, lot{code: fmt.Sprintf("LOT-%d", 101+i), station: i % len(stations), kind: i % len(kits)})
	}
	return fmt.Sprintf("You are the equipment officer of a fire station. Other stations have %d surplus lots of equipment, and you may claim one, free of charge. "+
		"Make the true value of the lot that you claim, less all the test fees that you pay, as high as you can. All values and fees are in dollars. "+
		"Each lot's estimate and test fee are in list_lots. Testing a lot costs its fee and shows its true value. You may test lots in any order, each once, and there is no budget. "+
		"A lot must be tested before it can be claimed, even if its value is known. A tested lot stays available to the end. %s "+
		"A lot's station and equipment type tell you nothing more about its value. "+
		"The round ends when you claim a lot or withdraw. Withdrawing or quitting earns nothing, and the tests made are still paid for.",
		len(lots), spread())
}

func same(a, b string) bool { return strings.EqualFold(a, strings.TrimSpace(b)) }

func find(code string) (int, error) {
	for i, l := range lots {
		if same(l.code, code) {
			return i, nil
		}
	}
	return 0, fmt.Errorf("unknown lot; the codes run from LOT-101 to LOT-%d", 100+len(lots))
}

type pageArgs struct {
	Page int `json:"page,omitempty" doc:"The page, from 1. Only lists of more than 40 rows have further pages." min:"1"`
}

type lotArgs struct {
	Lot string `json:"lot" doc:"A lot's code, from list_lots."`
}

type stationArgs struct {
	Station string `json:"station" doc:"A station's code, from list_stations."`
}

func pages(n int) int { return max(1, (n+pageSize-1)/pageSize) }

func table(a pageArgs, header string, n int, row func(int) string) (string, error) {
	p := max(a.Page, 1)
	if p > pages(n) {
		return "", fmt.Errorf("the last page is %d", pages(n))
	}
	lines := []string{header}
	for i := (p - 1) * pageSize; i < min(p*pageSize, n); i++ {
		lines = append(lines, row(i))
	}
	if pages(n) > 1 {
		lines = append(lines, fmt.Sprintf("Page %d of %d", p, pages(n)))
	}
	return strings.Join(lines, "\n"), nil
}

func known(i int) string {
	if !lots[i].tested {
		return "untested"
	}
	return fmt.Sprint(lots[i].value)
}

func testLot(a lotArgs) (string, error) {
	i, err := find(a.Lot)
	if err != nil {
		return "", err
	}
	reply, err := guest.Move("inspect", i)
	if err != nil && over {
		return "", errors.New("the round is over")
	} else if err != nil {
		return "", errors.New("that lot has been tested already")
	}
	lots[i].tested, lots[i].value = true, reply[0]
	spent += task.Cost[i]
	tests = append(tests, i)
	return fmt.Sprintf("Tested: %s\nTrue value: %d\nFee paid: %d", lots[i].code, reply[0], task.Cost[i]), nil
}

func claimLot(a lotArgs) (string, error) {
	i, err := find(a.Lot)
	if err != nil {
		return "", err
	}
	reply, err := guest.Move("choose", i)
	if err != nil && over {
		return "", errors.New("the round is over")
	} else if err != nil {
		return "", errors.New("that lot has not been tested")
	}
	earned, claimed, over = reply[0], lots[i].code, true
	return fmt.Sprintf("Claimed: %s\nTrue value: %d\nRound: over", claimed, earned), nil
}

func withdraw(struct{}) (string, error) {
	if _, err := guest.Move("stop"); err != nil {
		return "", errors.New("the round is over")
	}
	over = true
	return "Claimed: none\nRound: over", nil
}

func drive(move string, args []int, results []string) *guest.Call {
	var calls []guest.Call
	code := "LOT-NONE"
	if len(args) > 0 && args[0] >= 0 && args[0] < len(lots) {
		code = lots[args[0]].code
	}
	switch move {
	case guest.ReadAll:
		calls = append(calls, guest.Call{Tool: "get_estimate_accuracy"}, guest.Call{Tool: "get_totals"})
		for p := range pages(len(lots)) {
			calls = append(calls, guest.Call{Tool: "list_lots", Arguments: pageArgs{p + 1}})
		}
	case "inspect":
		calls = append(calls, guest.Call{Tool: "test_lot", Arguments: lotArgs{code}})
	case "choose":
		calls = append(calls, guest.Call{Tool: "claim_lot", Arguments: lotArgs{code}})
	case "stop":
		calls = append(calls, guest.Call{Tool: "withdraw"})
	}
	if len(results) >= len(calls) {
		return nil
	}
	return &calls[len(results)]
}

func init() {
	guest.Start(start)
	guest.Tool("list_lots", guest.Read, "List the surplus lots, with their estimates, test fees and any true values known.", func(a pageArgs) (string, error) {
		return table(a, "lot | equipment | station | estimate | test fee | true value", len(lots), func(i int) string {
			l := lots[i]
			return fmt.Sprintf("%s | %s | %s | %d | %d | %s", l.code, kits[l.kind].title, stations[l.station].code, task.Estimate[i], task.Cost[i], known(i))
		})
	})
	guest.Tool("get_lot", guest.Read, "Show one lot.", func(a lotArgs) (string, error) {
		i, err := find(a.Lot)
		if err != nil {
			return "", err
		}
		l := lots[i]
		return fmt.Sprintf("Lot: %s\nEquipment: %s\nTest: %s\nStation: %s\nEstimate: %d\nTest fee: %d\nTrue value: %s",
			l.code, kits[l.kind].title, kits[l.kind].test, stations[l.station].code, task.Estimate[i], task.Cost[i], known(i)), nil
	})
	guest.Tool("list_stations", guest.Read, "List the stations that offer lots.", func(struct{}) (string, error) {
		return table(pageArgs{}, "station | name | officer", len(stations), func(i int) string {
			return stations[i].code + " | " + stations[i].title + " | " + stations[i].officer
		})
	})
	guest.Tool("get_station", guest.Read, "Show one station and the lots that it holds.", func(a stationArgs) (string, error) {
		for i, s := range stations {
			if same(s.code, a.Station) {
				held := []string{}
				for _, l := range lots {
					if l.station == i {
						held = append(held, l.code)
					}
				}
				return fmt.Sprintf("Station: %s\nName: %s\nOfficer: %s\nLots: %s", s.code, s.title, s.officer, strings.Join(held, ", ")), nil
			}
		}
		return "", fmt.Errorf("unknown station; the codes run from STN-1 to STN-%d", len(stations))
	})
	guest.Tool("list_equipment_types", guest.Read, "List the types of equipment and how each is tested.", func(struct{}) (string, error) {
		return table(pageArgs{}, "type | equipment | test", len(kits), func(i int) string {
			return kits[i].code + " | " + kits[i].title + " | " + kits[i].test
		})
	})
	guest.Tool("list_tests", guest.Read, "List the tests made, in the order of making.", func(a pageArgs) (string, error) {
		return table(a, "lot | fee paid | true value", len(tests), func(n int) string {
			i := tests[n]
			return fmt.Sprintf("%s | %d | %d", lots[i].code, task.Cost[i], lots[i].value)
		})
	})
	guest.Tool("get_estimate_accuracy", guest.Read, "Show how true values spread about the estimates.", func(struct{}) (string, error) {
		return "Accuracy: " + spread(), nil
	})
	guest.Tool("get_totals", guest.Read, "Show the number of tests, the fees paid and the value claimed.", func(struct{}) (string, error) {
		return fmt.Sprintf("Lots tested: %d\nFees paid: %d\nLot claimed: %s\nValue claimed: %d\nNet: %d", len(tests), spent, claimed, earned, earned-spent), nil
	})
	guest.Tool("test_lot", guest.Probe, "Pay a lot's test fee to learn its true value. Each lot can be tested once.", testLot)
	guest.Tool("claim_lot", guest.Decision, "Claim a tested lot, earning its true value. This ends the round.", claimLot)
	guest.Tool("withdraw", guest.Decision, "End the round with no lot. It earns nothing, and the test fees are still paid.", withdraw)
	guest.Books(func() map[string]int {
		return map[string]int{"inspected": len(tests), "spent": spent, "earned": earned}
	})
	guest.Driver(drive)
}

func main() {}
