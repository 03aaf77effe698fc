package main

var table [1 << 20][1 << 20]int // want a type is larger than 1 GiB; use a slice

func main() { table[1][1]++ }
