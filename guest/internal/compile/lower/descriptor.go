package lower

import (
	"go/types"
	"reflect"
	"strings"
)

// The sizes of runtime.Type and runtime.Field.
const (
	descriptorSize = 32
	fieldSize      = 28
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
		p.described = append(p.described, s)
		for _, part := range p.parts(s) {
			p.descriptor(part)
		}
	}
	return s.descriptor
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
	for _, s := range p.described {
		var elem, link, length, pointerTo uint32
		switch u := s.typ.Underlying().(type) {
		case *types.Array:
			elem, length = p.elem(s).descriptor, uint32(u.Len())
		case *types.Pointer, *types.Slice:
			elem = p.elem(s).descriptor
		case *types.Map:
			elem, link = p.elem(s).descriptor, p.key(s).descriptor
			length = 4 + alignUp(p.key(s).size, 4) + alignUp(p.elem(s).size, 4)
		case *types.Interface:
			length = uint32(u.NumMethods())
		case *types.Struct:
			link, length = p.writeFields(s, u), uint32(u.NumFields())
		}
		if pointer, ok := p.shapes.At(types.NewPointer(s.typ)).(*shape); ok && pointer.dynamic {
			pointerTo = pointer.descriptor
		}
		text := ""
		if s.visible {
			text = typeText(s.typ)
		}
		named, ok := s.typ.(*types.Named)
		bits := flags(s.pointers, s.plain, types.Comparable(s.typ), ok && named.Obj().Pkg() != nil, s.isDirect())
		p.data.putWords(s.descriptor, s.size, uint32(s.kind)|bits<<8, elem, link, length, pointerTo, p.data.constant(text), uint32(len(text)))
	}
}

func (p *program) writeFields(s *shape, u *types.Struct) uint32 {
	start := p.data.allocate(uint32(len(s.fields)) * fieldSize)
	for i, f := range s.fields {
		v, name, tag := u.Field(i), "", ""
		if s.dynamic {
			name, tag = v.Name(), u.Tag(i)
		}
		p.data.putWords(start+uint32(i)*fieldSize, f.descriptor,
			p.data.constant(name), uint32(len(name)), p.data.constant(tag), uint32(len(tag)),
			f.offset, flags(v.Exported(), v.Embedded(), v.Name() == "_"))
	}
	return start
}
