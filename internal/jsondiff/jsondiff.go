// Package jsondiff finds where two JSON values differ, and merges patches. Traces hold
// what it finds and guests are given what it merges, so its output is part of their format.
package jsondiff

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/jsontext"
)

// A Change is one place at which two values differ. From is absent for what was added, and
// To for what was removed. An index in Path counts the changes before it as made.
type Change struct {
	Path     string
	From, To gjson.Result
}

// Changes lists the changes that turn one valid text into another. There are none exactly
// if the two are equal as JSON, however each is spelled.
func Changes(from, to []byte) []Change {
	var d differ
	d.values("", gjson.ParseBytes(from), gjson.ParseBytes(to))
	return d.changes
}

// Patch returns the changes as a JSON Patch (RFC 6902), which is never much longer than to.
func Patch(from, to []byte) []byte {
	patch := spell(Changes(from, to))
	if len(patch) > len(to)+1024 {
		return spell([]Change{{"", gjson.ParseBytes(from), gjson.ParseBytes(to)}})
	}
	return patch
}

func spell(changes []Change) []byte {
	b := []byte("[")
	for _, c := range changes {
		op := "replace"
		if !c.From.Exists() {
			op = "add"
		} else if !c.To.Exists() {
			op = "remove"
		}
		b = jsontext.AppendString(append(jsontext.Comma(b), `{"op":"`+op+`","path":`...), c.Path)
		if c.To.Exists() {
			b = jsontext.Append(append(b, `,"value":`...), c.To)
		}
		b = append(b, '}')
	}
	return append(b, ']')
}

type differ struct{ changes []Change }

func (d *differ) values(path string, a, b gjson.Result) {
	switch {
	case a.Raw == b.Raw:
	case a.IsObject() && b.IsObject():
		d.objects(path, a, b)
	case a.IsArray() && b.IsArray():
		// Elements are matched by their spelling, which can misplace one that is only spelled anew.
		before, x, y := len(d.changes), a.Array(), b.Array()
		if d.arrays(path, x, y); len(d.changes) > before && slices.EqualFunc(x, y, equal) {
			d.changes = d.changes[:before]
		}
	case !equal(a, b):
		d.changes = append(d.changes, Change{path, a, b})
	}
}

func equal(a, b gjson.Result) bool {
	return a.Raw == b.Raw || a.Type == b.Type && bytes.Equal(jsontext.Append(nil, a), jsontext.Append(nil, b))
}

var escaper, unescaper = strings.NewReplacer("~", "~0", "/", "~1"), strings.NewReplacer("~0", "~", "~1", "/")

// Keys returns the keys and indices that a change's path leads through.
func Keys(path string) []string {
	keys := strings.Split(path, "/")[1:]
	for i, key := range keys {
		keys[i] = unescaper.Replace(key)
	}
	return keys
}

func (d *differ) objects(path string, a, b gjson.Result) {
	pair(a, b, func(key string, x, y gjson.Result) {
		if x.Raw != y.Raw {
			d.values(path+"/"+escaper.Replace(key), x, y)
		}
	})
}

// pair visits the keys of two objects in order. A value is absent where its object lacks the key.
func pair(a, b gjson.Result, visit func(key string, x, y gjson.Result)) {
	left, right := jsontext.Members(nil, a), jsontext.Members(nil, b)
	for len(left) > 0 || len(right) > 0 {
		switch {
		case len(right) == 0 || len(left) > 0 && left[0].Key < right[0].Key:
			visit(left[0].Key, left[0].Value, gjson.Result{})
			left = left[1:]
		case len(left) == 0 || right[0].Key < left[0].Key:
			visit(right[0].Key, gjson.Result{}, right[0].Value)
			right = right[1:]
		default:
			visit(left[0].Key, left[0].Value, right[0].Value)
			left, right = left[1:], right[1:]
		}
	}
}

// arrays walks both lists once. An element that the other list has further on is taken to
// have kept its place, so a record put into a long list is one change and not thousands.
func (d *differ) arrays(path string, a, b []gjson.Result) {
	at := 0
	for ; len(a) > 0 && len(b) > 0 && a[0].Raw == b[0].Raw; at++ {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1].Raw == b[len(b)-1].Raw {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	inA, inB := places(a), places(b)
	for i, j := 0, 0; i < len(a) || j < len(b); {
		// x is removed and y added; with both, the one becomes the other.
		var x, y gjson.Result
		switch {
		case j == len(b):
			x = a[i]
		case i == len(a):
			y = b[j]
		default:
			x, y = a[i], b[j]
			// Lists of one length are more often edited in place, where a scalar is common.
			if x.Raw != y.Raw && (len(a)-i != len(b)-j || x.Type == gjson.JSON) {
				toSkipInA, toSkipInB := distance(inA[y.Raw], i), distance(inB[x.Raw], j)
				if toSkipInA < toSkipInB {
					y = gjson.Result{}
				} else if toSkipInB < toSkipInA {
					x = gjson.Result{}
				}
			}
		}
		if x.Raw != y.Raw {
			d.values(path+"/"+strconv.Itoa(at+j), x, y)
		}
		if x.Exists() {
			i++
		}
		if y.Exists() {
			j++
		}
	}
}

func places(list []gjson.Result) map[string][]int {
	found := make(map[string][]int, len(list))
	for i, v := range list {
		found[v.Raw] = append(found[v.Raw], i)
	}
	return found
}

// distance is how far after from the next of some places lies.
func distance(places []int, from int) int {
	if next, _ := slices.BinarySearch(places, from); next < len(places) {
		return places[next] - from
	}
	return math.MaxInt
}

// Merge applies a JSON merge patch (RFC 7386). The result is canonical.
func Merge(target, patch []byte) []byte {
	return merge(nil, gjson.ParseBytes(target), gjson.ParseBytes(patch))
}

func merge(b []byte, target, patch gjson.Result) []byte {
	switch {
	case !patch.Exists():
		return jsontext.Append(b, target)
	case !patch.IsObject():
		return jsontext.Append(b, patch)
	case !target.IsObject():
		target = gjson.Parse("{}")
	}
	b = append(b, '{')
	pair(target, patch, func(key string, old, change gjson.Result) {
		if change.Raw != "null" {
			b = merge(append(jsontext.AppendString(jsontext.Comma(b), key), ':'), old, change)
		}
	})
	return append(b, '}')
}
