//go:build orrery

package runtime

// makeSlice checks the arguments of make. limit is the most elements that Go allows.
func makeSlice(length, capacity int, size uint32, limit int) Address {
	if uint(length) > uint(limit) {
		fail("makeslice: len out of range")
	}
	if capacity < length || capacity > limit {
		fail("makeslice: cap out of range")
	}
	return allocateArray(capacity, size)
}

// grow copies a slice to an array of at least need elements. Programs can tell
// when append copies, so capacities are the ones that Go's heap gives. An element
// takes goSize bytes there, and goHeader is 8 if it holds pointers.
func grow(data Address, length, capacity, need, size, goSize, goHeader uint32) (Address, uint32) {
	n := uint(capacity)
	switch {
	case uint(need) > 2*n || size == 0:
		n = uint(need)
	case n < 256:
		n *= 2
	default:
		for n < uint(need) {
			n += n/4 + 192
		}
	}
	if size != 0 {
		n = roundUp(n*uint(goSize), uint(goHeader)) / uint(goSize)
	}
	to := AllocArray(int(n), size)
	if length != 0 {
		moveBytes(to, data, length*size)
	}
	return to, uint32(n)
}

// sizeClasses are Go's allocation sizes above 256 bytes.
var sizeClasses = [...]uint16{
	288, 320, 352, 384, 416, 448, 480, 512, 576, 640, 704, 768, 896, 1024, 1152, 1280, 1408, 1536, 1792,
	2048, 2304, 2688, 3072, 3200, 3456, 4096, 4864, 5376, 6144, 6528, 6784, 6912, 8192, 9472, 9728,
	10240, 10880, 12288, 13568, 14336, 16384, 18432, 19072, 20480, 21760, 24576, 27264, 28672, 32768,
}

func roundUp(bytes, header uint) uint {
	switch {
	case bytes <= 32:
		return (bytes + 7) &^ 7
	case bytes <= 256:
		return (bytes + 15) &^ 15
	case bytes <= 512:
		header = 0
	case bytes > 32768-8:
		return (bytes + 8191) &^ 8191
	}
	i := 0
	for uint(sizeClasses[i]) < bytes+header {
		i++
	}
	return uint(sizeClasses[i]) - header
}

// appendBytes is the commonest append, kept out of line for size.
func appendBytes(data Address, length, capacity uint32, from Address, n uint32) (Address, uint32, uint32) {
	if length+n > capacity {
		data, capacity = grow(data, length, capacity, length+n, 1, 1, 0)
	}
	copyBytes(data+length, from, n)
	return data, length + n, capacity
}

// The functions that follow do *s = append(*s, ...).

func pushBytes(s *Slice, from Address, n uint32) {
	length := s.Len
	if length+n > s.Cap {
		s.Data, s.Cap = grow(s.Data, length, s.Cap, length+n, 1, 1, 0)
	}
	s.Len = length + n
	copyBytes(s.Data+length, from, n)
}

func pushByte(s *Slice, b byte) {
	length := s.Len
	if length == s.Cap {
		s.Data, s.Cap = growBytes(s.Data, length)
	}
	s.Len = length + 1
	*At[byte](s.Data + length) = b
}

// pushElement returns the address at which to write the element.
func pushElement(s *Slice, size, goSize, goHeader uint32) Address {
	length := s.Len
	if length == s.Cap {
		s.Data, s.Cap = grow(s.Data, length, length, length+1, size, goSize, goHeader)
	}
	s.Len = length + 1
	return s.Data + length*size
}

//go:noinline
func growBytes(data Address, length uint32) (Address, uint32) {
	return grow(data, length, length, length+1, 1, 1, 0)
}
