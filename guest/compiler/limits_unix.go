//go:build unix

package compiler

import (
	"os"
	"syscall"
	"time"
)

const canLimitTools = true

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail with these arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// becomeTool replaces this process with one of the toolchain's programs, under
// limits if it is about to read the untrusted file. It returns only on failure.
func becomeTool(args []string) error {
	if os.Getenv("TOOLEXEC_IMPORTPATH") == mainPackage {
		// These fail only where a tighter limit holds already, or the system has none.
		_ = syscall.Setrlimit(syscall.RLIMIT_CPU, &syscall.Rlimit{Cur: toolSeconds, Max: toolSeconds})
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: toolMemory, Max: toolMemory})
	}
	return syscall.Exec(args[0], args, os.Environ())
}
