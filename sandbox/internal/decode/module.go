// Package decode parses and validates untrusted WebAssembly, in time and
// memory proportional to its size. It accepts only the features that the
// sandbox can meter and snapshot.
package decode

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/orrery/orrery/internal/wasm"
)

// A Module is a valid module. It refers to the bytes that it was read from.
type Module struct {
	Types   []wasm.FuncType
	Imports []wasm.Import
	Funcs   []uint32 // the type of each function, imports first
	Table   []int32  // the function in each slot, or -1
	Pages   Range
	Globals []Global
	Exports map[string]uint32 // of functions
	Data    []Segment

	hasTable, hasMemory bool
	dataCount           int // as declared ahead of the code, or -1
	bodies              []reader
}

// A Range is an initial size and the most that it may grow to.
type Range struct{ Min, Max uint32 }

// A Global is a global variable and the bits of its initial value.
type Global struct {
	Type    wasm.Type
	Mutable bool
	Bits    uint64
}

// A Segment is data that is copied to Offset at the start or, if it is
// passive, by memory.init.
type Segment struct {
	wasm.Segment
	Passive bool
}

// Decode reads a module and validates all of it. Its error is an *Error.
func Decode(data []byte) (*Module, error) {
	return read(data, func(m *Module, r *reader) {
		m.sections(r, false)
		m.validate(r)
	})
}

// Imports reads and validates only a module's types and imports.
func Imports(data []byte) (*Module, error) {
	return read(data, func(m *Module, r *reader) { m.sections(r, true) })
}

// read checks the header, and leaves the rest to body.
func read(data []byte, body func(*Module, *reader)) (m *Module, err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case *Error:
			m, err = nil, p
		default:
			panic(p)
		}
	}()
	r := &reader{data: data}
	if !bytes.HasPrefix(data, []byte(wasm.Header[:4])) {
		r.fail("not a WebAssembly module")
	}
	if string(r.take(8)) != wasm.Header {
		r.fail("not version 1 of core WebAssembly; components are not allowed")
	}
	m = &Module{dataCount: -1}
	body(m, r)
	return m, nil
}

func (m *Module) validate(r *reader) {
	if defined := len(m.Funcs) - len(m.Imports); len(m.bodies) != defined {
		r.fail("%d functions are declared and %d have code", defined, len(m.bodies))
	}
	if m.dataCount >= 0 && m.dataCount != len(m.Data) {
		r.fail("%d data segments are declared and %d are present", m.dataCount, len(m.Data))
	}
	for range m.Code() {
	}
}

// sectionOrder lists the allowed sections in the order that they must keep.
var sectionOrder = []struct {
	id   byte
	read func(*Module, *reader)
}{
	{wasm.SectionType, (*Module).types},
	{wasm.SectionImport, (*Module).imports},
	{wasm.SectionFunction, (*Module).functions},
	{wasm.SectionTable, (*Module).table},
	{wasm.SectionMemory, (*Module).memory},
	{wasm.SectionGlobal, (*Module).globals},
	{wasm.SectionExport, (*Module).exports},
	{wasm.SectionElement, (*Module).elements},
	{wasm.SectionDataCount, func(m *Module, r *reader) { m.dataCount = int(min(r.uint(), math.MaxInt32)) }},
	{wasm.SectionCode, (*Module).code},
	{wasm.SectionData, (*Module).data},
}

func (m *Module) sections(r *reader, importsOnly bool) {
	ahead := sectionOrder
	var s reader
	for r.left() > 0 {
		id := r.byte()
		s = r.sized()
		switch {
		case id == wasm.SectionCustom:
			s.name()
			continue
		case importsOnly && id > wasm.SectionImport:
			return
		case id == wasm.SectionStart:
			s.fail("a start section is not allowed: export _initialize or _start")
		case id > wasm.SectionDataCount:
			s.fail("section %d is not allowed", id)
		}
		for len(ahead) > 0 && ahead[0].id != id {
			ahead = ahead[1:]
		}
		if len(ahead) == 0 {
			s.fail("section %d is repeated or out of order", id)
		}
		ahead[0].read(m, &s)
		ahead = ahead[1:]
		if s.left() > 0 {
			s.fail("section %d has %d bytes left over", id, s.left())
		}
	}
}

func (m *Module) types(r *reader) {
	list := func(what string) []wasm.Type {
		n := r.count(what, maxArity)
		for range n {
			r.valueType()
		}
		return r.data[r.pos-n : r.pos : r.pos]
	}
	for range r.count("types", maxTypes) {
		if form := r.byte(); form != wasm.FuncForm {
			r.fail("type form %#02x is not allowed: only functions are", form)
		}
		m.Types = append(m.Types, wasm.FuncType{Params: list("parameters"), Results: list("results")})
	}
}

func (m *Module) imports(r *reader) {
	for range r.count("imports", maxImports) {
		imp := wasm.Import{Module: r.name(), Name: r.name()}
		if r.byte() != wasm.KindFunc {
			r.fail("import %.80q is not a function", imp.Module+"."+imp.Name)
		}
		imp.Type = r.index("type", len(m.Types))
		m.Imports = append(m.Imports, imp)
		m.Funcs = append(m.Funcs, imp.Type)
	}
}

func (m *Module) functions(r *reader) {
	for range r.count("functions", maxFuncs) {
		m.Funcs = append(m.Funcs, r.index("type", len(m.Types)))
	}
}

