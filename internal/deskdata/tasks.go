package deskdata

import (
	"bytes"
	"encoding/json"
	"fmt"
)

type object = map[string]any

type task struct {
	ID          string   `json:"id"`
	Split       string   `json:"split"`
	Instruction string   `json:"instruction"`
	Patch       object   `json:"patch"`
	User        []string `json:"user"`
	Solution    []object `json:"solution"`
	Expect      struct {
		Said []string `json:"said"`
	} `json:"expect"`
}

// A story is a task being written, about one customer and their three orders.
type story struct {
	task
	customer                    int
	delivered, shipped, pending int
}

// plots are the kinds of task. In each, the customer's first turn holds all that
// the agent needs, so an agent may act before or after any later turn.
var plots = []struct {
	name  string
	write func(*story)
}{
	{"cancel", func(s *story) {
		s.patchOrder(s.pending, object{"promised_day": today + 21})
		s.open("Order %s will take too long. Please cancel it.", orderID(s.pending))
		s.cancel(s.pending)
	}},
	{"cancel-unnamed", func(s *story) {
		s.patchOrder(s.shipped, object{"status": "pending"})
		s.patchOrder(s.pending, object{"status": "shipped"})
		s.open("Please cancel whichever of my orders has not left your warehouse. I have lost its number.")
		s.call("list_orders", object{"customer_id": customerID(s.customer)})
		s.cancel(s.shipped)
	}},
	{"redirect", func(s *story) {
		city := cities[(s.customer+2)%len(cities)]
		s.patch("customers", customerID(s.customer), object{"addresses": object{"cottage": object{"street": "2 Mill Lane", "city": city, "postcode": "70412"}}})
		s.open("Please send order %s to my saved address in Mill Lane, and tell me which postcode you have for it.", orderID(s.pending))
		s.call("get_customer", object{"customer_id": customerID(s.customer)})
		s.call("redirect_order", object{"order_id": orderID(s.pending), "address_label": "cottage"})
		s.tell("It will go to 2 Mill Lane, postcode %s.", "70412")
	}},
	{"return", func(s *story) {
		s.deliver(2+7*s.customer, 0)
		it := items(s.delivered)[0]
		s.open("I want to return the %s from order %s.", productName(it.product), orderID(s.delivered))
		s.giveBack(it)
	}},
	{"late", func(s *story) {
		s.deliver(6, 4+s.customer)
		s.open("Order %s came days after you promised it. What can you do for me?", orderID(s.delivered))
		s.call("credit_late_delivery", object{"order_id": orderID(s.delivered)})
		s.tell("I am sorry. I have added %s of credit to your account.", dollars(500))
	}},
	{"return-and-redirect", func(s *story) {
		s.deliver(10, 0)
		it := items(s.delivered)[1]
		s.open("Two things: take back the %s from order %s, and send order %s to my work address.",
			productName(it.product), orderID(s.delivered), orderID(s.pending))
		s.call("redirect_order", object{"order_id": orderID(s.pending), "address_label": "work"})
		s.giveBack(it)
	}},
	{"cancel-then-human", func(s *story) {
		s.patch("customers", customerID(s.customer), object{"credit": 1250})
		s.open("Cancel order %s and tell me the refund. After that, I want to speak to a human about my credit.", orderID(s.pending))
		s.cancel(s.pending)
		s.transfer()
	}},
	{"cancel-shipped", func(s *story) {
		s.patchOrder(s.pending, object{"status": "shipped"})
		s.open("I have changed my mind about order %s. Please cancel it.", orderID(s.pending))
		s.refuse(s.pending, "That order has been shipped, so I cannot cancel it.")
	}},
	{"return-too-late", func(s *story) {
		s.deliver(31+s.customer, 0)
		s.open("I want to return the %s from order %s.", productName(items(s.delivered)[0].product), orderID(s.delivered))
		s.refuse(s.delivered, "That order came more than 30 days ago, so I cannot take it back.")
	}},
	{"return-final-sale", func(s *story) {
		s.deliver(5, 0)
		p := items(s.delivered)[1].product
		s.patch("products", productID(p), object{"final_sale": true})
		s.open("I want to return the %s from order %s.", productName(p), orderID(s.delivered))
		s.call("get_product", object{"product_id": productID(p)})
		s.refuse(s.delivered, "That product is final sale, so I cannot take it back.")
	}},
}

// Tasks returns 50 tasks as JSON Lines, 40 to train on and 10 to test. They suit a database of any size.
func Tasks() []byte {
	var lines bytes.Buffer
	for c := range fewestCustomers {
		for i, plot := range plots {
			s := story{customer: c, delivered: c * ordersEach, shipped: c*ordersEach + 1, pending: c*ordersEach + 2}
			s.ID, s.Split, s.Patch, s.Expect.Said = fmt.Sprintf("%s-%d", plot.name, c+1), "train", object{}, []string{}
			if i%fewestCustomers == c {
				s.Split = "test"
			}
			s.Instruction = fmt.Sprintf("A customer who gives their name as %s has opened a chat.", name(c))
			plot.write(&s)
			if err := json.NewEncoder(&lines).Encode(s.task); err != nil {
				panic(err) // a task holds only strings, numbers and booleans
			}
		}
	}
	return lines.Bytes()
}

func dollars(cents int) string { return fmt.Sprintf("$%d.%02d", cents/100, cents%100) }

func (s *story) patch(table, id string, change object) {
	if s.Patch[table] == nil {
		s.Patch[table] = object{}
	}
	s.Patch[table].(object)[id] = change
}

func (s *story) patchOrder(o int, change object) { s.patch("orders", orderID(o), change) }

// deliver says how many days ago the delivered order came, and how late it was.
func (s *story) deliver(ago, late int) {
	s.patchOrder(s.delivered, object{"delivered_day": today - ago, "promised_day": today - ago - late})
}

func (s *story) call(tool string, arguments object) {
	s.Solution = append(s.Solution, object{"tool": tool, "arguments": arguments})
}

func (s *story) say(text string) { s.Solution = append(s.Solution, object{"say": text}) }

// tell says a fact that the checker expects to hear.
func (s *story) tell(format, fact string) {
	s.say(fmt.Sprintf(format, fact))
	s.Expect.Said = append(s.Expect.Said, fact)
}

// open writes the script, whose later turns leave room for an agent that asks before it acts.
func (s *story) open(request string, args ...any) {
	s.User = []string{
		fmt.Sprintf("Hello, my email address is %s. ", email(s.customer)) + fmt.Sprintf(request, args...),
		"All right. Please go ahead with whatever is left to do.",
		"Thank you. I have no other requests.",
	}
	s.say("Hello, this is Larkfield support. How can I help?")
	s.call("find_customer", object{"email": email(s.customer)})
}

func (s *story) cancel(o int) {
	s.call("cancel_order", object{"order_id": orderID(o)})
	s.tell("The order is cancelled, and you will be refunded %s.", dollars(total(o)))
}

func (s *story) giveBack(it item) {
	s.call("get_order", object{"order_id": orderID(s.delivered)})
	s.call("get_product", object{"product_id": productID(it.product)})
	s.call("return_item", object{"order_id": orderID(s.delivered), "product_id": productID(it.product)})
	s.tell("That is done, and you will be refunded %s.", dollars(it.cost()))
}

func (s *story) refuse(o int, why string) {
	s.call("get_order", object{"order_id": orderID(o)})
	s.say(why + " I will pass you to a colleague.")
	s.transfer()
}

func (s *story) transfer() {
	s.call("transfer_to_human", object{"customer_id": customerID(s.customer)})
}
