// Package wasm holds the constants and encodings of the WebAssembly binary
// format, and writes modules. It validates nothing.
package wasm

import "encoding/binary"

// Header is the magic number and version that begin every module.
const Header = "\x00asm\x01\x00\x00\x00"

// PageSize is the unit in which memory grows, in bytes.
const PageSize = 1 << 16

// A Type is a value type.
type Type = byte

// Value types.
const (
	I32 Type = 0x7f
	I64 Type = 0x7e
	F32 Type = 0x7d
	F64 Type = 0x7c
)

// Bytes that stand where a type is expected.
const (
	FuncRef  = 0x70 // the element type of a table
	FuncForm = 0x60 // begins a function type
	Void     = 0x40 // the type of a block without results
)

// Section ids.
const (
	SectionCustom = iota
	SectionType
	SectionImport
	SectionFunction
	SectionTable
	SectionMemory
	SectionGlobal
	SectionExport
	SectionStart
	SectionElement
	SectionCode
	SectionData
	SectionDataCount
)

// Kinds of imports and exports.
const (
	KindFunc = iota
	KindTable
	KindMemory
	KindGlobal
)

// AppendUint appends v as an unsigned LEB128.
func AppendUint(b []byte, v uint32) []byte {
	return binary.AppendUvarint(b, uint64(v))
}

// AppendInt appends v as a signed LEB128.
func AppendInt(b []byte, v int64) []byte {
	for v < -64 || v > 63 {
		b = append(b, byte(v)|0x80)
		v >>= 7
	}
	return append(b, byte(v)&0x7f)
}

// AppendBytes appends data after its length.
func AppendBytes[S string | []byte](b []byte, data S) []byte {
	return append(AppendUint(b, uint32(len(data))), data...)
}

// AppendSection appends a section with the given id and content.
func AppendSection(b []byte, id byte, content []byte) []byte {
	return AppendBytes(append(b, id), content)
}
