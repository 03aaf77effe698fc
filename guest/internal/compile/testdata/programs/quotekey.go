// JSON's errors quote texts if the program refuses unknown keys.
package main

import (
	"encoding/json"
	"fmt"
	"strings"
)

func main() {
	d := json.NewDecoder(strings.NewReader(`{"é\u200b":1}`))
	d.DisallowUnknownFields()
	fmt.Println(d.Decode(&struct{}{}))
}
