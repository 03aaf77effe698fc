package report

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"
)

// terms are what an episode is found by, each once.
type terms struct{ words, tools, errors []string }

// texts lists what a search for text looks through. textsOf in page/search.js must list the same.
func (d *detail) texts() []string {
	texts := []string{d.Asked, d.Reason, d.Fault, d.Memory, d.Notes}
	remarks := slices.Clone(d.After)
	for _, s := range d.Steps {
		texts, remarks = append(texts, s.Tool, s.Arguments, s.Text, s.Imagined, s.Fault, s.Traceback), append(remarks, s.Before...)
	}
	for _, a := range d.Attempts {
		texts, remarks = append(texts, a.Assessment), append(remarks, a.Remarks...)
	}
	for _, m := range d.Mismatches {
		texts = append(texts, m.Path, m.Want, m.Got)
	}
	for _, r := range remarks {
		texts = append(texts, r.Text)
	}
	return texts
}

// folded maps each byte that is part of a word to its lower case, and the others to 0.
// The pattern wordBreak in page/search.js matches those others.
var folded = func() (table [256]byte) {
	for c := range len(table) {
		switch {
		case 'A' <= c && c <= 'Z':
			table[c] = byte(c) + 'a' - 'A'
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9', c == '_', c == '-', c == '.', c >= 0x80:
			table[c] = byte(c)
		}
	}
	return table
}()

func termsOf(d *detail) terms {
	words, tools, errors := map[string]bool{}, map[string]bool{}, map[string]bool{}
	var word []byte
	for _, text := range d.texts() {
		for i := 0; i <= len(text); i++ {
			if i < len(text) && folded[text[i]] != 0 {
				word = append(word, folded[text[i]])
				continue
			}
			if len(word) > 0 && !words[string(word)] {
				words[string(word)] = true
			}
			word = word[:0]
		}
	}
	errors[d.Fault] = true
	for _, s := range d.Steps {
		tools[s.Tool], errors[s.Fault] = true, true
		if s.Failed {
			errors[s.Text] = true
		}
	}
	delete(errors, "")
	return terms{slices.Collect(maps.Keys(words)), slices.Collect(maps.Keys(tools)), slices.Collect(maps.Keys(errors))}
}

// A concordance gives the episodes that hold each term, so that a search unpacks none of them.
type concordance map[string]*postings

// postings are the numbers of episodes, as varints of the gaps between them.
type postings struct {
	gaps []byte
	last int
}

func (p *postings) episodes() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest, episode := p.gaps, 0; len(rest) > 0; {
			gap, size := binary.Uvarint(rest)
			if rest, episode = rest[size:], episode+int(gap); !yield(episode) {
				return
			}
		}
	}
}

// add takes episodes in rising order.
func (c concordance) add(episode int, terms []string) {
	for _, term := range terms {
		p := c[term]
		if p == nil {
			p = new(postings)
			c[term] = p
		}
		p.gaps, p.last = binary.AppendUvarint(p.gaps, uint64(episode-p.last)), episode
	}
}

// encode returns a line of JSON with the terms and the size of each one's postings, and then all those.
func (c concordance) encode() []byte {
	terms, sizes, gaps := slices.AppendSeq([]string{}, maps.Keys(c)), []int{}, []byte(nil)
	slices.Sort(terms)
	for _, term := range terms {
		sizes, gaps = append(sizes, len(c[term].gaps)), append(gaps, c[term].gaps...)
	}
	return slices.Concat(encode(map[string]any{"terms": terms, "sizes": sizes}), []byte("\n"), gaps)
}
