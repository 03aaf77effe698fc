package negotiation

// The outcomes of an offer.
const (
	refused = iota
	agreed
	gone
)

// A span is a range of integers, both ends included.
type span struct{ lo, hi int64 }

func (s span) mid() int64 { return (s.lo + s.hi + 1) / 2 }

// A dossier is all that replies have shown of one seller. Every floor and patience
// within it would have given the same replies.
type dossier struct {
	floor, patience span
	asked, sold     bool
}

// knowledge is the state of play as the buyer sees it. The referee redraws from it,
// and the online policy plans on it.
type knowledge struct {
	sellers       []dossier
	round, bought int64
}

func (p *public) start() knowledge {
	k := knowledge{sellers: make([]dossier, len(p.List))}
	for s := range k.sellers {
		k.sellers[s] = dossier{floor: span{p.FloorLow[s], p.FloorHigh[s]}, patience: span{p.Rounds, p.Rounds}}
		if p.leave {
			k.sellers[s].patience = span{p.PatienceLow[s], p.PatienceHigh[s]}
		}
	}
	return k
}

func (k *knowledge) over(p *public) bool { return k.bought == p.Lots || k.round == p.Rounds }

// enquired records the reply to an enquiry.
func (k *knowledge) enquired(seller int, reply []int64) {
	d := &k.sellers[seller]
	d.asked, d.floor = true, span{reply[0], reply[0]}
	if len(reply) > 1 {
		d.patience = span{reply[1], reply[1]}
	}
}

// offered records the reply to an offer, which ends the round.
func (k *knowledge) offered(p *public, seller int, price int64, reply []int64) {
	d, premium := &k.sellers[seller], p.premium(seller, k.round)
	k.round++
	if reply[0] == gone {
		d.patience.hi = min(d.patience.hi, k.round-1)
		return
	}
	d.patience.lo = max(d.patience.lo, k.round)
	enough := price
	if reply[0] == agreed {
		d.sold = true
		k.bought++
	} else {
		enough = reply[1]
		tooLittle := max(price, (enough-1)/p.Tick*p.Tick)
		d.floor.lo = max(d.floor.lo, tooLittle+1-premium)
	}
	// The list price is enough whatever the floor.
	if enough < p.List[seller] {
		d.floor.hi = min(d.floor.hi, enough-premium)
	}
}
