package schema

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/testenv"
)

const order = `{"type":"object","properties":{
	"count":{"type":"integer","minimum":1,"maximum":80}, "share":{"type":"number"}, "code":{"type":"string"},
	"rush":{"type":"boolean"}, "by":{"type":"string","enum":["road","air"]}, "slots":{"type":"array","items":{"type":"integer"}},
	"to":{"type":"object","properties":{"zip":{"type":"string"}},"required":["zip"]},
	"tags":{"type":"object","additionalProperties":{"type":"integer"}}}}`

var mended = map[string]string{
	``: `{}`, `""`: `{}`, `null`: `{}`, `"null"`: `{}`, `{ }`: `{}`,
	`{"count":"10"}`:                    `{"count":10}`,
	`{"count":5.0,"code":null}`:         `{"count":5}`,
	`"{\"count\":1}"`:                   `{"count":1}`,
	`"\"{\\\"count\\\":1}\""`:           `{"count":1}`,
	`{"slots":["1",2e0]}`:               `{"slots":[1,2]}`,
	`{"slots":"[1, 2]"}`:                `{"slots":[1,2]}`,
	`{"rush":"true","share":" 0.50"}`:   `{"rush":true,"share":0.5}`,
	`{"code":"02134","by":"air"}`:       `{"by":"air","code":"02134"}`,
	`{"code":17}`:                       `{"code":"17"}`,
	`{"code":"{\"a\": 1}"}`:             `{"code":"{\"a\": 1}"}`,
	`{"count":"x","count":2}`:           `{"count":2}`,
	`{"tags":{"b":"2","a":1}}`:          `{"tags":{"a":1,"b":2}}`,
	`{"slots":[9223372036854775807] } `: `{"slots":[9223372036854775807]}`,
}

var refused = map[string]string{
	`{"count":2.5}`:                    `argument count must be a whole number from 1 to 80, not 2.5`,
	`{"count":81}`:                     `from 1 to 80, not 81`,
	`{"count":"1,000"}`:                `not "1,000"`,
	`{"count":true}`:                   `not true`,
	`{"share":1e999}`:                  `argument share must be a number`,
	`{"share":"NaN"}`:                  `argument share must be a number`,
	`{"rush":1}`:                       `argument rush must be true or false`,
	`{"code":1.50}`:                    `argument code must be a string, not 1.5`,
	`{"by":"sea"}`:                     `argument by must be one of "road", "air"`,
	`{"slots":[1,null]}`:               `argument slots[1] must be a whole number`,
	`{"slots":[9223372036854775808]}`:  `argument slots[0] must be a whole number`,
	`{"slots":3}`:                      `a list, each item a whole number`,
	`{"to":{}}`:                        `argument to.zip is missing; it is a string`,
	`{"to":{"zip":null}}`:              `argument to.zip must be a string, not null`,
	`{"cuont":1}`:                      `count (a whole number from 1 to 80, optional)`,
	`[1]`:                              `the arguments must be an object with`,
	`{'count': 1}`:                     `the arguments must be an object with`,
	`{"count":1} {"count":2}`:          `the arguments must be an object with`,
	"{\"code\":\"caf\xe9\",\"x\":[1]}": `the arguments must be an object with`,
}

func TestSlipsWithOneMeaningAreMended(t *testing.T) {
	s := testenv.Must(Parse([]byte(order)))(t)
	for given, want := range mended {
		if got, err := s.Coerce([]byte(given)); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", given, got, err, want)
		}
	}
}

func TestOtherSlipsAreNamed(t *testing.T) {
	s := testenv.Must(Parse([]byte(order)))(t)
	for given, want := range refused {
		_, err := s.Coerce([]byte(given))
		testenv.WantError(t, err, want)
	}
}

func TestASchemaThatCannotBeEnforcedIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"type":"string"}`:                                     `not "object"`,
		`{"type":"object","required":["a"]}`:                    `"a" has no schema`,
		`{"type":"object","properties":{"a":null}}`:             `"a" has no schema`,
		`{"type":"object","properties":{"a":{"type":"float"}}}`: `"float" is not one of`,
	} {
		_, err := Parse([]byte(text))
		testenv.WantError(t, err, want)
	}
}

// FuzzCoerce checks what replay relies on: recorded arguments get the answer that the originals got.
func FuzzCoerce(f *testing.F) {
	s := testenv.Must(Parse([]byte(order)))(f)
	for _, cases := range []map[string]string{mended, refused} {
		for given := range cases {
			f.Add([]byte(given))
		}
	}
	f.Add([]byte(`{"slots":"` + strings.Repeat("[", 99) + `"}`))
	f.Fuzz(func(t *testing.T, given []byte) {
		if jsontext.DeeperThan(given, Nesting) {
			return
		}
		first, err := s.Coerce(given)
		if !jsontext.Valid(first) || !bytes.Equal(first, jsontext.Canonical(first)) {
			t.Fatalf("%s is not canonical", first)
		}
		if second, again := s.Coerce(first); !bytes.Equal(first, second) || fmt.Sprint(err) != fmt.Sprint(again) {
			t.Errorf("first %s, %v; then %s, %v", first, err, second, again)
		}
	})
}
