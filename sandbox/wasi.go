package sandbox

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
)

const wasiModule = "wasi_snapshot_preview1"

// A world is the part of a state that WASI keeps outside memory.
type world struct {
	clock  uint64 // nanoseconds since the module began
	random uint64 // words drawn
}

const (
	epoch = 946_684_800e9 // both clocks start at 2000-01-01 UTC, in nanoseconds
	tick  = 1_000         // each reading takes a microsecond, so that a wait ends

	programName = "guest\x00"
)

// File descriptors.
const (
	stdin = iota
	stdout
	stderr
)

// WASI's error numbers.
const (
	errnoSuccess = 0
	errnoBadFile = 8
	errnoInvalid = 28
	errnoNoSys   = 52
)

func wasiServices() (list []service) {
	add := func(name string, s signature, serve func(*machine, *arguments) uint32) {
		list = append(list, service{wasiModule, name, s, serviceFuel, serve})
	}
	returns := func(errno uint32) func(*machine, *arguments) uint32 {
		return func(*machine, *arguments) uint32 { return errno }
	}
	add("args_get", "ii:i", (*machine).argsGet)
	add("args_sizes_get", "ii:i", sizes(1, uint32(len(programName))))
	add("environ_get", "ii:i", returns(errnoSuccess))
	add("environ_sizes_get", "ii:i", sizes(0, 0))
	add("clock_res_get", "ii:i", (*machine).clockResolution)
	add("clock_time_get", "iIi:i", (*machine).clockTime)
	add("poll_oneoff", "iiii:i", (*machine).poll)
	add("random_get", "ii:i", (*machine).randomGet)
	add("fd_fdstat_get", "ii:i", (*machine).fdStat)
	add("fd_read", "iiii:i", (*machine).fdRead)
	add("fd_write", "iiii:i", (*machine).fdWrite)
	add("proc_exit", "i:", (*machine).exit)
	add("proc_raise", "i:i", returns(errnoNoSys))
	add("sched_yield", ":i", returns(errnoSuccess))

	// Runtimes import these whether or not they use them. No file or socket is open.
	for _, group := range []struct {
		signature
		names string
	}{
		{"i:i", "fd_close fd_datasync fd_sync"},
		{"ii:i", "fd_fdstat_set_flags fd_filestat_get fd_prestat_get fd_renumber fd_tell sock_shutdown"},
		{"iI:i", "fd_filestat_set_size"},
		{"iii:i", "fd_prestat_dir_name path_create_directory path_remove_directory path_unlink_file sock_accept"},
		{"iII:i", "fd_allocate fd_fdstat_set_rights"},
		{"iIii:i", "fd_seek"},
		{"iIIi:i", "fd_advise fd_filestat_set_times"},
		{"iiiii:i", "path_filestat_get path_symlink sock_send"},
		{"iiiIi:i", "fd_pread fd_pwrite fd_readdir"},
		{"iiiiii:i", "path_readlink path_rename sock_recv"},
		{"iiiiiii:i", "path_link"},
		{"iiiiIIi:i", "path_filestat_set_times"},
		{"iiiiiIIii:i", "path_open"},
	} {
		for name := range strings.FieldsSeq(group.names) {
			add(name, group.signature, returns(errnoBadFile))
		}
	}
	return list
}

// sizes serves the number of strings in a list, and their bytes.
func sizes(count, size uint32) func(*machine, *arguments) uint32 {
	return func(vm *machine, a *arguments) uint32 {
		vm.store32(a[0], count)
		vm.store32(a[1], size)
		return errnoSuccess
	}
}

func (vm *machine) argsGet(a *arguments) uint32 {
	vm.store32(a[0], uint32(a[1]))
	vm.store(a[1], []byte(programName))
	return errnoSuccess
}

func (vm *machine) clockResolution(a *arguments) uint32 {
	vm.store64(a[1], tick)
	return errnoSuccess
}

func (vm *machine) clockTime(a *arguments) uint32 {
	vm.world.clock += tick
	vm.store64(a[2], epoch+vm.world.clock)
	return errnoSuccess
}

