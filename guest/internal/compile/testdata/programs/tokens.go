// Model-written: JSON read as a stream.
package main

import "fmt"
import "strings"
import "encoding/json"

func main() {
	d := json.NewDecoder(strings.NewReader(`{"a":[1,{"b":null}],"c":"x"}`))
	for {
		t, err := d.Token()
		if err != nil {
			fmt.Println(err)
			break
		}
		fmt.Printf("%T %v %v\n", t, t, d.More())
	}
}
