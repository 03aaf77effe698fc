package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/orrery/orrery/internal/chat"
	"github.com/orrery/orrery/runtime/internal/talk"
	"github.com/orrery/orrery/runtime/trace"
)

// longestNotes bounds, in bytes, what a model carries into a prompt.
const longestNotes = 6000

func (a *agent) recall(last *trace.Trace) {
	if a.notes = ""; last != nil {
		a.notes = last.Notes
	}
}

// remember has the model rewrite its notes. It is told its reward and not its
// utility, since the two together would say where the optimum lies.
func (a *agent) remember(ctx context.Context, c *talk.Conversation, t *trace.Trace) error {
	question := "Rewrite your notes for the environments to come, which will have other values, and may have other tools and rules. " +
		"Keep what still holds, add what this episode taught, and reply with the notes alone, in at most 300 words."
	if t.Reward != nil {
		scale := "."
		if t.Family != "" {
			scale = ": 0 is no better than a simple plan that trusts the listed figures, and 1 is the best that could be done knowing every true value for free."
		}
		question = fmt.Sprintf("Your reward was %.2f, on a scale from 0 to 1%s %s", *t.Reward, scale, question)
	}
	notes, err := c.Reflect(ctx, question)
	if err != nil && !errors.Is(err, chat.ErrFiltered) {
		return err
	}
	a.notes = cmp.Or(shorten(notes), a.notes)
	t.Notes = a.notes
	return nil
}

func shorten(text string) string {
	return strings.ToValidUTF8(strings.TrimSpace(text[:min(len(text), longestNotes)]), "")
}
