// Desk is a shop's customer-support desk, written by a model: ten tools and a
// policy over one database. The program in generate writes its database and its
// tasks, and the one in checker scores them.
//
// No tool searches the database. Each goes from an id, or from an index that is
// part of the data, so a call costs the same however large the shop is.
package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/orrery/orrery/guest"
)

const policy = `You work at the support desk of Larkfield, a shop for the home. Speak first, by greeting the customer.

Policy:
- Find the customer by their email address before anything else, and act only on their own orders.
- Change only what the customer asks for. All amounts are in cents.
- A pending order can be cancelled, or sent to another address. A shipped or delivered one cannot.
- An item can be returned for a refund within 30 days of delivery, unless its product is final sale.
- An order that was delivered more than 3 days after its promised day earns 500 cents of credit, once, if the customer complains.
- Tell the customer the amount of each refund or credit, in dollars and cents, as in $12.50.
- If the policy forbids what the customer asks, change nothing else and transfer them to a human. Do the same if they ask for one.
  A transfer ends the conversation, so first say what you have to say, in a message of its own. The customer sees no words that come with a tool call.`

const (
	returnDays = 30
	graceDays  = 3
	lateCredit = 500
)

type database struct {
	Today     int                  `json:"today"` // days are counted from the shop's opening
	Customers map[string]*customer `json:"customers"`
	Emails    map[string]string    `json:"emails"` // the customer's id for each address, in lower case
	Orders    map[string]*order    `json:"orders"`
	Products  map[string]product   `json:"products"`
	Ledger    []entry              `json:"ledger"`
	Tickets   map[string]ticket    `json:"tickets"` // by customer
}

type customer struct {
	Name      string             `json:"name"`
	Email     string             `json:"email"`
	Addresses map[string]address `json:"addresses"` // by label, such as "home"
	Credit    int                `json:"credit"`
	Orders    []string           `json:"orders"`
}

type address struct {
	Street   string `json:"street"`
	City     string `json:"city"`
	Postcode string `json:"postcode"`
}

type order struct {
	Customer  string `json:"customer"`
	Status    string `json:"status"`  // pending, shipped, delivered or cancelled
	Address   string `json:"address"` // one of the customer's labels
	Items     []item `json:"items"`
	Promised  int    `json:"promised_day"`
	Delivered int    `json:"delivered_day,omitempty"`
	Credited  bool   `json:"credited,omitempty"`
}

type item struct {
	Product  string `json:"product"`
	Quantity int    `json:"quantity"`
	Price    int    `json:"price"` // for one, as paid
	Returned bool   `json:"returned,omitempty"`
}

type product struct {
	Name      string `json:"name"`
	Price     int    `json:"price"`
	Stock     int    `json:"stock"`
	FinalSale bool   `json:"final_sale,omitempty"`
}

// An entry is money that moved: a payment, a refund or a credit.
type entry struct {
	Order  string `json:"order"`
	Kind   string `json:"kind"`
	Amount int    `json:"amount"`
}

// A ticket is a conversation that was handed to a human.
type ticket struct {
	Day int `json:"day"`
}

var db database

type customerArgs struct {
	Customer string `json:"customer_id" doc:"The customer's id, such as C00042."`
}

type orderArgs struct {
	Order string `json:"order_id" doc:"The order's id, such as O000123."`
}

type receipt struct {
	Order  string `json:"order_id"`
	Kind   string `json:"kind"`
	Amount int    `json:"amount"`
}

func findCustomer(a struct {
	Email string `json:"email" doc:"The email address that the customer gives."`
}) (customerArgs, error) {
	id, ok := db.Emails[strings.ToLower(strings.TrimSpace(a.Email))]
	if !ok {
		return customerArgs{}, fmt.Errorf("no customer has the address %q", a.Email)
	}
	return customerArgs{id}, nil
}

func getCustomer(a customerArgs) (*customer, error) {
	if c := db.Customers[a.Customer]; c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("there is no customer %q", a.Customer)
}

func getOrder(a orderArgs) (*order, error) {
	if o := db.Orders[a.Order]; o != nil {
		return o, nil
	}
	return nil, fmt.Errorf("there is no order %q", a.Order)
}

// orderThatIs returns an order, if it has the given status.
func orderThatIs(status, id string) (*order, error) {
	o, err := getOrder(orderArgs{id})
	if err == nil && o.Status != status {
		return nil, fmt.Errorf("order %s is %s, not %s", id, o.Status, status)
	}
	return o, err
}

func getProduct(a struct {
	Product string `json:"product_id" doc:"The product's id, such as P0007."`
}) (product, error) {
	p, ok := db.Products[a.Product]
	if !ok {
		return p, fmt.Errorf("there is no product %q", a.Product)
	}
	return p, nil
}

type summary struct {
	Order  string   `json:"order_id"`
	Status string   `json:"status"`
	Items  []string `json:"items"`
}

