package lower

import (
	"encoding/binary"
	"go/types"
	"math"
	"reflect"
	"slices"
	"strings"
)

// The sizes of runtime.Type and runtime.Field.
const (
	descriptorSize = 24
	fieldSize      = 12
)

// parts returns the shapes that the descriptor of s refers to.
func (p *program) parts(s *shape) []*shape {
	switch s.kind {
	case reflect.Map:
		return []*shape{p.elem(s), p.key(s)}
	case reflect.Array, reflect.Pointer, reflect.Slice:
		return []*shape{p.elem(s)}
	}
	var parts []*shape
	for _, f := range s.fields {
		parts = append(parts, f.shape)
	}
	return parts
}

// descriptor returns the address of the runtime.Type for s, which is written last of all.
func (p *program) descriptor(s *shape) uint32 {
	if s.descriptor == 0 {
		s.descriptor = p.data.allocate(descriptorSize)
		if s.kind == reflect.Map {
			entrySize := 4 + alignUp(p.key(s).size, 4) + alignUp(p.elem(s).size, 4)
			p.data.putWords(p.data.allocate(4), entrySize)
		}
		p.described = append(p.described, s)
		for _, part := range p.parts(s) {
			p.descriptor(part)
		}
	}
	return s.descriptor
}

// outline returns a type that is laid out and collected as t is. All funcs have
// one outline, so closures and variables share their descriptors.
func outline(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return types.NewPointer(outline(pointer.Elem()))
	}
	if _, ok := t.Underlying().(*types.Signature); ok {
		return types.NewSignatureType(nil, nil, nil, nil, nil, false)
	}
	return t
}

// namedDescriptor is descriptor for a type whose name may be printed.
func (p *program) namedDescriptor(s *shape) uint32 {
	s.visible = true
	return p.descriptor(s)
}

// dynamicDescriptor is descriptor for a type that an interface may hold. With
// reflect, that goes for the types of its parts too, and for pointers to them.
func (p *program) dynamicDescriptor(s *shape) uint32 {
	if !s.dynamic {
		s.dynamic = true
		p.namedDescriptor(s)
		p.dynamic = append(p.dynamic, s)
		if p.SSA.ImportedPackage("reflect") != nil {
			for _, part := range p.parts(s) {
				p.dynamicDescriptor(part)
			}
			if pointer := types.NewPointer(s.typ); p.hasEncodingMethod(pointer) {
				p.dynamicDescriptor(p.shapeOf(pointer))
			}
		}
	}
	return s.descriptor
}

// hasEncodingMethod reports whether the library, which makes pointers only to
// encode and decode, would look for one of t's methods.
func (p *program) hasEncodingMethod(t types.Type) bool {
	for method := range p.SSA.MethodSets.MethodSet(t).Methods() {
		if name := method.Obj().Name(); strings.HasPrefix(name, "Marshal") || strings.HasPrefix(name, "Unmarshal") || name == "IsZero" {
			return true
		}
	}
	return false
}

func (p *program) hasMethods(t types.Type) bool { return p.SSA.MethodSets.MethodSet(t).Len() > 0 }

// flags packs conditions into bits from the lowest up, in the runtime's order.
func flags(conditions ...bool) uint32 {
	var bits uint32
	for i, set := range conditions {
		if set {
			bits |= 1 << i
		}
	}
	return bits
}

func (p *program) writeDescriptors() {
	texts := p.typeTexts()
	for _, s := range p.described {
		var elem, link, pointerTo uint32
		switch u := s.typ.Underlying().(type) {
		case *types.Array:
			elem, link = p.elem(s).descriptor, uint32(u.Len())
		case *types.Pointer, *types.Slice:
			elem = p.elem(s).descriptor
		case *types.Map:
			elem, link = p.elem(s).descriptor, p.key(s).descriptor
		case *types.Interface:
			link = uint32(u.NumMethods())
		case *types.Struct:
			elem, link = p.writeFields(s, u)
		}
		if pointer, ok := p.shapes.At(types.NewPointer(s.typ)).(*shape); ok && pointer.dynamic {
			pointerTo = pointer.descriptor
		}
		named, ok := s.typ.(*types.Named)
		bits := flags(s.pointers, s.plain, types.Comparable(s.typ), ok && named.Obj().Pkg() != nil, s.isDirect())
		header := uint32(s.kind) | bits<<8 | uint32(shortLength(texts[s]))<<16
		p.data.putWords(s.descriptor, s.size, header, elem, link, pointerTo, p.data.constant(texts[s]))
	}
}

// typeTexts names the visible types. The text of T is kept as the end of that of *T or []T.
func (p *program) typeTexts() map[*shape]string {
	texts := map[*shape]string{}
	var list []string
	for _, s := range p.described {
		if s.visible {
			texts[s] = typeText(s.typ)
			list = append(list, texts[s])
		}
	}
	slices.SortStableFunc(list, func(a, b string) int { return len(b) - len(a) })
	for _, text := range list {
		address, rest := p.data.constant(text), strings.TrimLeft(text, "*[]")
		if p.data.pooled[rest] == 0 {
			p.data.pooled[rest] = address + uint32(len(text)-len(rest))
		}
	}
	return texts
}

func shortLength(text string) uint16 {
	if len(text) > math.MaxUint16 {
		panic(longName)
	}
	return uint16(len(text))
}

// writeFields leaves out those without pointers if only the collector will read the list.
func (p *program) writeFields(s *shape, u *types.Struct) (start, count uint32) {
	all := s.dynamic || !s.plain && types.Comparable(s.typ)
	var words []uint32
	for i, f := range s.fields {
		if !all && !f.pointers {
			continue
		}
		v, name, tag := u.Field(i), "", ""
		if s.dynamic {
			name, tag = v.Name(), u.Tag(i)
		}
		label := binary.LittleEndian.AppendUint16(nil, shortLength(name))
		label = binary.LittleEndian.AppendUint16(label, shortLength(tag))
		label = append(label, byte(flags(v.Exported(), v.Embedded(), v.Name() == "_")))
		words, count = append(words, f.descriptor, f.offset, p.data.constant(string(label)+name+tag)), count+1
	}
	start = p.data.allocate(count * fieldSize)
	p.data.putWords(start, words...)
	return start, count
}
