//go:build orrery

package runtime

import "unsafe"

//go:wasmimport wasi_snapshot_preview1 fd_write
func hostWrite(fd int32, vectors *string, count int32, written *uint32) int32

//go:wasmimport orrery_v1 format_float
func hostFormatFloat(value float64, verb, precision, bits int32, to Address, capacity int32) uint32

// printString serves print and println, with the functions that follow it.
func printString(s string) {
	var written uint32
	hostWrite(2, &s, 1, &written) // a string has the form of a WASI vector
}

func utoa(n uint) string { return digits(n, 10) }

func itoa(n int) string {
	if n < 0 {
		return "-" + utoa(uint(-n))
	}
	return utoa(uint(n))
}

func digits(n, base uint) string {
	digit := "0123456789abcdef"[n%base:][:1]
	if n < base {
		return digit
	}
	return digits(n/base, base) + digit
}

func formatBool(b bool) string {
	if b {
		return "true"
	}
	return "false"
}

func formatFloat(f float64, bits int32) string {
	const longest = 24
	a := Alloc(longest)
	return unsafe.String(At[byte](a), hostFormatFloat(f, 'g', -1, bits, a, longest))
}

func formatPointer(a Address) string { return "0x" + digits(uint(a), 16) }

func formatSlice(s Slice) string {
	return "[" + utoa(uint(s.Len)) + "/" + utoa(uint(s.Cap)) + "]" + formatPointer(s.Data)
}

func formatInterface(t, data Address) string {
	return "(" + formatPointer(t) + "," + formatPointer(data) + ")"
}

// describe gives the text of a panic that nothing recovered.
func describe(value any) string {
	switch v := value.(type) {
	case error:
		return v.Error()
	case interface{ String() string }:
		return v.String()
	}
	const kindBool, kindInt64, kindUintptr = 1, 6, 12
	v := Unpack(value)
	t, text := v.Type, ""
	unused := (64 - 8*t.Size) & 63 // bits of a word that an integer leaves
	switch {
	case t.Kind == kindBool:
		text = formatBool(*At[bool](v.Data))
	case t.Kind <= kindInt64:
		text = itoa(*At[int](v.Data) << unused >> unused)
	case t.Kind <= kindUintptr:
		text = utoa(*At[uint](v.Data) << unused >> unused)
	case t.Kind == kindFloat32:
		text = formatFloat(float64(*At[float32](v.Data)), 32)
	case t.Kind == kindFloat64:
		text = formatFloat(*At[float64](v.Data), 64)
	case t.Kind == kindString:
		if text = *At[string](v.Data); t.Flags&Named != 0 {
			text = `"` + text + `"`
		}
	default:
		return "(" + t.Text() + ") " + formatPointer(v.Data)
	}
	if t.Flags&Named != 0 {
		return t.Text() + "(" + text + ")"
	}
	return text
}
