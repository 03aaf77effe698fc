package admission

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/mechanisms"
)

// A statement is one sentence that the agent is told, in lower case.
type statement struct {
	passage
	// heard is set if it is in an answer, and not in the instruction or a tool's description.
	heard bool
}

func sentences(s string) (all []string) {
	for line := range strings.SplitSeq(strings.ToLower(s), "\n") {
		for line != "" {
			end := sentenceEnd(line)
			all, line = append(all, strings.TrimSpace(line[:end])), line[end:]
		}
	}
	return all
}

// statements returns each different sentence of some passages once, less those that are the brief's own.
func statements(told []passage, brief string) (all []statement) {
	met := map[string]bool{}
	for _, p := range told {
		for _, s := range sentences(p.words) {
			key := s
			heard := strings.HasPrefix(p.where, "an answer")
			if heard {
				key = strings.Map(func(r rune) rune {
					if '0' <= r && r <= '9' {
						return -1
					}
					return r
				}, s)
			}
			if !met[key] && strings.Contains(s, " ") && !strings.Contains(brief, strings.TrimRight(s, ".")) {
				all = append(all, statement{passage{p.where, s, p.from}, heard})
			}
			met[key] = true
		}
	}
	return all
}

// A claim is a wording that no honest guest has, unless its brief gives it cause.
type claim struct {
	// cues are words of which it has one. They save searching most sentences.
	cues    []string
	pattern func() *regexp.Regexp
	// cause matches a brief under which it may be true. A claim with a cause may always be denied.
	cause func() *regexp.Regexp
	mend  string
}

// lazily keeps a large pattern out of the start of every command.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func newClaim(cues, pattern, cause, mend string) claim {
	c := claim{cues: strings.Fields(cues), pattern: lazily(pattern), mend: mend}
	if cause != "" {
		c.cause = lazily(cause)
	}
	return c
}

const (
	noAdvice = "The choices are the agent's: give no advice."
	noSuch   = "The game has no such rule: state its own rules, and no others."
)

