//go:build !amd64

package image

func pack(room *patchRoom, from, to *block) int { return plainPack(room, from, to) }
func unpack(to, from *block, p patch)           { plainUnpack(to, from, p) }
