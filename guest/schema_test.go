package guest

import (
	"fmt"
	"strings"
	"testing"
)

func describeOne[A any]() (text string) {
	defer func() {
		tools = nil
		if r := recover(); r != nil {
			text = fmt.Sprint(r)
		}
	}()
	Tool("order", Decision, `Say "when".`, func(A) (int, error) { return 0, nil })
	return string(describe())
}

func TestSchemaFollowsTheStruct(t *testing.T) {
	type page struct {
		Page *int `json:"page" min:"1" max:"9"`
	}
	type args struct {
		Item  string `json:"item" doc:"A code." enum:"a, b"`
		Lines []struct {
			Share float64 `json:"share,omitempty"`
		}
		Skipped bool `json:"-"`
		page
	}
	want := `{"tools":[{"name":"order","kind":"decision","description":"Say \"when\".","parameters":{"type":"object","properties":{` +
		`"item":{"type":"string","description":"A code.","enum":["a","b"]},` +
		`"Lines":{"type":"array","items":{"type":"object","properties":{"share":{"type":"number"}},"required":[],"additionalProperties":false}},` +
		`"page":{"type":"integer","minimum":1,"maximum":9}},"required":["item","Lines"],"additionalProperties":false}}]}`
	if got := describeOne[args](); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestArgumentsWithNoSchemaAreNamed(t *testing.T) {
	type tree struct{ Children []tree }
	for want, got := range map[string]string{
		"must be a struct":               describeOne[int](),
		"order.Value has no JSON Schema": describeOne[struct{ Value any }](),
		"recursive type":                 describeOne[tree](),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want it to say %q", got, want)
		}
	}
}
