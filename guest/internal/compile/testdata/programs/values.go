// Large values are passed by address, and must still behave as copies.
package main

import "fmt"

type row struct {
	id    int
	name  string
	cells [3]int
}

type table struct {
	head row
	rows []row
	next *table
}

var (
	shared  = row{1, "shared", [3]int{1, 2, 3}}
	literal = table{head: row{id: 2, cells: [3]int{2: 9}}, rows: []row{{name: "a"}, shared, {id: compute()}}, next: &table{}}
	ready   = compute() > 0 && literal.head.id == 2
)

func compute() int { return len(shared.name) }

func spoil(r row) row {
	shared.id++
	return r
}

func change(r row) row {
	r.cells[0] = -1
	return r
}

func swap(a, b row) (row, row) { return b, a }

func fibonacci(n int) (a, b, c [2]int) {
	a, b, c = [2]int{0, 1}, [2]int{1, 1}, [2]int{2, 2}
	for range n {
		a, b, c = b, c, a
	}
	return
}

func keep(p *int) *int { return p }

func tangled(n int) (path []int) {
	x := [2]int{n, 1}
	if n%2 == 0 {
		goto even
	}
odd:
	n, x = 3*n+1, [2]int{x[1], n}
	path = append(path, n+x[0])
even:
	if n /= 2; n == 1 {
		return
	}
	if n%2 == 0 {
		goto even
	}
	goto odd
}

func main() {
	fmt.Println(literal.head, literal.rows, *literal.next, ready)
	copied := spoil(shared)
	changed := change(copied)
	fmt.Println(copied, changed, shared)
	copied, changed = swap(copied, changed)
	fmt.Println(copied, changed)
	fmt.Println(fibonacci(4))

	var r row
	r = row{id: 5, cells: [3]int{r.id, r.id + 1}}
	r = row{id: r.cells[1], name: fmt.Sprint(r.id)}
	t := &table{head: shared}
	head := &t.head
	*head = row{cells: [3]int{head.id}}
	fmt.Println(r, *t)

	rows := []row{{id: 1}, {id: 2}}
	rows[0], rows[1] = rows[1], rows[0]
	rows = append(rows, rows[0])
	var boxed any = rows[2]
	for i, r := range [2]row(rows) {
		rows[1-i].id, rows[2].id = r.id*10, 0
	}
	fmt.Println(rows, boxed, boxed == any(row{id: 2}))

	numbers := []int{1, 2, 3, 4}
	*(*[3]int)(numbers[1:]) = *(*[3]int)(numbers)
	var pointers []*int
	var previous *int
	for i := range 3 {
		x, y := i, i
		if previous != nil {
			numbers = append(numbers, *previous)
		}
		pointers, previous = append(pointers, keep(&x)), &y
	}
	fmt.Println(numbers, *pointers[0], *pointers[2], tangled(7), tangled(6))

	byKey := map[row]row{{id: 1}: shared}
	got := byKey[row{id: 1}]
	clear(byKey)
	fmt.Println(got, byKey[shared])

	var words []string
	var bytes []byte
	var wide []row
	var caps []int
	for i := range 3000 {
		if len(words) == cap(words) && i > 4 {
			caps = append(caps, cap(words), cap(bytes), cap(wide))
		}
		words, bytes, wide = append(words, ""), append(bytes, 0), append(wide, row{})
	}
	literal.rows, shared.name = wide, fmt.Sprint(len(words), len(bytes), &words == nil)
	fmt.Println(caps[9:])

	text := string(bytes[:0]) + "ab"
	first := text + "c"
	second, third := first+"d", first+"e"
	fmt.Println(first, second, third)
}
