package main // want function main is undeclared; func main() {}
