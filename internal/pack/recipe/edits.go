package recipe

import (
	"fmt"
	"os"
	"strings"
)

// An edit replaces the one place in a source file that has some text.
type edit struct{ file, old, new string }

// edits are all the changes to CPython's source. No flag reaches these places.
var edits = []edit{
	// These tie each recursion in C to the one limit in c/start.c, so that it ends in an exception and not in a trap.
	{"cpython/Python/ceval.c", "define PY_EVAL_C_STACK_UNITS 2", "define PY_EVAL_C_STACK_UNITS 3"},
	{"cpython/Parser/parser.c", "define MAXSTACK 4000",
		"include \"pycore_pystate.h\"\n#define MAXSTACK (4 * Py_MAX(_PyThreadState_GET()->c_recursion_remaining, 0))"},
	{"cpython/Python/marshal.c", "(__wasi__)\n#  define MAX_MARSHAL_STACK_DEPTH 1500",
		"(__wasi__)\n#define MAX_MARSHAL_STACK_DEPTH PyThreadState_Get()->c_recursion_remaining"},

	// See c/wait.c.
	{"cpython/Python/thread_pthread_stubs.h", "*restrict mutex)\n{", "*restrict mutex)\n{ int wait_for_ever(void); return wait_for_ever();"},
	{"cpython/Python/thread_pthread_stubs.h", "abstime)\n{", "abstime)\n{ int wait_until(const struct timespec *); return wait_until(abstime);"},

	// Code that reaches for the network is ready for an OSError, but not for a missing function.
	{"root/" + library + "/socket.py", "addrlist = []", "raise gaierror(-3, 'the sandbox has no network')"},
}

func (b *build) apply(e edit) error {
	text, err := os.ReadFile(b.path(e.file))
	if err != nil {
		return err
	}
	if n := strings.Count(string(text), e.old); n != 1 {
		return fmt.Errorf("%s has %q %d times, and not once", e.file, e.old, n)
	}
	return b.write(e.file, strings.Replace(string(text), e.old, e.new, 1))
}
