package abi

import (
	"slices"
	"testing"
)

func TestSimpleMovesAreReadAsAnyOthers(t *testing.T) {
	for request, simple := range map[string]bool{
		`["next"]`: true, ` [ "take", 0, -12 ] `: true, `["a",1,2,3,4,5,6,7,8,9]`: true, `["a",-999999999999999999]`: true,
		`["a",9223372036854775807]`: false, `["a",9223372036854775808]`: false, `["\u0061"]`: false, `["a",-0]`: false,
		`[]`: false, `[1]`: false, `["a","1"]`: false, `["a",true]`: false, `["a",1.0]`: false, `["a",1,]`: false, `{"a":1}`: false,
	} {
		name, args, ok := ParseMove([]byte(request))
		wantName, wantArgs, wantOK := parseAnyMove([]byte(request))
		if _, _, fast := parseSimpleMove([]byte(request)); fast != simple || ok != wantOK || name != wantName || !slices.Equal(args, wantArgs) {
			t.Errorf("%s: got %q %v %t, by the fast path (%t)", request, name, args, ok, fast)
		}
	}
}
