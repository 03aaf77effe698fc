package wasm

import "slices"

// A FuncType is the signature of a function.
type FuncType struct {
	Params, Results []Type
}

// An Import is an imported function. Imports take the first function indices.
type Import struct {
	Module, Name string
	Type         uint32
}

// A Func is a function that the module defines.
type Func struct {
	Type   uint32
	Locals []Type // besides the parameters
	Body   []byte // instructions, without the final End
}

// A Global is a mutable integer global.
type Global struct {
	Type  Type
	Value int64
}

// An Export names a function, the memory or a global.
type Export struct {
	Name  string
	Kind  byte
	Index uint32
}

// A Segment is data that memory holds from the start.
type Segment struct {
	Offset uint32
	Data   []byte
}

// A Module is a module with one memory and at most one table.
type Module struct {
	Types   []FuncType
	Imports []Import
	Funcs   []Func
	Table   []uint32 // the functions from slot 1 on; slot 0 is null. Nil means no table.
	Pages   uint32   // the initial size of memory
	Globals []Global
	Exports []Export
	Data    []Segment
}

// TypeIndex returns the index of t, adding it if it is new.
func (m *Module) TypeIndex(t FuncType) uint32 {
	for i, u := range m.Types {
		if slices.Equal(t.Params, u.Params) && slices.Equal(t.Results, u.Results) {
			return uint32(i)
		}
	}
	m.Types = append(m.Types, t)
	return uint32(len(m.Types) - 1)
}

// Encode returns the module in the binary format.
func (m *Module) Encode() []byte {
	b := []byte(Header)
	b = appendList(b, SectionType, m.Types, func(b []byte, t FuncType) []byte {
		return AppendBytes(AppendBytes(append(b, FuncForm), t.Params), t.Results)
	})
	b = appendList(b, SectionImport, m.Imports, func(b []byte, i Import) []byte {
		return AppendUint(append(AppendBytes(AppendBytes(b, i.Module), i.Name), KindFunc), i.Type)
	})
	b = appendList(b, SectionFunction, m.Funcs, func(b []byte, f Func) []byte {
		return AppendUint(b, f.Type)
	})
	if m.Table != nil {
		slots := uint32(len(m.Table) + 1)
		b = AppendSection(b, SectionTable, AppendUint(AppendUint([]byte{1, FuncRef, 1}, slots), slots))
	}
	b = AppendSection(b, SectionMemory, AppendUint([]byte{1, 0}, m.Pages))
	b = appendList(b, SectionGlobal, m.Globals, func(b []byte, g Global) []byte {
		op := I32Const
		if g.Type == I64 {
			op = I64Const
		}
		return append(AppendInt(append(b, g.Type, 1, op), g.Value), End)
	})
	b = appendList(b, SectionExport, m.Exports, func(b []byte, e Export) []byte {
		return AppendUint(append(AppendBytes(b, e.Name), e.Kind), e.Index)
	})
	if len(m.Table) > 0 {
		b = AppendSection(b, SectionElement, appendVector([]byte{1, 0, I32Const, 1, End}, m.Table, AppendUint))
	}
	b = appendList(b, SectionCode, m.Funcs, appendCode)
	return appendList(b, SectionData, m.Data, func(b []byte, s Segment) []byte {
		return AppendBytes(append(AppendInt(append(b, 0, I32Const), int64(int32(s.Offset))), End), s.Data)
	})
}

func appendCode(b []byte, f Func) []byte {
	type run struct {
		count uint32
		typ   Type
	}
	var runs []run
	for _, t := range f.Locals {
		if len(runs) == 0 || runs[len(runs)-1].typ != t {
			runs = append(runs, run{typ: t})
		}
		runs[len(runs)-1].count++
	}
	code := appendVector(nil, runs, func(b []byte, r run) []byte {
		return append(AppendUint(b, r.count), r.typ)
	})
	return AppendBytes(b, append(append(code, f.Body...), End))
}

// appendList appends a section that is a vector of items, unless there are none.
func appendList[T any](b []byte, id byte, items []T, appendItem func([]byte, T) []byte) []byte {
	if len(items) == 0 {
		return b
	}
	return AppendSection(b, id, appendVector(nil, items, appendItem))
}

func appendVector[T any](b []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	b = AppendUint(b, uint32(len(items)))
	for _, item := range items {
		b = appendItem(b, item)
	}
	return b
}
