package main

var table [1 << 24]int // want take more than 60 MiB; use a slice

func main() { table[1]++ }
