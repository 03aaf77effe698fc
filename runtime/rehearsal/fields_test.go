package rehearsal

import (
	"fmt"
	"testing"
)

func TestFields(t *testing.T) {
	for text, want := range map[string]string{
		`{"lots":[{"id":"A-1","kg":2.50}],"more":[]}`: `map[/lots/0/id:"A-1" /lots/0/kg:2.5 /more:[]]`,
		"Lot 4 costs $4, or -1.5.":                    "map[-1.5#1:-1.5 4#1:4 4#2:4 costs#1:costs lot#1:lot or#1:or]",
		" Error: over budget by 3":                    "map[refused:true]",
	} {
		if got := fmt.Sprint(fields(text)); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}
