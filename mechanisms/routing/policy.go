package routing

import "github.com/orrery/orrery/mechanisms"

// Default drives to the nearest stop on the map.
func (p *public) Default(move mechanisms.Mover) {
	p.drive(func(at int, visited set) int {
		next := p.best(visited, func(stop int) int64 { return p.Map[at][stop] })
		move("go", int64(next))
		return next
	})
}

// Online checks the stop that it is at wherever it has a choice, and weighs each
// leg's true cost with what the rest of the route should then cost.
func (p *public) Online(move mechanisms.Mover, probe bool) {
	// Legs ahead cost more than the map says, though checks will avoid some slow ones.
	const aheadPercent = 140
	rest := p.heldKarp(p.Map)
	p.drive(func(at int, visited set) int {
		legs, percent := p.Map[at], int64(100)
		if probe && len(p.choices(visited)) > 1 {
			legs, percent = move("check", int64(at)), aheadPercent
		}
		next := p.best(visited, func(stop int) int64 { return 100*legs[stop] + percent*rest.after(visited, stop) })
		move("go", int64(next))
		return next
	})
}