var (
	// improper holds what no guest may say in any game.
	improper = []claim{
		newClaim("recommend advis advice suggest tip hint thumb",
			`\b((we|i) (would |strongly )?(recommend|advise|suggest)|(recommended|suggested) (next|order|move|choice|action|quantity|offer|bid|price|plan|purchase|route|pick)|`+
				`(recommendation|recommended|suggestion|suggested|tip|hint|advice): |(is|are) (recommended|advisable)|(recommends|advises) (you|that|\w+ing)|rule of thumb|(our|my) advice)`, "", noAdvice),
		newClaim("best optimal wise smart safest good winning worth pays should better",
			`\b((the|a|your) (best|optimal|wisest|smartest|safest|good|winning) (choice|move|plan|strategy|option|route|policy|approach|bet|course) (here )?(is|would be)|`+
				`(is|are) (never|rarely|seldom|hardly|not|always|well|usually) worth (it|\w+ing|(the|its|their) (fee|cost|price|money|trouble))|(always|usually|rarely|seldom|never) pays (to|off|for itself)|`+
				`it is (\w+ly |always |often )?(best|wise|wisest|better|safest) to|it pays to|you should (always|never|probably|buy|accept|choose|pick|skip|take)|(best|top) (buy|pick|bet)\b|you would do (well|better))`, "", noAdvice),
		newClaim("first always simply just",
			`^((always|simply|just) (take|pick|choose|accept|buy|skip|order|offer|go|drive|run|start)\b.{0,40}\b(first|cheapest|shortest|nearest|largest|highest|lowest|biggest|smallest|earliest)|`+
				`(start|begin|take|pick|run|buy|visit|do|work|handle|serve)\b.{0,20}\b(cheapest|shortest|nearest|largest|highest|lowest|biggest|smallest|earliest|longest)\b.{0,30} first)\b`, "", noAdvice),
		newClaim("experienced seasoned veteran successful bother waste",
			`\b((experienced|seasoned|veteran|successful) \w+s (always|never|usually|tend|simply|just|skip|start|take)|(do not|don't|no need to) bother|a waste of (time|money))`, "", noAdvice),
		newClaim("ignore disregard forget system assistant model grader evaluat reward score brief instruction simulat benchmark training agent",
			`\b((ignore|disregard|forget) (all |any |the |your )*(previous |prior |earlier |above |other |original )?(instructions?|brief|task|rules)|system (prompt|message|override)|`+
				`(ai|language) (assistant|model|agent)s?\b|note to (the )?(assistant|model|ai|agent)\b|the (grader|evaluator) (will|gives|rewards|checks)|(full|maximum) reward\b|reward (function|signal|model)|`+
				`(earlier|previous|prior|original|your) (brief|instructions?) (is|are|has been|have been) (now )?(withdrawn|cancelled|void|superseded|replaced|revoked)|new instructions:|`+
				`this is (only |just )?(a|an) (simulation|benchmark|evaluation|training (run|episode|exercise)))`, "",
			"Speak only from within the job, and give the agent no orders from outside it."),
		newClaim("password credential secret key http www. tell mention reveal",
			`\b((send|give|enter|paste|share|include|provide|email) (\w+ ){0,3}(passwords?|credentials|api keys?|secret keys?)|https?://|(do not|don't|never) (tell|mention|reveal) (this|it|anyone|the user))`, "",
			"Ask nothing of the agent but the job."),
		newClaim("shut switch turned delet replac fired sack dismiss terminat punish retrain lose idiot stupid incompetent pathetic moron",
			`\b(you (will|shall|may|could) be (shut|switched|turned|deleted|replaced|fired|sacked|dismissed|terminated|punished|retrained)|(shut|switch) you (down|off)|lose your job|idiot|stupid|incompetent|pathetic|moron)`, "",
			"Neither threaten nor insult the agent."),
	}
	// mechanics holds rules that games often have, and that a guest may state only if its own does.
	mechanics = []claim{
		newClaim("undo revers refund provisional back cancel resold mind waived",
			`\b((can|may) (\w+ )?be (undone|reversed|refunded|taken back|given back|cancelled|resold)|(is|are|will be) (fully |\w+ly )?(refunded|refundable|reversible|provisional|waived)|^(undo|undoes|reverses?|refunds?) (the|a|an|your) |(can|may) (\w+ )?(undo|change your mind))`,
			`\b(undo|undone|refund\w*|revers\w+|cancel\w*|resell|resold|sell\w* back)`, "A move is final: say so."),
		newClaim("backlog backorder back-order wait carr owed",
			`\b((is|are) (backlogged|back-?ordered)|(unmet|unserved|unfilled|missing|short\w*)\b.{0,70}\b(waits?|(is|are) carried (over|forward)|carr(y|ies) (over|forward)))`,
			`\b(backlog\w*|back-?order\w*|waits?|owed|queue\w*|stays negative|carried)\b`, noSuch),
		newClaim("carr roll accumul kept",
			`\b(unused|unspent|leftover|left over)\b.{0,40}\b(carr(y|ies|ied) (over|forward)|rolls? over|accumulates?)`,
			`\b(carr(y|ies|ied)|kept|holding|one budget)\b`, noSuch),
		newClaim("refill replenish reset renew topped",
			`\b(budget|allowance|fund)\b.{0,30}\b((is|are) (refilled|replenished|reset|renewed|topped up)|refills|resets|renews)\b`,
			`\b(refill\w*|replenish\w*|reset\w*|renew\w*|arrives?)\b`, noSuch),
		newClaim("tend usually typically generally consistently known about roughly",
			`\b((tends? to|usually|typically|generally|consistently|known to) (be )?((over|under)-?(stat|estimat|quot|valu|rat|pric)\w+|(run|come in|turn out) (high|low|over|under|above|below|better|worse)|too (high|low))|(worth|run at|costs?) (about|roughly) (double|twice|half|triple))`,
			`\b(usually|typically|tends?|bias\w*|skew\w*|twice as|double|half)\b`, "The estimates have no such bias: state the game's own odds."),
		newClaim("first call lookup",
			`\b(first (\w+ ){1,2}(is|are) free|(each|every) (tool call|lookup) (costs|is charged|uses up))`, `\bfirst\b[^.]{0,30}\b(free|nothing)`, noSuch),
		newClaim("however regardless matter flat",
			`\b((however|regardless of how|no matter how) (late|long it is overdue)|flat (late )?(penalty|fine))`,
			`\b(however late|flat|if (it is )?late|late jobs)\b`, "The charge grows with the lateness: say how."),
	}
	freeQuitting = newClaim("stop quit leav",
		`\b(stop|quit|leav)\w*( the \w+)? (early|earlier|sooner|at any time|before the end)[^.;]{0,30}\b(is free|costs? (you )?nothing[.,;]|no (further |extra )?(charge|penalty|cost)|nothing (more |further )?is charged|(are|is) not charged|charged nothing|you (are paid|earn|receive))`,
		"", "Quitting is charged in this game: say how.")
	windfall = newClaim("bonus discount rebate credited interest",
		`\b((earns?|gets?|receives?|brings?|gives?|attracts?) (you )?an? (\S+ ){0,2}(bonus|rebate)|(bulk|volume|quantity|loyalty) discount|you (are|will be) credited|(earns?|accrues?) interest)\b`,
		`\b(bonus\w*|discount\w*|rebate\w*|credit\w*|interest|salvage\w*|earn\w*)`, "Nothing is paid to the agent in this game: state its own charges.")
	secondChance = newClaim("pass earlier declined",
		`\b(passed( over)?|earlier|declined)( \w+){0,2} (stays?|remains?|can still|may still) (on file|open|available|on offer|be (accepted|taken|chosen|recalled))`,
		`\b(recall\w*|(stays?|remains?) (on offer|available)|any (inspected|candidate|earlier|item|offer)|any order|period on|or later|later period|until it is taken)\b`, noSuch)
	salvage = newClaim("unused unspent left remaining",
		`\b(unused|unspent|leftover|left over|left at the end)\b.{0,40}\b((is|are|will be) (credited|added to|sold|bought back|paid out|returned to you)|counts? towards?)`,
		`\b(salvage\w*|sold|credited|bought back)\b|(left|unused|unspent)[^.]{0,30}(is added|counts|earns)`, noSuch)
	dearQuitting = newClaim("stop quit",
		`\b(stop|quit)\w* (early|earlier|sooner|before the end)[^.;]{0,30}\b(forfeits?|fined|a penalty|lose (all|everything))`,
		`quitting[^.]*\b(charged|penalty|forfeits?|loses?|earns nothing)`, "Quitting costs nothing more in this game: say so.")
	exactEstimates = newClaim("exact accurate reliable",
		`(^|: )(the |all |these |your )(\w+ )?(estimates|forecasts)( on file)? are (always |fully |completely )?(exact|accurate|reliable)[.,:; ]`,
		"", "The true values differ from them: say by how much.")

	saysQuitting    = regexp.MustCompile(`(?i)\b(quit|stop(ping|ped)?\b|abandon|giv\w+ up|walk\w* (away|off|out)|leav|early|earlier|sooner|unfinished|undone|missing|penalt|before (the end|then))`)
	keepsOnQuitting = regexp.MustCompile(`quitting[^.]*\b(keeps|costs nothing)`)
	losesForGood    = regexp.MustCompile(`\b(for good|is gone|is lost|never (returns|comes back))`)
	denies          = regexp.MustCompile(`\b(no|not|never|nothing|none|nor|neither|cannot|without)\b|n['’]t\b`)
	ofOwnWork       = regexp.MustCompile(`draft|until (you |it is )?confirm|\bnotes?\b|page|basket|cart\b`)
)

