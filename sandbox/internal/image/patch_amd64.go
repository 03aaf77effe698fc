package image

import "golang.org/x/sys/cpu"

var vectors = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

// The tables move eight units at once, by the byte of a mask. Lane k of a gather is the kth unit
// whose bit is set. Lane k of a scatter is that unit's place in the patch, with the top bit on, if bit k is set.
var gathers, scatters = func() (gathers, scatters [256][8]byte) {
	for mask := range 256 {
		n := byte(0)
		for k := range byte(8) {
			if mask>>k&1 != 0 {
				gathers[mask][n], scatters[mask][k] = k, 0x80|n
				n++
			}
		}
	}
	return gathers, scatters
}()

// firstLanes, read from 8-n on, chooses the first n lanes.
var firstLanes = [16]int32{-1, -1, -1, -1, -1, -1, -1, -1}

func pack(room *patchRoom, from, to *block) int {
	if vectors {
		return vectorPack(room, from, to, &gathers)
	}
	return plainPack(room, from, to)
}

func unpack(to, from *block, p patch) {
	if vectors {
		vectorUnpack(to, from, p, &scatters, &firstLanes)
	} else {
		plainUnpack(to, from, p)
	}
}

//go:noescape
func vectorPack(room *patchRoom, from, to *block, gathers *[256][8]byte) int

//go:noescape
func vectorUnpack(to, from *block, p patch, scatters *[256][8]byte, firstLanes *[16]int32)
