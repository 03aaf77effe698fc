package rehearsal

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/schema"
)

// refused is the one field of a refusal.
const refused = "refused"

var (
	fenced = regexp.MustCompile("(?s)^\\s*```\\w*\\n(.*?)\\s*```\\s*$")
	word   = regexp.MustCompile(`-?\d+(?:\.\d+)?|[\pL_]+`)
)

// fields takes a result apart. JSON gives each leaf by its path; other text gives
// each word and number, counted and in any order. A refusal is one field, since its
// wording is not what a rehearsal should be judged on.
func fields(text string) map[string]string {
	if m := fenced.FindStringSubmatch(text); m != nil {
		text = m[1]
	}
	if strings.HasPrefix(strings.TrimSpace(text), "Error:") {
		return map[string]string{refused: "true"}
	}
	found := map[string]string{}
	if data := []byte(text); !jsontext.DeeperThan(data, schema.Nesting) && jsontext.Valid(data) && gjson.Parse(text).Type != gjson.String {
		leaves(found, "", gjson.Parse(text))
		return found
	}
	counts := map[string]int{}
	for _, w := range word.FindAllString(strings.ToLower(text), -1) {
		counts[w]++
		found[fmt.Sprint(w, "#", counts[w])] = w
	}
	return found
}

func leaves(found map[string]string, path string, v gjson.Result) {
	leaf := true
	if v.Type == gjson.JSON {
		for key, child := range v.All() {
			leaf = false
			leaves(found, path+"/"+key.String(), child)
		}
	}
	if leaf {
		found[path] = string(jsontext.Append(nil, v))
	}
}
