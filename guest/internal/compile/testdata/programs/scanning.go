// Model-written: a time and a name read from text.
package main

import "fmt"

func main() {
	var h, m int
	var who string
	n, err := fmt.Sscanf("09:30 Ann", "%d:%d %s", &h, &m, &who)
	fmt.Println(n, err, h, m, who)
	var f float64
	fmt.Println(fmt.Sscan(" 3 4.5", &h, &f))
	fmt.Println(h, f)
}
