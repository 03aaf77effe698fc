package setter

import (
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/setter/internal/corpus"
	"github.com/orrery/orrery/setter/internal/llm"
	"github.com/orrery/orrery/setter/internal/variety"
)

// PromptOptions choose what a prompt asks for.
type PromptOptions struct {
	// Size and Rules take the family's defaults, as they do when a guest is built.
	Size  mechanisms.Size
	Rules mechanisms.Rules
	// Seed draws the passage, and the options that Style leaves open.
	Seed  uint64
	Style map[string]string
	// Corpus is the path of the passages, or empty for the built-in ones.
	Corpus string
}

// Prompt returns the text that asks a model for a guest of a family, and the
// whole style that it asks for.
func Prompt(family *mechanisms.Family, o PromptOptions) (text string, style map[string]string, err error) {
	passages := corpus.Builtin()
	if o.Corpus != "" {
		if passages, err = corpus.Load(o.Corpus); err != nil {
			return "", nil, err
		}
	}
	r := mechanisms.NewRand("prompt", family.Name, o.Seed)
	a := llm.Assignment{Family: family, Size: o.Size, Rules: o.Rules, Passage: passages[r.Index(len(passages))]}
	if a.Style, err = variety.Draw(r, o.Style); err != nil {
		return "", nil, err
	}
	text, err = a.Prompt()
	return text, a.Style, err
}
