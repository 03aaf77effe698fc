package lower

import (
	"encoding/binary"
	"go/constant"
	"maps"
	"math"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/internal/wasm"
)

// The lowest addresses. Any flat value that is read at 0 is zero, so a missing
// map entry or a failed assertion needs no branch.
const (
	scratchA    = 32 // flat values go here on their way to a runtime function
	scratchB    = 64
	emptyObject = 96 // the address of everything that has no size

	// Small package variables lie together, so that a call changes few blocks of the state.
	firstVariable = 100
	maxVariable   = 80
	firstData     = 1024
)

const (
	maxData   = 60 << 20
	chunkSize = 4096
)

// data is the static part of memory. It is kept in chunks, as most of a large array is never written.
type data struct {
	size    uint32
	packed  uint32 // the end of the small variables
	chunks  map[uint32]*[chunkSize]byte
	pooled  map[string]uint32
	globals map[*ssa.Global]uint32
	roots   []root

	zeros, zerosSize uint32 // the largest run that stays zero
}

// A root is a static variable that holds pointers.
type root struct {
	address uint32
	shape   *shape
}

func newData() data {
	return data{
		size: firstData, packed: firstVariable, zerosSize: scratchA,
		chunks: map[uint32]*[chunkSize]byte{}, pooled: map[string]uint32{}, globals: map[*ssa.Global]uint32{},
	}
}

func (d *data) allocate(size uint32) uint32 {
	d.size = alignUp(d.size, 4)
	return d.allocateBytes(size)
}

func (d *data) allocateBytes(size uint32) uint32 {
	if size == 0 {
		return emptyObject
	}
	if d.size += size; d.size > maxData {
		panic(refusal{"the package's variables and constants take more than 60 MiB", "use a slice or a map, of the size that is needed"})
	}
	return d.size - size
}

func (d *data) put(address uint32, content []byte) {
	for len(content) > 0 {
		chunk := d.chunks[address/chunkSize]
		if chunk == nil {
			chunk = new([chunkSize]byte)
			d.chunks[address/chunkSize] = chunk
		}
		n := copy(chunk[address%chunkSize:], content)
		address, content = address+uint32(n), content[n:]
	}
}

func (d *data) putWords(address uint32, words ...uint32) {
	var content []byte
	for _, w := range words {
		content = binary.LittleEndian.AppendUint32(content, w)
	}
	d.put(address, content)
}

// constant returns the address of bytes that never change.
func (d *data) constant(content string) uint32 {
	if content == "" {
		return 0
	}
	if d.pooled[content] == 0 {
		d.pooled[content] = d.allocateBytes(uint32(len(content)))
		d.put(d.pooled[content], []byte(content))
	}
	return d.pooled[content]
}

// zero returns the address of size bytes that stay zero.
func (d *data) zero(size uint32) uint32 {
	if size > d.zerosSize {
		d.zeros, d.zerosSize = d.allocate(size), size
	}
	if size <= scratchA {
		return 0
	}
	return d.zeros
}

// variable returns the address of a new static variable.
func (d *data) variable(s *shape) uint32 {
	return d.addRoot(d.allocate(s.size), s)
}

// packageVariable is variable for one that calls are likely to write.
func (d *data) packageVariable(s *shape) uint32 {
	address := alignUp(d.packed, s.align)
	if s.size == 0 || s.size > maxVariable || address+s.size > firstData {
		return d.variable(s)
	}
	d.packed = address + s.size
	return d.addRoot(address, s)
}

func (d *data) addRoot(address uint32, s *shape) uint32 {
	if s.pointers {
		d.roots = append(d.roots, root{address, s})
	}
	return address
}

// segments returns what is not zero, bridging gaps that are cheaper than a new segment.
func (d *data) segments() []wasm.Segment {
	const gap = 64
	var list []wasm.Segment
	var end uint32
	for _, index := range slices.Sorted(maps.Keys(d.chunks)) {
		for i, b := range d.chunks[index] {
			if b == 0 {
				continue
			}
			address := index*chunkSize + uint32(i)
			if list == nil || address-end > gap {
				list, end = append(list, wasm.Segment{Offset: address}), address
			}
			last := &list[len(list)-1]
			last.Data, end = append(append(last.Data, make([]byte, address-end)...), b), address+1
		}
	}
	return list
}

func (p *program) global(g *ssa.Global) uint32 {
	if p.data.globals[g] == 0 {
		p.at(g.Pos())
		p.data.globals[g] = p.data.packageVariable(p.pointee(g.Type()))
	}
	return p.data.globals[g]
}

// staticBytes returns the memory image of a flat value, if its leaves are constants.
func staticBytes(s *shape, v value) ([]byte, bool) {
	if s.bulky {
		return nil, false
	}
	image := make([]byte, s.size+8)
	for i, l := range s.leaves {
		if !v[i].IsConst() {
			return nil, false
		}
		mask := uint64(math.MaxUint64)
		switch l.store {
		case wasm.I32Store8:
			mask = math.MaxUint8
		case wasm.I32Store16:
			mask = math.MaxUint16
		case wasm.I32Store, wasm.F32Store:
			mask = math.MaxUint32
		}
		binary.LittleEndian.PutUint64(image[l.offset:], uint64(v[i].Imm)&mask)
	}
	return image[:s.size], true
}

func (p *program) stringValue(text string) value {
	return value{ir.I32(p.data.constant(text)), ir.I32(len(text))}
}

func (p *program) zeroValue(s *shape) value {
	if s.bulky {
		return value{ir.I32(p.data.zero(s.size))}
	}
	return ir.Zeros(s.types())
}

func (p *program) constValue(c *ssa.Const) value {
	s := p.shapeOf(c.Type())
	switch {
	case c.Value == nil:
		return p.zeroValue(s)
	case s.kind == reflect.Bool:
		if constant.BoolVal(c.Value) {
			return value{ir.I32(1)}
		}
		return value{ir.I32(0)}
	case s.kind == reflect.String && c.Value.Kind() == constant.String:
		return p.stringValue(constant.StringVal(c.Value))
	case s.kind == reflect.String: // SSA retypes a constant that generic code converts
		return p.stringValue(string(rune(min(uint64(c.Int64()), math.MaxInt32))))
	case s.kind == reflect.Float32:
		x, _ := constant.Float32Val(constant.ToFloat(c.Value))
		return value{ir.Const(wasm.F32, int64(math.Float32bits(x+0)))}
	case s.kind == reflect.Float64:
		x, _ := constant.Float64Val(constant.ToFloat(c.Value))
		return value{ir.Const(wasm.F64, int64(math.Float64bits(x+0)))} // no constant is -0
	}
	bits := integerBits(c.Value)
	unused := 64 - 8*s.size
	if s.isSigned() {
		return value{ir.Const(s.leaves[0].typ, bits<<unused>>unused)}
	}
	return value{ir.Const(s.leaves[0].typ, int64(uint64(bits)<<unused>>unused))}
}

// integerBits returns the low 64 bits of a number, without its fraction.
func integerBits(v constant.Value) int64 {
	whole := constant.ToInt(v)
	if n, ok := constant.Int64Val(whole); ok {
		return n
	}
	if n, ok := constant.Uint64Val(whole); ok {
		return int64(n)
	}
	x, _ := constant.Float64Val(v)
	return int64(max(min(x, 1<<62), -1<<62))
}
