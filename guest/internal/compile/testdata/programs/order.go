// Go leaves this order open, and programs lean on what its compiler does.
package main

import (
	"encoding/json"
	"fmt"
)

type node struct{ key, left int }

var (
	nodes []node
	count int
	names = map[string]int{}
)

func insert(key int) int {
	nodes = append(nodes[:len(nodes):len(nodes)], node{key: key})
	return len(nodes) - 1
}

func bump() int {
	count++
	names["a"]++
	return count
}

func decode(text string) (map[string]int, error) {
	var v map[string]int
	return v, json.Unmarshal([]byte(text), &v)
}

func decodeStruct(text string) (struct{ A, B, C, D, E int }, error) {
	var v struct{ A, B, C, D, E int }
	return v, json.Unmarshal([]byte(text), &v)
}

type stack struct{ items []int }

func (s *stack) pop() int {
	top := s.items[len(s.items)-1]
	s.items = s.items[:len(s.items)-1]
	return top
}

func pair(a, b int) int { return a*100 + b }

func main() {
	insert(1)
	nodes[0].left = insert(2)
	fmt.Println(nodes)
	fmt.Println(decode(`{"a":1}`))
	fmt.Println(decodeStruct(`{"E":1}`))
	fmt.Println(count, bump(), count, names["a"], bump())
	fmt.Println(count+bump(), pair(count, bump())+bump())
	a, b := count, bump()
	c := count
	bump()
	fmt.Println(a, b, c)
	fmt.Println(node{count, bump()}, []int{count, bump()}, &node{count, bump()})
	s := &stack{[]int{1, 2, 3, 4}}
	fmt.Println(len(s.items), s.items, s.items[1:], s.pop(), len(s.items))
	s.items = append(s.items, s.pop()*10)
	fmt.Println(s.items)
	if count == bump() {
		fmt.Println("read after the call")
	}
	local := stack{[]int{5, 6}}
	fmt.Println(local.items, local.pop())
}
