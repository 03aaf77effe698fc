package offline

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/orrery/orrery/setter/internal/corpus"
)

// A vocabulary is what a story takes from a passage. Goods are made only of words
// in the lexicon, so they always read as things, and a passage cannot put words of
// its own into a guest except as its quoted trade.
type vocabulary struct {
	// trade is the passage's title, if that is short and plain.
	trade string
	// goods are plural or mass nouns, such as "roof battens" or "gravel".
	goods []string
	// services is set for a trade that makes no goods: singular nouns, such as "audit".
	services []string
}

//go:embed lexicon.txt
var lexiconText string

// lexicon maps each heading of lexicon.txt to its entries.
var lexicon = sync.OnceValue(func() (l struct {
	goods, generic, modifiers map[string]bool
	trades                    [][3][]string // keywords, supplies, services
}) {
	l.goods, l.generic, l.modifiers = map[string]bool{}, map[string]bool{}, map[string]bool{}
	sets := map[string]map[string]bool{"[goods]": l.goods, "[generic]": l.generic, "[modifiers]": l.modifiers}
	var section string
	for line := range strings.Lines(lexiconText) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			section = line
		case section == "[trades]":
			parts := strings.Split(line, " | ")
			l.trades = append(l.trades, [3][]string{strings.Fields(parts[0]), strings.Split(parts[1], ", "), strings.Split(parts[2], ", ")})
		default:
			for word := range strings.FieldsSeq(line) {
				sets[section][word] = true
			}
		}
	}
	return l
})

var (
	// aside matches what a passage sets apart or rules out.
	aside      = regexp.MustCompile(`(?i)\([^)]*\)|\b(except|excluding|excluded|without|not|other than)\b[^.;]*`)
	wordOrStop = regexp.MustCompile(`[\pL\pN'’-]+|[^\s]`)
	catchAll   = regexp.MustCompile(`^((All )?Other |Miscellaneous )+`)
	plainTitle = regexp.MustCompile(`^\pL[\pL\pN ,'’/-]{2,}$`)
	bracketed  = regexp.MustCompile(`\s*\([^)]*\)`)
)

func vocabularyOf(p corpus.Passage) vocabulary {
	var v vocabulary
	title := catchAll.ReplaceAllString(bracketed.ReplaceAllString(strings.ReplaceAll(p.Title, "&", "and"), ""), "")
	if len(title) <= 100 && plainTitle.MatchString(title) {
		v.trade = title
	}
	if v.goods = goodsIn(p.Text); len(v.goods) > 0 {
		return v
	}
	// A title such as "Poultry Processing" names its goods before the end of the phrase.
	if v.goods = goodsIn(title + ". " + strings.ReplaceAll(title, " ", ". ")); len(v.goods) > 0 {
		return v
	}
	trade := tradeOf(title, p.Domain, p.Text)
	v.goods = trade[1]
	if trade[2][0] != "-" {
		v.services = trade[2]
	}
	return v
}

// goodsIn finds the goods that a text names: a noun of the lexicon that ends a
// phrase, with up to two of its modifiers.
func goodsIn(text string) []string {
	l := lexicon()
	words := append(wordOrStop.FindAllString(strings.ToLower(aside.ReplaceAllString(text, " ")), -1), ".", ".", ".")
	var goods []string
	for i, word := range words[:len(words)-3] {
		if !l.goods[word] && !l.generic[word] || !endsPhrase[words[i+1]] {
			continue
		}
		// In "paper and cardboard boxes", paper only says what the boxes are made of.
		if l.modifiers[word] && (words[i+1] == "and" || words[i+1] == "or") && !endsPhrase[words[i+3]] {
			continue
		}
		first := i
		for first > max(i-2, 0) && l.modifiers[words[first-1]] {
			first--
		}
		if first < i && isVerb(words, first) {
			first++
		}
		phrase := strings.Join(words[first:i+1], " ")
		repeated := slices.ContainsFunc(goods, func(g string) bool { return strings.TrimSuffix(g, "s") == strings.TrimSuffix(phrase, "s") })
		if (first < i || l.goods[word]) && !repeated {
			goods = append(goods, phrase)
		}
	}
	// "Boats and plastic boats" would read as a slip.
	return slices.DeleteFunc(slices.Clone(goods), func(general string) bool {
		return slices.ContainsFunc(goods, func(g string) bool { return strings.HasSuffix(g, " "+general) })
	})
}

// isVerb tells "engaged in mining coal" and "grinding and mounting lenses" from "mining equipment".
func isVerb(words []string, at int) bool {
	gerund := func(word string) bool { return strings.HasSuffix(word, "ing") }
	return gerund(words[at]) && (at > 0 && words[at-1] == "in" ||
		at > 1 && endsPhrase[words[at-1]] && slices.ContainsFunc(words[max(at-3, 0):at], gerund))
}

// endsPhrase holds what may follow a noun phrase.
var endsPhrase = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(". , ; : ! ? and or for from to in into on with by at as of that such used made are is using including") {
		set[word] = true
	}
	return set
}()

// tradeOf returns the first trade of the lexicon with a keyword that starts a word
// of the texts, which are tried in turn. The last trade suits any organisation.
func tradeOf(texts ...string) [3][]string {
	trades := lexicon().trades
	for _, text := range texts {
		text = " " + strings.ToLower(text)
		for _, trade := range trades {
			if slices.ContainsFunc(trade[0], func(keyword string) bool { return strings.Contains(text, " "+keyword) }) {
				return trade
			}
		}
	}
	return trades[len(trades)-1]
}
