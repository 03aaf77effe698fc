package episode

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strconv"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
)

// A link is the hash of an episode's steps so far. It leaves the task to the final
// digest, so that a practice fork carries no mark of the values that it replaced.
// docs/formats.md specifies the bytes.
type link [sha256.Size]byte

func firstLink(view mechanisms.View, startFuel int64) link {
	return sha256.Sum256(binary.AppendVarint(field(nil, view), startFuel))
}

func (l link) next(s *trace.Step) link {
	h := sha256.New()
	b := field(field(append(make([]byte, 0, 256), l[:]...), s.Tool), s.Arguments)
	// A result can be long, so it is hashed where it lies.
	h.Write(binary.AppendUvarint(b, uint64(len(s.Result))))
	h.Write(s.Result)
	b = field(field(b[:0], s.Error), s.Fault)
	var move mechanisms.Move
	if s.Move != nil {
		move = *s.Move
	}
	b = numbers(numbers(field(b, move.Name), move.Args), s.Revealed)
	b = binary.AppendVarint(b, s.Fuel)
	if s.User != nil {
		b = field(field(b, s.User.By), strconv.FormatBool(s.User.Ends))
	}
	if s.Spelling != "" || s.Traceback != "" {
		b = field(field(b, s.Spelling), s.Traceback)
	}
	h.Write(b)
	return link(h.Sum(b[:0]))
}

func (ep *Episode) digest() string {
	b := field(field(ep.chain[:], ep.env.id), ep.end)
	b = append(field(b, ep.opening.canonical()), ep.opening.executor.digest(ep.state)...)
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:])
}

// field appends text after its length, so that no two records share their bytes.
func field[T ~string | ~[]byte](b []byte, text T) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

func numbers(b []byte, list []int64) []byte {
	b = binary.AppendUvarint(b, uint64(len(list)))
	for _, n := range list {
		b = binary.AppendVarint(b, n)
	}
	return b
}
