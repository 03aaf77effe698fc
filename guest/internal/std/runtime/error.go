//go:build orrery

package runtime

// An Error is a run-time panic.
type Error interface {
	error
	RuntimeError()
}

type (
	errorString string
	boundsError struct{ text string }
	plainError  string
)

func (e errorString) Error() string { return "runtime error: " + string(e) }
func (e boundsError) Error() string { return errorString(e.text).Error() }
func (e plainError) Error() string  { return string(e) }
func (errorString) RuntimeError()   {}
func (boundsError) RuntimeError()   {}
func (plainError) RuntimeError()    {}

// A PanicNilError is the panic that panic(nil) starts.
type PanicNilError struct{}

func (*PanicNilError) Error() string { return "panic called with nil argument" }
func (*PanicNilError) RuntimeError() {}

// A TypeAssertionError is a failed type assertion.
type TypeAssertionError struct{ text string }

func (e *TypeAssertionError) Error() string { return "interface conversion: " + e.text }
func (*TypeAssertionError) RuntimeError()   {}

func fail(text string) { panic(errorString(text)) }

func panicNil()    { fail("invalid memory address or nil pointer dereference") }
func panicDivide() { fail("integer divide by zero") }
func panicShift()  { fail("negative shift amount") }

func panicPlain(text string) { panic(plainError(text)) }

// failBounds panics with format, whose X and Y stand for the numbers. A negative
// x is wrong whatever y is, so the message then ends early.
func failBounds(format string, x, y int, signed bool) {
	text := ""
	for i := range len(format) {
		switch c := format[i : i+1]; {
		case c == "X" && signed:
			text += itoa(x)
		case c == "X":
			text += utoa(uint(x))
		case c == "Y" && (x >= 0 || !signed):
			text += itoa(y)
		case c != "Y":
			text += c
		}
		if format[i] == ']' && signed && x < 0 {
			break
		}
	}
	panic(boundsError{text})
}

func panicIndex(i int, length uint32) {
	failBounds("index out of range [X] with length Y", i, int(length), true)
}

func panicUnsignedIndex(i int, length uint32) {
	failBounds("index out of range [X] with length Y", i, int(length), false)
}

// Flags that describe a slice expression.
const (
	ofSlice = 1 << iota // the limit is a capacity, not a length
	unsignedLow
	unsignedHigh
	unsignedMax
)

func limitName(flags uint32) string {
	if flags&ofSlice != 0 {
		return "] with capacity Y"
	}
	return "] with length Y"
}

const sliceBounds = "slice bounds out of range ["

func panicSlice(low, high int, limit, flags uint32) {
	if uint(high) > uint(limit) {
		failBounds(sliceBounds+":X"+limitName(flags), high, int(limit), flags&unsignedHigh == 0)
	}
	failBounds(sliceBounds+"X:Y]", low, high, flags&unsignedLow == 0)
}

func checkSlice3(low, high, most int, limit, flags uint32) {
	switch {
	case uint(most) > uint(limit):
		failBounds(sliceBounds+"::X"+limitName(flags), most, int(limit), flags&unsignedMax == 0)
	case uint(high) > uint(most):
		failBounds(sliceBounds+":X:Y]", high, most, flags&unsignedHigh == 0)
	case uint(low) > uint(high):
		failBounds(sliceBounds+"X:Y:]", low, high, flags&unsignedLow == 0)
	}
}

func panicConvert(length uint32, want int) {
	failBounds("cannot convert slice with length Y to array or pointer to array with length X", want, int(length), true)
}

func panicAssert(have, want, from *Type) {
	text := from.Text() + " is nil, not " + want.Text()
	if have != nil {
		text = from.Text() + " is " + have.Text() + ", not " + want.Text()
		if have.Text() == want.Text() {
			text += " (types from different scopes)"
		}
	}
	panic(&TypeAssertionError{text})
}

func panicMissing(have, want *Type, method string) {
	text := "interface is nil, not " + want.Text()
	if have != nil {
		text = have.Text() + " is not " + want.Text() + ": missing method " + method
	}
	panic(&TypeAssertionError{text})
}

// panicYield is called with the state of a loop over a function whose body must not run.
func panicYield(state int) {
	const continued = "range function continued iteration after "
	switch state {
	case -1:
		fail(continued + "loop body panic")
	case -2:
		fail(continued + "whole loop exit")
	}
	fail(continued + "function for loop body returned false")
}

func panicSwallowed() {
	fail("range function recovered a loop body panic and did not resume panicking")
}
