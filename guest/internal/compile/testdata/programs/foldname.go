// A field name that is not ASCII brings in the Unicode tables.
package main

import (
	"encoding/json"
	"fmt"
)

type Été int

func main() {
	var v struct{ Été }
	err := json.Unmarshal([]byte(`{"éTÉ":1}`), &v)
	fmt.Println(v, err)
}
