// Model-written: a table.
package main

import "fmt"
import "os"
import "text/tabwriter"

func main() {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "a\tbb\tc")
	fmt.Fprintln(w, "aaa\tb\tc")
	w.Flush()
}