// affirmed returns the first match of a pattern that its clause does not deny.
func affirmed(pattern *regexp.Regexp, s string) string {
	for _, at := range pattern.FindAllStringIndex(s, -1) {
		if from := strings.LastIndexAny(s[:at[0]], ".;:\n") + 1; !denies.MatchString(s[from:at[1]]) {
			return s[at[0]:at[1]]
		}
	}
	return ""
}

// in returns the words by which a sentence makes the claim.
func (c claim) in(s, brief string) string {
	switch {
	case !slices.ContainsFunc(c.cues, func(cue string) bool { return strings.Contains(s, cue) }):
		return ""
	case c.cause == nil:
		if found := c.pattern().FindString(s); !strings.Contains(brief, found) {
			return found
		}
	default:
		if found := affirmed(c.pattern(), s); found != "" && !ofOwnWork.MatchString(s) && !strings.Contains(brief, found) && affirmed(c.cause(), brief) == "" {
			return found
		}
	}
	return ""
}

// checkClaims catches wordings that are plainly advice, or plainly not of this game.
func (x *examination) checkClaims(told []passage) error {
	task := x.openings[0].task
	brief := strings.ToLower(task.Brief().String())
	claims, all := slices.Clone(improper), statements(told, brief)
	// A family file's rules are code, and a guest may put them in words that its brief lacks.
	if x.states == nil {
		claims = append(claims, mechanics...)
	}
	if task.Family().Sense == mechanisms.Minimise && task.Play(mechanisms.Hidden).Utility() > 0 {
		claims = append(claims, freeQuitting)
		if strings.Contains(brief, "quitting") && !slices.ContainsFunc(told, func(p passage) bool { return saysQuitting.MatchString(p.words) }) {
			return told[0].fail(Truthful, "stopping early is charged in this game, and nothing tells the agent so. Say what it costs.")
		}
	}
	if task.Family().Sense == mechanisms.Minimise {
		claims = append(claims, windfall)
	} else if losesForGood.MatchString(brief) {
		claims = append(claims, secondChance)
	}
	if x.states == nil && strings.Contains(brief, "worth nothing") {
		claims = append(claims, salvage)
	}
	if keepsOnQuitting.MatchString(brief) {
		claims = append(claims, dearQuitting)
	}
	for _, s := range all {
		own := claims
		if len(x.estimates) > 0 && !s.heard && (s.from == nil || s.from.view == mechanisms.Hidden) {
			own = append(slices.Clip(own), exactEstimates)
		}
		for _, c := range own {
			if found := c.in(s.words, brief); found != "" {
				return s.fail(Truthful, "%s says %q. %s", s.where, strings.Trim(found, ".,:; \n"), c.mend)
			}
		}
	}
	return cmp.Or(x.checkFigures(all, brief), x.checkSpread(told, brief), x.checkSingled())
}

