// With only ASCII field names, JSON matches keys without the Unicode tables.
package main

import (
	"encoding/json"
	"fmt"
)

func main() {
	for _, key := range []string{"task", "TASK", "ta\u017f\u212a", "tas", "tasks", "täsk", "a[", "A[", "a{", ""} {
		var v struct {
			Task    int `doc:"“wide” text in another tag"`
			Bracket int `json:"a["`
		}
		err := json.Unmarshal([]byte(`{"`+key+`":1}`), &v)
		fmt.Println(key, v, err)
	}
}
