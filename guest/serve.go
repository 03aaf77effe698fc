//go:build wasip1

package guest

import (
	"encoding/json"
	"errors"
	"unsafe"
)

// The guest's side of the ABI, which docs/abi.md specifies.

const (
	opDescribe = iota
	opStart
	opCall
	opBooks
	opDrive
	opState
)

const (
	statusResult = iota
	statusError
)

//go:wasmimport orrery_v1 read
func read(to unsafe.Pointer)

//go:wasmimport orrery_v1 write
func write(from unsafe.Pointer, length int32)

//go:wasmimport orrery_v1 move
func move(from unsafe.Pointer, length int32) int32

func pending(length int32) []byte {
	input := make([]byte, length)
	if length > 0 {
		read(unsafe.Pointer(&input[0]))
	}
	return input
}

func hostMove(request []byte) []byte {
	return pending(move(unsafe.Pointer(unsafe.SliceData(request)), int32(len(request))))
}

//go:wasmexport orrery_call
func serve(op, index, length int32) int32 {
	status := int32(statusResult)
	output, err := answer(op, index, pending(length))
	if err != nil {
		status, output = statusError, []byte(err.Error())
	}
	if len(output) > 0 {
		write(unsafe.Pointer(&output[0]), int32(len(output)))
	}
	return status
}

func answer(op, index int32, input []byte) ([]byte, error) {
	if layered && (op == opDescribe || op >= opState) {
		return answerLayered(op, input)
	}
	var h handler
	var registrar string
	switch op {
	case opDescribe:
		return describe(), nil
	case opStart:
		h, registrar = start, "Start"
	case opCall:
		h = tools[index].call
	case opBooks:
		h, registrar = books, "Books"
	case opDrive:
		h, registrar = drive, "Driver"
	case opState:
		h, registrar = state, "State"
	}
	if h == nil {
		return nil, errors.New("the guest does not call guest." + registrar + " in init")
	}
	result, err := h(input)
	if err != nil {
		return nil, err
	}
	if raw, _ := result.(json.RawMessage); len(raw) > 0 {
		return raw, nil // the host checks it, for a fraction of the cost
	}
	output, err := json.Marshal(result)
	if err != nil {
		// This is the guest's fault, and must not read as a refusal of the agent's call.
		panic("the result cannot be written as JSON: " + err.Error())
	}
	return output, nil
}
