// Package deskdata makes the database and the tasks of guest/examples/desk. A model wrote it.
package deskdata

import (
	"bytes"
	"fmt"
	"strings"
)

const (
	today = 400

	// Every database has this many customers, and the tasks are about them.
	fewestCustomers = 5
	ordersEach      = 3
	// The first customers buy only the first products. Each later product comes with some more customers.
	fewestProducts      = 8
	customersPerProduct = 20
)

var (
	firstNames = strings.Fields("Ada Bram Chidi Dana Emil Farah Goran Hana Ivo Jun Kira")
	lastNames  = strings.Fields("Okafor Lindqvist Moreau Tanaka Reyes Novak Haddad Byrne Castell Singh Weber Amari Petrov")
	streets    = strings.Fields("Alder Birch Cedar Elm Hazel Linden Rowan")
	cities     = strings.Fields("Ashford Brookvale Carrow Dunmere Eastwick")
	goods      = strings.Split("kettle,desk lamp,wool blanket,frying pan,wall clock,bath towel,bread knife,door mat", ",")
	colours    = strings.Fields("grey blue green white black red cream")
)

func customerID(c int) string { return fmt.Sprintf("C%05d", c+1) }
func orderID(o int) string    { return fmt.Sprintf("O%06d", o+1) }
func productID(p int) string  { return fmt.Sprintf("P%04d", p+1) }

func name(c int) string {
	return firstNames[c%len(firstNames)] + " " + lastNames[c%len(lastNames)]
}

func email(c int) string {
	return fmt.Sprintf("%s%d@example.com", strings.ToLower(strings.ReplaceAll(name(c), " ", ".")), c+1)
}

func productName(p int) string { return colours[p%len(colours)] + " " + goods[p%len(goods)] }
func price(p int) int          { return 795 + p*1730%6000 }

// productCount is how many products a shop with that many customers has.
func productCount(customers int) int { return fewestProducts + customers/customersPerProduct }

type item struct{ product, quantity int }

func (it item) cost() int { return it.quantity * price(it.product) }

// items are those of an order: two different products.
func items(o int) [2]item {
	n := productCount(o / ordersEach)
	return [2]item{{o * 7 % n, 1 + o%2}, {(o*7 + 3) % n, 1}}
}

func total(o int) int { return items(o)[0].cost() + items(o)[1].cost() }

// A table is the inside of a JSON object or array.
type table struct{ bytes.Buffer }

func (t *table) add(format string, args ...any) {
	if t.Len() > 0 {
		t.WriteByte(',')
	}
	fmt.Fprintf(t, format, args...)
}

type database struct{ customers, emails, orders, products, ledger table }

const frame = `{"today":%d,"customers":{%s},"emails":{%s},"orders":{%s},"products":{%s},"ledger":[%s],"tickets":{}}`

// State returns a database of a little under the given size, or else the
// smallest, of about 6 KB. A larger one holds all the records of a smaller.
func State(bytes int) []byte {
	const mostPerCustomer = 1400
	var d database
	products := 0
	for c := 0; c < fewestCustomers || d.size()+mostPerCustomer <= bytes; c++ {
		for ; products < productCount(c); products++ {
			d.products.add(`%q:{"name":%q,"price":%d,"stock":%d}`, productID(products), productName(products), price(products), 5+products*37%90)
		}
		d.addCustomer(c)
	}
	return fmt.Appendf(nil, frame, today, d.customers.Bytes(), d.emails.Bytes(), d.orders.Bytes(), d.products.Bytes(), d.ledger.Bytes())
}

func (d *database) size() int {
	return len(frame) + d.customers.Len() + d.emails.Len() + d.orders.Len() + d.products.Len() + d.ledger.Len()
}

func address(n int) string {
	return fmt.Sprintf(`{"street":"%d %s Road","city":%q,"postcode":"%05d"}`, 1+n*13%180, streets[n%len(streets)], cities[n%len(cities)], 10000+n*7919%90000)
}

// addCustomer gives them an order that is delivered, one that is shipped and one that is pending.
func (d *database) addCustomer(c int) {
	first := c * ordersEach
	d.customers.add(`%q:{"name":%q,"email":%q,"addresses":{"home":%s,"work":%s},"credit":0,"orders":[%q,%q,%q]}`,
		customerID(c), name(c), email(c), address(2*c), address(2*c+1), orderID(first), orderID(first+1), orderID(first+2))
	d.emails.add(`%q:%q`, email(c), customerID(c))
	past := today - 40 - c%300
	for i, status := range [ordersEach]string{
		fmt.Sprintf(`"delivered","promised_day":%d,"delivered_day":%d`, past, past-c%2),
		fmt.Sprintf(`"shipped","promised_day":%d`, today+1+c%3),
		fmt.Sprintf(`"pending","promised_day":%d`, today+5+c%4),
	} {
		o := first + i
		var list table
		for _, it := range items(o) {
			list.add(`{"product":%q,"quantity":%d,"price":%d}`, productID(it.product), it.quantity, price(it.product))
		}
		d.orders.add(`%q:{"customer":%q,"status":%s,"address":"home","items":[%s]}`, orderID(o), customerID(c), status, list.Bytes())
		d.ledger.add(`{"order":%q,"kind":"payment","amount":%d}`, orderID(o), total(o))
	}
}
