//go:build wasip1

package guest

import (
	"encoding/json"
	"errors"
	"unsafe"
)

// The requests that only a layered module answers.
const (
	opLoad = opState + 1 + iota
	opBegin
	opCheck
)

// answerLayered answers those, and the two that a layered module answers differently.
func answerLayered(op int32, input []byte) ([]byte, error) {
	var h handler
	registrar := "Start"
	switch op {
	case opDescribe:
		return describeLayered(), nil
	case opState:
		h, registrar = state, "State"
	case opLoad:
		h = load
		beginLoad()
		defer endLoad()
	case opBegin:
		h = begin
	case opCheck:
		h, registrar = check, "Checker"
	default:
		return nil, errors.New("the guest does not know this request")
	}
	if h == nil {
		return nil, errors.New("the guest does not call guest." + registrar + " in init")
	}
	result, err := h(input)
	if err != nil {
		return nil, err
	}
	if err := json.NewEncoder(hostOutput{}).Encode(result); err != nil {
		panic("the result cannot be written as JSON: " + err.Error())
	}
	return nil, nil
}

func describeLayered() []byte {
	b := describe()
	b = append(b[:len(b)-len("}")], `,"layered":true`...)
	if check != nil {
		b = append(b, `,"checker":true`...)
	}
	if stateless {
		b = append(b, `,"stateless":true`...)
	}
	return append(b, '}')
}

// hostOutput takes one JSON value from an Encoder.
type hostOutput struct{}

// Write takes the end of the value, and drops the newline after it.
func (o hostOutput) Write(text []byte) (int, error) {
	o.WritePart(text[:len(text)-1])
	return len(text), nil
}

// WritePart lets the built-in library hand over a long value without ever holding all of it.
func (hostOutput) WritePart(text []byte) {
	write(unsafe.Pointer(unsafe.SliceData(text)), int32(len(text)))
}
