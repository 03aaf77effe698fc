package offline

import (
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/setter/internal/corpus"
)

func TestGoodsIn(t *testing.T) {
	for text, want := range map[string]string{
		"Firms primarily engaged in selling Roof Battens, gravel, and nails (except bolts).": "roof battens, gravel, nails",
		"They make paper and cardboard boxes, but not glue.":                                 "cardboard boxes",
		"Grinding, polishing, and mounting lenses; dealing in mining equipment.":             "lenses",
		"They hire out mining equipment and other equipment to each wine merchant.":          "mining equipment",
		"Boats, such as plastic boats.":                                                      "plastic boats",
		"Wine, beer and other wines":                                                         "wine, beer",
		"This industry comprises establishments primarily engaged in each.":                  "",
	} {
		if got := strings.Join(goodsIn(text), ", "); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestATradeWithNoGoods(t *testing.T) {
	v := vocabularyOf(corpus.Passage{Title: "All Other Savings Banks (except Federal)", Text: "Taking deposits."})
	if v.trade != "Savings Banks" || !slices.Contains(v.goods, "card readers") || !slices.Contains(v.services, "audit") {
		t.Errorf("got %+v", v)
	}
	if v := vocabularyOf(corpus.Passage{Title: "Poultry Processing", Text: "Plucking."}); !slices.Equal(v.goods, []string{"poultry"}) {
		t.Errorf("got %+v", v)
	}
}

func TestMostRealPassagesGiveTheirOwnGoods(t *testing.T) {
	passages, err := corpus.Load(testenv.Shared(t, "corpus/naics-2012.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	own := 0
	for _, p := range passages {
		if len(goodsIn(p.Text)) > 0 {
			own++
		}
	}
	t.Logf("%d of %d", own, len(passages))
	if own < len(passages)/2 {
		t.Errorf("only %d of %d passages gave goods", own, len(passages))
	}
}
