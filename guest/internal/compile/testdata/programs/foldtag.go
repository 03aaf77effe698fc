// A tag that is not ASCII, even by an escape, brings in the Unicode tables.
package main

import (
	"encoding/json"
	"fmt"
)

func main() {
	var v struct {
		Summer int `json:"\u00e9t\u00e9"`
		Symbol int `json:"\u20ac"`
	}
	err := json.Unmarshal([]byte(`{"ÉTÉ":1,"€":2}`), &v)
	text, _ := json.Marshal(v)
	fmt.Println(string(text), err)
}
