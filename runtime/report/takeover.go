package report

import (
	"slices"

	"github.com/orrery/orrery/mechanisms"
)

// longestMended bounds the plans that are mended, since that plays the plan once for each of its moves.
const longestMended = 64

// A reading is one guess at what a player's move does to the rest of the optimal plan. Families differ, so all are tried.
type reading int

const (
	// replacing has a move replace the likest of its name, as another amount ordered does.
	replacing reading = iota
	// inTurn has it replace the next of its name, as where each decision uses up a period.
	inTurn
	// beside has it replace only itself, as one more item taken does.
	beside
	// mended is beside, and gives up the plan's least useful move if probes have spent what the plan needs.
	mended
	readings
)

// A takeover keeps what is left of the optimal plan as a player moves.
type takeover struct {
	task *mechanisms.Task
	plan []mechanisms.Move
	// left holds places in the plan, under each reading.
	left [readings][]int
	// leading is the reading that did best when the plan last took over.
	leading reading
}

func newTakeover(task *mechanisms.Task) *takeover {
	o := &takeover{task: task, plan: task.Plan()}
	for r := range readings {
		for i := range o.plan {
			o.left[r] = append(o.left[r], i)
		}
	}
	return o
}

// kindOf returns "" for a move that the family lacks.
func kindOf(task *mechanisms.Task, m mechanisms.Move) mechanisms.Kind {
	form, err := task.Brief().Form(m)
	if err != nil {
		return ""
	}
	return form.Kind
}

// due returns the place in the plan, from 1, of its next move, or 0.
func (o *takeover) due() int {
	if left := o.left[o.leading]; len(left) > 0 {
		return left[0] + 1
	}
	return 0
}

// saw follows a move that the play has just made.
func (o *takeover) saw(m mechanisms.Move, play *mechanisms.Play) {
	for r := range readings {
		o.left[r] = o.strike(o.left[r], m, r)
	}
	left := o.left[mended]
	if kindOf(o.task, m) != mechanisms.Probe || len(left) > longestMended {
		return
	}
	best, whole := o.follow(play, left)
	for i := 0; !whole && i < len(left); i++ {
		fewer := slices.Concat(left[:i], left[i+1:])
		if score, _ := o.follow(play, fewer); score > best {
			best, o.left[mended] = score, fewer
		}
	}
}

// strike takes out of a list what a move has done, looking no further than the present period.
func (o *takeover) strike(left []int, m mechanisms.Move, r reading) []int {
	period := left
	if clock := slices.IndexFunc(left, func(i int) bool { return kindOf(o.task, o.plan[i]) == mechanisms.Clock }); clock >= 0 {
		if kindOf(o.task, m) == mechanisms.Clock {
			return left[clock+1:]
		}
		period = left[:clock]
	}
	// The likest move is the first with the longest run of the same arguments.
	likest, most := -1, -1
	for at, i := range period {
		p, same := o.plan[i], 0
		if p.Name != m.Name {
			continue
		}
		for r != inTurn && same < len(m.Args) && p.Args[same] == m.Args[same] {
			same++
		}
		if same > most && (r == replacing || r == inTurn || same == len(m.Args)) {
			likest, most = at, same
		}
	}
	if likest < 0 {
		return left
	}
	return slices.Delete(left, likest, likest+1)
}

// follow returns the score from playing a list without its illegal moves, and whether it has none.
func (o *takeover) follow(play *mechanisms.Play, left []int) (score float64, whole bool) {
	fork, whole := play.Fork(), true
	for _, i := range left {
		if fork.Done() {
			break
		}
		if _, err := fork.Move(o.plan[i]); err != nil {
			whole = false
		}
	}
	return fork.Score(), whole
}

// finish returns the best score from stopping now, or from following any reading.
func (o *takeover) finish(play *mechanisms.Play) float64 {
	var best float64
	for r, left := range o.left {
		if slices.ContainsFunc(o.left[:r], func(tried []int) bool { return slices.Equal(tried, left) }) {
			continue
		}
		if score, _ := o.follow(play, left); r == 0 || score > best {
			best, o.leading = score, reading(r)
		}
	}
	return max(best, play.Score())
}