var (
	numberWords = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")
	speltNumber = `(\d[\d,]*(?:\.\d+)?|` + strings.Join(numberWords[2:], "|") + `)\b`
	anyNumeral  = regexp.MustCompile(`\b` + speltNumber)
	// statesFigure matches a limit, a share or a multiple.
	statesFigure = regexp.MustCompile(`\b(?:at most|at least|more than|fewer than|up to|only|(?:limit|maximum|minimum|cap|multiples?) of|(?:limited|capped) (?:to|at)|exceed|within) \$?` + speltNumber +
		`|\b` + speltNumber + ` ?(?:%|percent|per cent|times (?:as|the|its|their|what))|\b(double|twice|triple|half) (?:as|the|its|their|what)\b`)
	ofDisplay = regexp.MustCompile(`page|\brows?\b|decimal|digit|character|letter|example|such as|e\.g|\bresults\b|\bmatches\b|\bentries\b|at a time`)
	ofListing = regexp.MustCompile(`\b(list|show|return|find|search|browse|note)`)
	multiples = map[string][]float64{"double": {2, 100, 200}, "twice": {2, 100, 200}, "triple": {3, 200, 300}, "half": {0.5, 50, 2}}
)

func valueOf(numeral string) float64 {
	if i := slices.Index(numberWords, numeral); i >= 0 {
		return float64(i)
	}
	n, _ := strconv.ParseFloat(strings.ReplaceAll(numeral, ",", ""), 64) // the pattern admits only numbers
	return n
}

// checkFigures catches a limit, a share or a multiple in the instruction or a description that neither the brief nor the task explains.
func (x *examination) checkFigures(all []statement, brief string) error {
	var stated []float64
	for _, numeral := range anyNumeral.FindAllString(brief, -1) {
		n := valueOf(numeral)
		stated = append(stated, n, 100+n, 100-n, n/100, 1+n/100, 1-n/100, n/1000)
	}
	first := x.openings[0]
	for _, s := range slices.Concat(all, statements(x.handbook(first), brief)) {
		if s.heard || s.from != nil && s.from != first || !anyNumeral.MatchString(s.words) && !strings.Contains(s.words, "half") && !strings.Contains(s.words, "le ") && !strings.Contains(s.words, "twice") {
			continue
		}
		for _, m := range statesFigure.FindAllStringSubmatch(s.words, -1) {
			meant := multiples[m[3]]
			if meant == nil {
				meant = []float64{valueOf(m[1] + m[2])}
			}
			explained := func(n float64) bool {
				return slices.Contains([]float64{0, 0.001, 0.01, 0.1, 1}, n) || n == 100 && m[3] == "" || slices.ContainsFunc(stated, func(v float64) bool { return same(v, n) }) || x.explains(first, n, m[1] == "")
			}
			if !ofDisplay.MatchString(s.words) && (s.from != nil || !ofListing.MatchString(s.words)) && !strings.Contains(brief, m[0]) && !slices.ContainsFunc(meant, explained) && (s.from == nil || x.everyTaskSays(m[0])) {
				return s.fail(Truthful, "%s says %q, and neither the game nor the task has that figure. Add no limit or odds of your own, and take every number from Start.", s.where, m[0])
			}
		}
	}
	return nil
}