// poll moves the clock to the earliest subscription, and reports those that
// are then due. A stream is always ready.
func (vm *machine) poll(a *arguments) uint32 {
	const subscriptionSize, eventSize, kindClock, absolute = 48, 32, 0, 1
	le := binary.LittleEndian
	if a[2] == 0 {
		return errnoInvalid
	}
	if !vm.charge(serviceFuel * int64(a[2])) {
		return 0
	}
	subscriptions, ok := vm.view(a[0], a[2]*subscriptionSize)
	if !ok {
		return 0
	}
	wait := func(s []byte) uint64 {
		if s[8] != kindClock {
			return 0
		}
		timeout := le.Uint64(s[24:])
		if s[40]&absolute != 0 {
			return timeout - min(timeout, epoch+vm.world.clock)
		}
		return timeout
	}
	least := uint64(math.MaxUint64)
	for s := range slices.Chunk(subscriptions, subscriptionSize) {
		least = min(least, wait(s))
	}
	var events []byte
	for s := range slices.Chunk(subscriptions, subscriptionSize) {
		if wait(s) == least {
			var event [eventSize]byte
			copy(event[:8], s) // the guest's own tag
			event[10] = s[8]
			events = append(events, event[:]...)
		}
	}
	vm.world.clock += least
	vm.store(a[1], events)
	vm.store32(a[3], uint32(len(events)/eventSize))
	return errnoSuccess
}

// randomGet draws from SplitMix64 (Steele, Lea and Flood, 2014), seeded with zero.
func (vm *machine) randomGet(a *arguments) uint32 {
	if !vm.charge(int64(a[1])) {
		return 0
	}
	b, _ := vm.edit(a[0], a[1])
	for chunk := range slices.Chunk(b, 8) {
		vm.world.random++
		z := vm.world.random * 0x9e3779b97f4a7c15
		z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
		z = (z ^ z>>27) * 0x94d049bb133111eb
		copy(chunk, binary.LittleEndian.AppendUint64(make([]byte, 0, 8), z^z>>31))
	}
	return errnoSuccess
}

// fdStat describes the three streams as character devices.
func (vm *machine) fdStat(a *arguments) uint32 {
	const characterDevice, mayRead, mayWrite = 2, 1 << 1, 1 << 6
	if a[0] > stderr {
		return errnoBadFile
	}
	stat := [24]byte{0: characterDevice, 8: mayWrite}
	if a[0] == stdin {
		stat[8] = mayRead
	}
	vm.store(a[1], stat[:])
	return errnoSuccess
}

// fdRead finds standard input empty.
func (vm *machine) fdRead(a *arguments) uint32 {
	if a[0] != stdin {
		return errnoBadFile
	}
	vm.store32(a[3], 0)
	return errnoSuccess
}

func (vm *machine) fdWrite(a *arguments) uint32 {
	if a[0] != stdout && a[0] != stderr {
		return errnoBadFile
	}
	vectors, _ := vm.view(a[1], a[2]*8)
	total := 0
	for v := range slices.Chunk(vectors, 8) {
		data, ok := vm.view(uint64(binary.LittleEndian.Uint32(v)), uint64(binary.LittleEndian.Uint32(v[4:])))
		if !ok || !vm.charge(serviceFuel) {
			return 0
		}
		vm.print(a[0], data)
		total += len(data)
	}
	vm.store32(a[3], uint32(total))
	return errnoSuccess
}

// print writes to a program's stream. A guest has none, but what it prints
// counts as output, and may explain its exit.
func (vm *machine) print(fd uint64, data []byte) {
	if data = vm.allow(data); len(data) == 0 {
		return
	}
	if fd == stderr {
		if !vm.crashed && (bytes.HasPrefix(data, []byte("panic: ")) || bytes.HasPrefix(data, []byte("fatal error: "))) {
			vm.crashed, vm.lastWords = true, nil
		}
		vm.lastWords = append(vm.lastWords, data[:min(len(data), maxDetail-len(vm.lastWords))]...)
	}
	if vm.streams != nil {
		if _, err := vm.streams[fd-stdout].Write(data); err != nil {
			vm.fail(err)
		}
	}
}

// exit finishes a program, unless Go's runtime is reporting a crash. A guest
// must return instead.
func (vm *machine) exit(a *arguments) uint32 {
	const goCrashStatus = 2
	if vm.streams != nil && (!vm.crashed || a[0] != goCrashStatus) {
		vm.status = uint32(a[0])
		vm.stop("", "")
		return 0
	}
	vm.stop(TrapPanic, cmp.Or(vm.epitaph(), fmt.Sprintf("the guest exited with status %d", a[0])))
	return 0
}

func (vm *machine) epitaph() string { return detail(bytes.TrimSpace(vm.lastWords)) }
