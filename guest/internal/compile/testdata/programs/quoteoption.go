// JSON's errors quote bytes without a table, and texts if a tag has the option "string".
package main

import (
	"encoding/json"
	"fmt"
)

func main() {
	var v struct {
		N int `json:"n,omitempty,string"`
	}
	fmt.Println(json.Unmarshal([]byte(`{"n":"é\u200b"}`), &v))
	for _, c := range []byte{0, '\a', '\'', '\\', 'x', 0x7f, 0x80, 0xa0, 0xa1, 0xad, 0xff} {
		fmt.Println(json.Unmarshal([]byte{c}, &v))
	}
}