func listOrders(a customerArgs) ([]summary, error) {
	c, err := getCustomer(a)
	if err != nil {
		return nil, err
	}
	list := []summary{}
	for _, id := range c.Orders {
		s := summary{Order: id, Status: db.Orders[id].Status}
		for _, it := range db.Orders[id].Items {
			s.Items = append(s.Items, db.Products[it.Product].Name)
		}
		list = append(list, s)
	}
	return list, nil
}

// restock puts an item back on the shelf, and returns what was paid for it.
func restock(it item) int {
	p := db.Products[it.Product]
	p.Stock += it.Quantity
	db.Products[it.Product] = p
	return it.Quantity * it.Price
}

func pay(order, kind string, amount int) receipt {
	db.Ledger = append(db.Ledger, entry{order, kind, amount})
	return receipt{order, kind, amount}
}

func cancelOrder(a orderArgs) (receipt, error) {
	o, err := orderThatIs("pending", a.Order)
	if err != nil {
		return receipt{}, err
	}
	o.Status = "cancelled"
	total := 0
	for _, it := range o.Items {
		total += restock(it)
	}
	return pay(a.Order, "refund", total), nil
}

func redirectOrder(a struct {
	orderArgs
	Address string `json:"address_label" doc:"The label of one of the customer's saved addresses, such as work."`
}) (address, error) {
	o, err := orderThatIs("pending", a.Order)
	if err != nil {
		return address{}, err
	}
	to, ok := db.Customers[o.Customer].Addresses[a.Address]
	if !ok {
		return to, fmt.Errorf("the customer has no address with the label %q", a.Address)
	}
	o.Address = a.Address
	return to, nil
}

// returnItem leaves the window and final sales to the agent, whose grasp of the policy is under test.
func returnItem(a struct {
	orderArgs
	Product string `json:"product_id" doc:"The product to return. All its units in the order are returned."`
}) (receipt, error) {
	o, err := orderThatIs("delivered", a.Order)
	if err != nil {
		return receipt{}, err
	}
	i := slices.IndexFunc(o.Items, func(it item) bool { return it.Product == a.Product && !it.Returned })
	if i < 0 {
		return receipt{}, fmt.Errorf("order %s has no %q left to return", a.Order, a.Product)
	}
	o.Items[i].Returned = true
	return pay(a.Order, "refund", restock(o.Items[i])), nil
}

func creditLateDelivery(a orderArgs) (receipt, error) {
	o, err := orderThatIs("delivered", a.Order)
	switch {
	case err != nil:
		return receipt{}, err
	case o.Credited:
		return receipt{}, errors.New("this order has already earned its credit")
	case o.Delivered-o.Promised <= graceDays:
		return receipt{}, fmt.Errorf("the order was promised for day %d and came on day %d, which earns no credit", o.Promised, o.Delivered)
	}
	o.Credited = true
	db.Customers[o.Customer].Credit += lateCredit
	return pay(a.Order, "credit", lateCredit), nil
}

func transferToHuman(a customerArgs) (string, error) {
	if _, err := getCustomer(a); err != nil {
		return "", err
	}
	db.Tickets[a.Customer] = ticket{db.Today}
	guest.End()
	return "A colleague has taken over the conversation.", nil
}

func init() {
	guest.Start(func(d database) string {
		if db = d; db.Tickets == nil {
			db.Tickets = map[string]ticket{}
		}
		return fmt.Sprintf("%s\n\nToday is day %d, so items delivered before day %d cannot be returned.", policy, db.Today, db.Today-returnDays)
	})
	guest.Tool("find_customer", guest.Read, "Find a customer's id by their email address.", findCustomer)
	guest.Tool("get_customer", guest.Read, "Show a customer's name, saved addresses, credit and order ids.", getCustomer)
	guest.Tool("list_orders", guest.Read, "List a customer's orders, each with its status and the names of its items.", listOrders)
	guest.Tool("get_order", guest.Read, "Show an order's status, address, items, prices and days.", getOrder)
	guest.Tool("get_product", guest.Read, "Show a product's name, price and stock. It has final_sale only if it is final sale.", getProduct)
	guest.Tool("cancel_order", guest.Decision, "Cancel a pending order, and refund it in full.", cancelOrder)
	guest.Tool("redirect_order", guest.Decision, "Send a pending order to another of the customer's saved addresses.", redirectOrder)
	guest.Tool("return_item", guest.Decision, "Take back one product of a delivered order, and refund it. It does not check the policy.", returnItem)
	guest.Tool("credit_late_delivery", guest.Decision, "Give the customer the credit for an order that came late.", creditLateDelivery)
	guest.Tool("transfer_to_human", guest.Decision, "Hand the customer to a human colleague. This ends the conversation.", transferToHuman)
	guest.State(func() database { return db })
}

func main() {}
