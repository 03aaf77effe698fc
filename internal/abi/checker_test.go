package abi

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestAVerdictIsARewardFromZeroToOne(t *testing.T) {
	for answer, want := range map[string]string{
		`1`: "{1 map[] }", `{"reward":-0}`: "{0 map[] }", `{"reward":0.5,"parts":{"a":-2},"reason":"so"}`: "{0.5 map[a:-2] so}",
		`{"reward":1,"parts":null,"reason":null}`: "{1 map[] }",
		`"good"`: "not \"good\"", `{"reward":"1"}`: "not \"1\"", `true`: "not true", `{}`: "not nothing", `null`: "not null", `1e999`: "not 1e999", `7`: "not 7",
		`{"reward":1,"reason":3}`: "a string", `{"reward":1,"parts":[1]}`: "an object", `{"reward":1,"parts":{"a":"b"}}`: "finite", `{"reward":1,"parts":{"a":1e999}}`: "finite",
	} {
		v, wrong := readVerdict(gjson.Parse(answer))
		if got := cmp.Or(wrong, fmt.Sprint(v)); !strings.Contains(got, want) || (wrong == "") != (want[0] == '{') {
			t.Errorf("%s gives %s, want %s", answer, got, want)
		}
	}
}
