// Long texts grow into spare room, which no two of them may share.
package main

import (
	"fmt"
	"strconv"
	"strings"
)

func main() {
	s := ""
	for i := range 50000 { // a copy at each turn would pass the memory limit
		s += strconv.Itoa(i) + string(rune('a'+i%26))
	}
	fmt.Println(len(s), s[:20], s[len(s)-20:])

	base := strings.Repeat("-", 2000)
	var kept []string
	for i := range 300 {
		base += strconv.Itoa(i)
		if i%7 == 0 {
			kept = append(kept, base, base+"left", base+"right", base[5:]+base)
		}
	}
	sum := 0
	for _, text := range kept {
		for _, c := range []byte(text) {
			sum = (sum*31 + int(c)) % 1000003
		}
	}
	fmt.Println(sum)
}
