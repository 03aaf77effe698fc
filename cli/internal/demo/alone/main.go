// Alone is `orrery demo` with none of the other commands.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"

	"github.com/orrery/orrery/cli/internal/demo"
	"github.com/orrery/orrery/internal/collector"
)

func main() {
	collector.Pace()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := demo.Run(ctx, os.Stdout, "")
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}