func (r *reader) sizeRange(what string, most uint32) Range {
	bounded := r.flag("shared or 64-bit " + what + ": flag")
	size := Range{Min: r.uint(), Max: most}
	if bounded {
		size.Max = r.uint()
	}
	if size.Min > size.Max || size.Max > most {
		r.fail("%s size %d to %d is not valid", what, size.Min, size.Max)
	}
	return size
}

func (m *Module) table(r *reader) {
	if m.hasTable = r.count("tables", 1) == 1; !m.hasTable {
		return
	}
	if r.byte() != wasm.FuncRef {
		r.fail("a table may hold only functions")
	}
	size := r.sizeRange("table", math.MaxUint32).Min
	if size > maxTable {
		r.fail("%d table slots exceed the limit of %d", size, maxTable)
	}
	m.Table = make([]int32, size)
	for i := range m.Table {
		m.Table[i] = -1
	}
}

func (m *Module) memory(r *reader) {
	if m.hasMemory = r.count("memories", 1) == 1; m.hasMemory {
		m.Pages = r.sizeRange("memory", maxPages)
	}
}

func (m *Module) globals(r *reader) {
	for range r.count("globals", maxGlobals) {
		g := Global{Type: r.valueType(), Mutable: r.flag("mutability")}
		g.Bits = r.constant(g.Type)
		m.Globals = append(m.Globals, g)
	}
}

// ConstOp returns the instruction that pushes a constant of type t.
func ConstOp(t wasm.Type) wasm.Op { return wasm.I32Const + (wasm.I32 - t) }

// literal reads the operand of a constant instruction, as bits.
func (r *reader) literal(t wasm.Type) uint64 {
	switch t {
	case wasm.I32:
		return uint64(uint32(r.int(32)))
	case wasm.I64:
		return uint64(r.int(64))
	case wasm.F32:
		return uint64(binary.LittleEndian.Uint32(r.take(4)))
	}
	return binary.LittleEndian.Uint64(r.take(8))
}

func (r *reader) constant(t wasm.Type) uint64 {
	if r.byte() == ConstOp(t) {
		if bits := r.literal(t); r.byte() == wasm.End {
			return bits
		}
	}
	r.fail("an initial value or offset must be one %s constant", typeName(t))
	return 0
}

func (m *Module) exports(r *reader) {
	m.Exports = map[string]uint32{}
	seen := map[string]bool{}
	for range r.count("exports", maxExports) {
		name := r.name()
		if seen[name] {
			r.fail("export %.80q is repeated", name)
		}
		seen[name] = true
		switch kind := r.byte(); kind {
		case wasm.KindFunc:
			m.Exports[name] = r.index("function", len(m.Funcs))
		case wasm.KindTable:
			m.needTable(r, r.uint())
		case wasm.KindMemory:
			m.needMemory(r, r.uint())
		case wasm.KindGlobal:
			r.index("global", len(m.Globals))
		default:
			r.fail("export kind %d is not allowed", kind)
		}
	}
}

func (m *Module) needTable(r *reader, index uint32) {
	if !m.hasTable || index != 0 {
		r.fail("table %d does not exist", index)
	}
}

func (m *Module) needMemory(r *reader, index uint32) {
	if !m.hasMemory || index != 0 {
		r.fail("memory %d does not exist", index)
	}
}

// The forms of element and data segments.
const (
	formActive   = 0
	formPassive  = 1
	formExplicit = 2 // active, and names its table or memory
)

func (m *Module) elements(r *reader) {
	for range r.count("element segments", maxSegments) {
		form, table := r.uint(), uint32(0)
		if form == formExplicit {
			table = r.uint()
		} else if form != formActive {
			r.fail("element segment form %d is not allowed: the table is fixed", form)
		}
		m.needTable(r, table)
		offset := r.constant(wasm.I32)
		if form == formExplicit && r.byte() != wasm.KindFunc {
			r.fail("a table may hold only functions")
		}
		n := uint64(r.count("elements", maxTable))
		if offset+n > uint64(len(m.Table)) {
			r.fail("element segment lies outside the table")
		}
		for i := range n {
			m.Table[offset+i] = int32(r.index("function", len(m.Funcs)))
		}
	}
}

func (m *Module) code(r *reader) {
	for range r.count("function bodies", maxFuncs) {
		body := r.sized()
		if body.left() > maxBody {
			body.fail("a function of %d bytes exceeds the limit of %d", body.left(), maxBody)
		}
		m.bodies = append(m.bodies, body)
	}
}

func (m *Module) data(r *reader) {
	passive := 0
	for range r.count("data segments", maxSegments) {
		var s Segment
		switch form := r.uint(); form {
		case formActive:
			m.needMemory(r, 0)
		case formExplicit:
			m.needMemory(r, r.uint())
		case formPassive:
			s.Passive = true
			if passive++; passive > maxPassive {
				r.fail("passive data segments exceed the limit of %d", maxPassive)
			}
		default:
			r.fail("data segment form %d is not allowed", form)
		}
		if !s.Passive {
			s.Offset = uint32(r.constant(wasm.I32))
		}
		s.Data = r.take(r.uint())
		if !s.Passive && uint64(s.Offset)+uint64(len(s.Data)) > uint64(m.Pages.Min)*wasm.PageSize {
			r.fail("data segment lies outside memory")
		}
		m.Data = append(m.Data, s)
	}
}
