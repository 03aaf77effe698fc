package store

// A history bounds what is kept of ended episodes, since some clients never close
// one. The oldest lose their past first, and their outcome much later.
type history struct {
	mostOutcomes, mostBytes int

	episodes []*Episode // oldest first
	// bare is how many of the oldest are known to have no past.
	bare int
	// outcomes is the sum of the episodes' weights, and bytes that of the pasts that are kept.
	outcomes, bytes int
}

// add returns the episodes that lose their past to make room, and those that are dropped altogether.
func (h *history) add(e *Episode) (freed, forgotten []*Episode) {
	h.episodes = append(h.episodes, e)
	h.outcomes += weight(e)
	h.bytes += e.pastBytes
	for ; h.bytes > h.mostBytes && h.bare < len(h.episodes)-1; h.bare++ {
		if old := h.episodes[h.bare]; h.free(old) {
			freed = append(freed, old)
		}
	}
	for h.outcomes > h.mostOutcomes && len(h.episodes) > 1 {
		oldest := h.episodes[0]
		h.episodes[0] = nil
		h.episodes, h.bare = h.episodes[1:], max(h.bare-1, 0)
		h.outcomes -= weight(oldest)
		h.free(oldest)
		forgotten = append(forgotten, oldest)
	}
	return freed, forgotten
}

// free reports whether the episode had a past to lose.
func (h *history) free(e *Episode) bool {
	if e.freed.Swap(true) {
		return false
	}
	e.past.Store(nil)
	h.bytes -= e.pastBytes
	return true
}

// weight counts an outcome once more for each KiB of final state.
func weight(e *Episode) int {
	if e.outcome == nil {
		return 1
	}
	return 1 + (len(e.outcome.State)+len(e.outcome.Changes))>>10
}
