package recipe

import (
	"fmt"
	"slices"
	"strings"
)

// A group is C files that are compiled alike. Paths are relative to the work folder.
type group struct {
	dir    string
	files  string // patterns, without ".c"
	except string
	flags  string
}

const (
	// Code that a tool call spends its time in is built for speed, and the rest for size, which also builds sooner.
	hot  = "-O2 "
	cold = "-Os "

	headers  = "-std=c11 -Wno-int-conversion -Igenerated -Icpython/Include -Icpython/Include/internal "
	core     = headers + "-DPy_BUILD_CORE "
	builtIn  = headers + "-DPy_BUILD_CORE_BUILTIN "
	mpdec    = "-Icpython/Modules/_decimal/libmpdec -DCONFIG_32 -DANSI "
	identity = `-DPLATFORM="wasi" -DABIFLAGS="" -DMULTIARCH="wasm32-wasi" -DDATE="orrery" -DTIME="" -DCOMPILER="[Clang]" `
)

// groups has the slowest files first, so that no core is left to finish alone.
var groups = []group{
	{dir: "sqlite/sqlite3", files: "sqlite3", flags: cold + "-DSQLITE_TEMP_STORE=3 -DSQLITE_ENABLE_MATH_FUNCTIONS " +
		"-DSQLITE_ENABLE_FTS5 -DSQLITE_DEFAULT_MEMSTATUS=0 -DSQLITE_DEFAULT_LOOKASIDE=0,0 -DHAVE_USLEEP -DHAVE_LOCALTIME_R " +
		"-DSQLITE_DEFAULT_UNIX_VFS=\"unix\" -Dfcntl=fcntl_alone -D_WASI_EMULATED_GETPID"},
	{dir: "cpython/Objects", files: "*", flags: hot + core},
	{dir: "cpython/Python", files: "*", flags: hot + core + identity,
		except: "bytecodes optimizer_bytecodes dynload_hpux dynload_shlib dynload_win emscripten_signal emscripten_trampoline frozen frozenmain"},
	{dir: "cpython/Parser", files: "* lexer/* tokenizer/*", flags: cold + core},
	{dir: "cpython/Modules", files: "getbuildinfo main gcmodule", flags: cold + core + identity},
	{dir: "cpython/Modules", flags: hot + builtIn,
		files: "_json _sre/sre _collectionsmodule _functoolsmodule _heapqmodule _bisectmodule _operator _randommodule itertoolsmodule mathmodule"},
	{dir: "cpython/Modules", flags: cold + builtIn + "-Izlib/src/zlib -Isqlite/sqlite3", files: `
		_abc _asynciomodule _blake2/blake2module _blake2/*_impl _codecsmodule _contextvarsmodule _csv _datetimemodule _io/*
		_localemodule _lsprof _opcode _pickle _queuemodule _sqlite/* _stat _statisticsmodule _struct _suggestions _sysconfig
		_threadmodule _tracemalloc _typingmodule _weakref _zoneinfo arraymodule atexitmodule binascii cmathmodule errnomodule
		faulthandler rotatingtree selectmodule signalmodule socketmodule symtablemodule timemodule unicodedata zlibmodule`},
	{dir: "cpython/Modules", files: "posixmodule", flags: cold + builtIn + "-Dchdir=chdir_clean"},
	{dir: "cpython/Modules", files: "md5module sha1module sha2module sha3module _hacl/*", flags: hot + builtIn + "-Icpython/Modules/_hacl/include -D_DEFAULT_SOURCE"},
	{dir: "cpython/Modules", files: "pyexpat _elementtree expat/xmlparse expat/xmlrole expat/xmltok", flags: cold + builtIn + "-Icpython/Modules/expat"},
	{dir: "cpython/Modules/_decimal", files: "_decimal libmpdec/*", except: "libmpdec/bench libmpdec/bench_full libmpdec/mpsignal", flags: cold + builtIn + mpdec},
	{dir: "zlib/src/zlib", files: "adler32 crc32 deflate inffast inflate inftrees trees zutil", flags: hot},
	{dir: "generated", files: "*", flags: cold + core},
	{dir: "c", files: "*", flags: hot + core + "-std=gnu11 -Wall -Werror"},
}

// modules are those built in, each with its function if that is not PyInit_ and its name.
const modules = `
	builtins=NULL sys=NULL marshal=PyMarshal_Init _warnings=_PyWarnings_Init _ast _imp _string _tokenize gc
	_abc _asyncio _bisect _blake2 _codecs _collections _contextvars _csv _datetime _decimal _elementtree _functools
	_heapq _io _json _locale _lsprof _md5 _opcode _operator _pickle _queue _random _sha1 _sha2 _sha3 _signal _socket
	_sqlite3 _sre _stat _statistics _struct _suggestions _symtable _sysconfig _thread _tracemalloc _typing _weakref
	_zoneinfo array atexit binascii cmath errno faulthandler itertools math posix pyexpat select time unicodedata zlib`

// moduleTable returns the C for CPython's table of built-in modules, with more added.
func moduleTable(more ...string) string {
	var declarations, rows strings.Builder
	for _, module := range slices.Concat(strings.Fields(modules), more) {
		name, function, ok := strings.Cut(module, "=")
		if !ok {
			function = "PyInit_" + name
		}
		if function != "NULL" {
			fmt.Fprintf(&declarations, "PyObject *%s(void);\n", function)
		}
		fmt.Fprintf(&rows, "{%q, %s},\n", name, function)
	}
	return fmt.Sprintf("#include <Python.h>\n%sstruct _inittab _PyImport_Inittab[] = {\n%s{0}};\n", &declarations, &rows)
}