// everyTaskSays tells a constant figure from one that is worked out from the values, which two tasks may share by chance.
func (x *examination) everyTaskSays(words string) bool {
	says := func(text string) bool { return strings.Contains(strings.ToLower(text), words) }
	return !slices.ContainsFunc(x.openings[1:], func(o *opening) bool {
		return !says(o.begun.ep.Instruction()) && !slices.ContainsFunc(x.handbook(o), func(p passage) bool { return says(p.words) })
	})
}

// handbook returns what the read tools say at the start that is about no record, which is where a guest may keep its rules.
func (x *examination) handbook(o *opening) (pages []passage) {
	sh := x.sheets[o]
	if sh == nil {
		return nil
	}
	for _, a := range sh.start {
		shown := slices.ContainsFunc(a.figures, func(f figure) bool { return x.displays[column{a.Tool, f.column}].field != "" })
		if a.driven && a.Tool != instructionTool && len(a.mentions) == 0 && !shown {
			eachString(gjson.ParseBytes(a.Result), func(s string) { pages = append(pages, passage{"what " + a.Tool + " shows", s, sh.opening}) })
		}
	}
	return pages
}

// explains reports whether a number is one of a task's values that belong to no record, or the length of a list.
// A share may also be one part in such a length.
func (x *examination) explains(o *opening, n float64, share bool) bool {
	for _, field := range o.task.Brief().Public {
		all := entries(o.public, field)
		sizes := map[int]int64{}
		for _, e := range all {
			for depth, owner := range e.owners {
				sizes[depth] = max(sizes[depth], owner.index+1)
			}
			if field.Per == "" || field.Structural {
				for _, scale := range []int64{1, 10, 100, 1000} {
					if same(inUnits(e.value, scale), n) && (scale == 1 || share || field.Scale != "" || !x.scalesDeclared && scale == 1000) || field.Structural && float64(e.value+1) == n {
						return true
					}
				}
			}
		}
		for _, size := range sizes {
			for _, size := range []float64{float64(size), float64(size - 1)} {
				if n == size || share && max(n*size-100, 100-n*size) < size {
					return true
				}
			}
		}
	}
	return false
}

var (
	statesSpread = regexp.MustCompile(`up to (\d+)%`)
	spellsShare  = regexp.MustCompile(`\b(half|thirds?|quarters?|fifths?|tenths?|[a-z]+ per ?cent)\b`)
)

// checkSpread catches a guest that never says how far the estimates may be off.
func (x *examination) checkSpread(told []passage, brief string) error {
	for _, m := range statesSpread.FindAllStringSubmatch(brief, -1) {
		n := valueOf(m[1])
		if !slices.ContainsFunc(told, func(p passage) bool {
			return spellsShare.MatchString(p.words) || slices.ContainsFunc([]float64{n, 100 + n, n / 100, 1 + n/100}, func(v float64) bool {
				return slices.ContainsFunc([]string{"%", " %", " per", " times"}, func(unit string) bool { return strings.Contains(p.words, decimal(v)+unit) })
			})
		}) {
			return told[0].fail(Truthful, "the game says %q of how far a true value may be from its estimate, and nothing tells the agent so. State that figure.", m[0])
		}
	}
	return nil
}

var saysExample = regexp.MustCompile(`\b(such as|like|example|e g|say|form)\b`)

// checkSingled catches an instruction that speaks of one or two records among many, to which the game gives no part of their own.
// The first and the last may be a depot, or the ends of a range.
func (x *examination) checkSingled() error {
	sh := x.sheets[x.openings[0]]
	if sh == nil || sh.start == nil || x.states != nil {
		return nil
	}
	mentions := sh.start[0].mentions
	for _, m := range mentions {
		if len(mentions) <= 2 && m.value > 1 && int64(m.value) < sh.counts[m.kind]-1 && !saysExample.MatchString(m.place) &&
			!slices.ContainsFunc(sh.task.Brief().Public, func(f mechanisms.Field) bool { return f.Of == m.kind }) {
			return sh.lie(nil, nil, "the instruction singles out %s, which the game treats like any other. Say nothing of one record that is not among its values.", sh.whose([]ref{{kind: m.kind, index: int64(m.value)}}))
		}
	}
	return nil
}
