// Generate writes the support desk's database and tasks:
//
//	go run ./guest/examples/desk/generate -out DIR [-bytes N]
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/orrery/orrery/internal/deskdata"
)

func main() {
	out := flag.String("out", "", "the folder for state.json and tasks.jsonl")
	size := flag.Int("bytes", 3_000_000, "about how large the database is")
	flag.Parse()
	if *out == "" || *size < 0 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := write(*out, *size); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func write(dir string, size int) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "state.json"), deskdata.State(size), 0o666),
		os.WriteFile(filepath.Join(dir, "tasks.jsonl"), deskdata.Tasks(), 0o666))
}
