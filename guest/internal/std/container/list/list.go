// Package list is a doubly linked list.
package list

type Element struct {
	next, prev *Element
	list       *List

	Value any
}

func (e *Element) Next() *Element { return e.next }
func (e *Element) Prev() *Element { return e.prev }

type List struct {
	front, back *Element
	len         int
}

func New() *List { return new(List) }

func (l *List) Init() *List {
	*l = List{}
	return l
}

func (l *List) Len() int        { return l.len }
func (l *List) Front() *Element { return l.front }
func (l *List) Back() *Element  { return l.back }

// join makes two elements neighbours. Nil stands for an end of the list.
func (l *List) join(left, right *Element) {
	if left == nil {
		l.front = right
	} else {
		left.next = right
	}
	if right == nil {
		l.back = left
	} else {
		right.prev = left
	}
}

func (l *List) insert(v any, left, right *Element) *Element {
	e := &Element{list: l, Value: v}
	l.join(left, e)
	l.join(e, right)
	l.len++
	return e
}

func (l *List) PushFront(v any) *Element { return l.insert(v, nil, l.front) }
func (l *List) PushBack(v any) *Element  { return l.insert(v, l.back, nil) }

func (l *List) InsertBefore(v any, mark *Element) *Element {
	if mark.list != l {
		return nil
	}
	return l.insert(v, mark.prev, mark)
}

func (l *List) InsertAfter(v any, mark *Element) *Element {
	if mark.list != l {
		return nil
	}
	return l.insert(v, mark, mark.next)
}

func (l *List) Remove(e *Element) any {
	if e.list == l {
		l.join(e.prev, e.next)
		*e = Element{Value: e.Value}
		l.len--
	}
	return e.Value
}

// move puts e between two neighbours, unless it is one of them and so there already.
func (l *List) move(e, left, right *Element) {
	if e.list == l && e != left && e != right {
		l.join(e.prev, e.next)
		l.join(left, e)
		l.join(e, right)
	}
}

func (l *List) MoveToFront(e *Element) { l.move(e, nil, l.front) }
func (l *List) MoveToBack(e *Element)  { l.move(e, l.back, nil) }

func (l *List) MoveBefore(e, mark *Element) {
	if mark.list == l {
		l.move(e, mark.prev, mark)
	}
}

func (l *List) MoveAfter(e, mark *Element) {
	if mark.list == l {
		l.move(e, mark, mark.next)
	}
}

// PushBackList counts first, since other may be l itself.
func (l *List) PushBackList(other *List) {
	for n, e := other.len, other.front; n > 0; n, e = n-1, e.next {
		l.PushBack(e.Value)
	}
}

func (l *List) PushFrontList(other *List) {
	for n, e := other.len, other.back; n > 0; n, e = n-1, e.prev {
		l.PushFront(e.Value)
	}
}
