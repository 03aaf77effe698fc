package recipe

import (
	"fmt"
	"os"
	"strings"
)

// An edit replaces the one place in a source file that has some text.
type edit struct{ file, old, new string }

const functools = "root/" + library + "/functools.py"

// edits are all the changes to the sources. No flag reaches these places.
var edits = []edit{
	// These tie each recursion in C to the one limit in c/start.c, so that it ends in an exception and not in a trap.
	{"cpython/Python/ceval.c", "define PY_EVAL_C_STACK_UNITS 2", "define PY_EVAL_C_STACK_UNITS 3"},
	{"cpython/Parser/parser.c", "define MAXSTACK 4000",
		"include \"pycore_pystate.h\"\n#define MAXSTACK (4 * Py_MAX(_PyThreadState_GET()->c_recursion_remaining, 0))"},
	{"cpython/Python/marshal.c", "(__wasi__)\n#  define MAX_MARSHAL_STACK_DEPTH 1500",
		"(__wasi__)\n#define MAX_MARSHAL_STACK_DEPTH PyThreadState_Get()->c_recursion_remaining"},

	// A cached function that names itself gets the wrapper that is written in Python, so that its recursion spends none of that limit.
	{functools, "def _lru_cache_wrapper(", `def _cache_wrapper(function, *settings):
    code = getattr(function, "__code__", None)
    recurses = type(code) is type(wraps.__code__) and code.co_name in code.co_names + code.co_freevars
    return (_cache_wrapper_in_python if recurses else _lru_cache_wrapper)(function, *settings)

def _cache_wrapper_in_python(`},
	{functools, "128\n        wrapper = _lru_cache_wrapper(", "128\n        wrapper = _cache_wrapper("},
	{functools, ":\n        wrapper = _lru_cache_wrapper(", ":\n        wrapper = _cache_wrapper("},
	{functools, "try:\n    from _functools import _lru_cache_wrapper", "_lru_cache_wrapper = _cache_wrapper_in_python\ntry:\n    from _functools import _lru_cache_wrapper"},

	// Code that was written on Linux or macOS uses these, for which musl makes the whole text empty.
	{"zig/lib/libc/wasi/libc-top-half/musl/src/time/strftime.c", "case 'j':", `
		case 'k': val = tm->tm_hour; def_pad = '_'; goto number;
		case 'l': val = (tm->tm_hour + 11) % 12 + 1; def_pad = '_'; goto number;
		case 'P': fmt = tm->tm_hour < 12 ? "am" : "pm"; goto string;
		case 'j':`},

	// See c/float.c.
	{"cpython/Python/dtoa.c", "/* compute k = floor(log10(d)).", `{
		int shortest_digits(double, char *, int *);
		char text[32];
		int count = mode == 0 ? shortest_digits(dval(&u), text, decpt) : 0;
		if (count) return nrv_alloc(text, rve, count);
	} /* compute k = floor(log10(d)).`},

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
