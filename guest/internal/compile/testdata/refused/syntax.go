package main

//line elsewhere.go:900
func main() {
	x := 09 // want invalid digit
}
