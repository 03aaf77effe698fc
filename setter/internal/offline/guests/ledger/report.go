package ledger

import "github.com/orrery/orrery/setter/internal/offline/guests/kit"

// mostSentences bounds the values that a result gives in words.
const mostSentences = 12

// A bulletin gathers the values of a result. A single number is a field, and
// a value that belongs to records gets a sentence that names them.
type bulletin struct {
	fields    []kit.Field
	sentences string
	worded    int
}

func (b *bulletin) add(s Spot, verb string) {
	if s.of.Down == nil {
		b.fields = append(b.fields, s.of.Show(s.i, s.j))
	} else if b.worded++; b.worded <= mostSentences {
		b.sentences += s.sentence(verb, s.of.Show(s.i, s.j))
	} else if b.worded == mostSentences+1 {
		b.sentences += " There is more, which the lists show."
	}
}

// addRevealed returns the values that are better as rows. Only the last table of a reply can have many.
func (b *bulletin) addRevealed(shown []Spot) (rows []Spot) {
	met := map[Spot]bool{}
	for _, s := range shown {
		switch {
		case met[s]:
		case s.of == shown[len(shown)-1].of:
			rows = append(rows, s)
		default:
			b.add(s, " is ")
		}
		met[s] = true
	}
	if len(rows) == 1 && rows[0].of.Down == nil {
		b.add(rows[0], " is ")
		return nil
	}
	return rows
}

// addMoney gives the one figure that goes into the books, which admission can check.
func (b *bulletin) addMoney(paid, earned int) {
	label := "amount "
	if paid > 0 && earned > 0 {
		label = "net amount "
	}
	if paid > earned {
		b.fields = append(b.fields, kit.Money.As(label+"paid", paid-earned))
	} else if earned > 0 {
		b.fields = append(b.fields, kit.Money.As(label+"earned", earned-paid))
	}
}

func (b *bulletin) addChanges() {
	for _, s := range Tally.Changing {
		if by := s.Value(0, 0) - s.earlier[0]; by != 0 && s.Change != "" {
			b.fields = append(b.fields, s.Form(s.Change, by))
		}
		if styleTotals == "running" && s.Down == nil {
			continue // it is among the running totals
		}
		across := extent(s.Across)
		for at, n := range s.earlier {
			if i, j := at/across, at%across; s.Value(i, j) != n {
				b.add(Spot{s, i, j}, " is now ")
			}
		}
	}
}

// report says what a move revealed, paid, earned and changed, and whether play has ended.
func (o *outcome) report() (any, error) {
	var b bulletin
	rows, tool := b.addRevealed(o.shown), ""
	if rows != nil {
		tool = rows[0].of.Tool
	}
	b.addMoney(o.paid, o.earned)
	b.addChanges()
	if o.finished || Tally.Over != nil && Tally.Over() {
		kit.JobOver = true
		b.sentences += " Your work is over." + Tally.Closing()
	}
	return kit.DoneInDetail("[[Done|Carried out]]: "+o.title+".", b.sentences, b.fields, tool, len(rows), func(at int) []kit.Field {
		s := rows[at]
		return append(s.owners(), s.of.Show(s.i, s.j))
	})
}

// Settle works out a closing that reads nothing hidden, and says where it leaves the total.
// Sign is 1 if the total is a cost, and -1 if it is a gain.
func Settle(total string, sign int, closing func()) string {
	before := underWay.paid - underWay.earned
	closing()
	due, sofar := underWay.paid-underWay.earned-before, kit.Money.Of(sign*Tally.Paid)
	if due == 0 {
		return " Nothing more is due, so the " + total + " stays at " + sofar + "."
	}
	// Admission would take a settlement with a figure of its own, such as some penalties, for one penalty misstated.
	return " The " + total + " stood at " + sofar + ". With what falls due at the close, the final result is " + kit.Money.Of(sign*(Tally.Paid+due)) + "."
}
