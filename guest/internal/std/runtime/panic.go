//go:build orrery

package runtime

// Wasm has no exceptions. A panic runs the deferred calls where it stands, from a
// list of frames. Only when one of them recovers does control unwind, by way of
// tests that the compiler puts after the calls that need them.

// A frame belongs to a running function that defers calls.
type frame struct {
	outer  *frame
	defers *deferred
	panics *panicking // those in progress when the function began
}

// A deferred call is a table index, a link, and then the operands of the call.
type deferred struct {
	code uint32
	next *deferred
}

type panicking struct {
	value     any
	recovered bool
}

var (
	frames *frame
	panics *panicking // the latest
)

//orrery:intrinsic
func callDeferred(d *deferred)

func enterFrame(f *frame) {
	f.outer, f.defers, f.panics = frames, nil, panics
	frames = f
}

func leaveFrame(f *frame) { frames = f.outer }

func pushDeferred(f *frame, code, size uint32) *deferred {
	d := At[deferred](Alloc(size))
	d.code, d.next = code, f.defers
	f.defers = d
	return d
}

func runDeferred(f *frame) {
	for f.defers != nil {
		d := f.defers
		f.defers = d.next
		callDeferred(d)
	}
}

func throw(value any) {
	if value == nil {
		value = new(PanicNilError)
	}
	p := &panicking{value: value}
	panics = p
	for ; frames != nil; frames = frames.outer {
		for f := frames; f.defers != nil; {
			d := f.defers
			f.defers = d.next
			setGlobal(offeredPanic, AddressOf(p))
			callDeferred(d)
			setGlobal(offeredPanic, 0)
			if p.recovered {
				setGlobal(unwindingTo, AddressOf(f))
				return
			}
		}
	}
	trap(trapPanic, describe(value))
}

// land ends the unwinding, in the function that owns f.
func land(f *frame) {
	setGlobal(unwindingTo, 0)
	frames, panics = f, f.panics
}

// recoverPanic is given the panic that was on offer when its caller began.
func recoverPanic(p *panicking) any {
	if p == nil || p != panics || p.recovered {
		return nil
	}
	p.recovered = true
	return p.value
}
