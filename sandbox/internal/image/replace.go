package image

import "runtime"

// Replace makes a memory that holds m hold next, writing only the blocks
// that the two do not share. The memory must be large enough for both.
func (m Image) Replace(memory []byte, next Image) {
	if m.tree.low == next.tree.low && len(m.tree.regions)+len(next.tree.regions) == 0 {
		return
	}
	batch := make([]change, 0, 32)
	m.tree.differences(&next.tree, func(address int, was, now *span) bool {
		if batch = append(batch, change{address, was, now}); len(batch) == cap(batch) {
			replace(memory, batch)
			batch = batch[:0]
		}
		return true
	})
	replace(memory, batch)
}

type change struct {
	address  int
	was, now *span
}

func replace(memory []byte, batch []change) {
	fetch(batch)
	for _, c := range batch {
		to := (*[spanSize]byte)(memory[c.address:])
		for j := range blocksPerSpan {
			if a, b := c.was.cell(j), c.now.cell(j); a != b {
				a.replace((*block)(to[j*BlockSize:]), b)
			}
		}
	}
}

// fetch reads a little of all that the changes lead to. The next episode of a server is seldom in the
// processor's cache, and these short loops let it wait for many parts at once.
func fetch(batch []change) {
	sum := 0
	for _, c := range batch {
		sum += len(c.now.patches[0]) + len(c.now.patches[blocksPerSpan/2]) + len(c.now.patches[blocksPerSpan-1])
	}
	for _, c := range batch {
		if c.now.blocks[0] == nil {
			sum++
		}
		for j := range blocksPerSpan {
			if p := c.now.patches[j]; p != "" {
				sum += int(p[0]) + int(p[len(p)-1])
			}
		}
	}
	for _, c := range batch {
		if c.now.blocks != c.was.blocks {
			for j, b := range c.now.blocks {
				if b != nil && b != c.was.blocks[j] {
					sum += int(b[0]) + int(b[BlockSize/2])
				}
			}
		}
	}
	runtime.KeepAlive(sum)
}
