package offline

import (
	"strings"

	"github.com/orrery/orrery/mechanisms"
)

// The parts of invented names. Each is one ASCII word, which the guests' lookups rely on.
var (
	placeStarts = strings.Fields(`Alder Amber Apple Ash Aspen Barley Beacon Beech Birch Black Bram Briar Broad Cedar Clay Cold Copper
		Crane Deep Dun Elder Elm Fair Fern Flint Fox Glen Gold Green Hart Haw Hazel Heron High Holly Iron Kings Lark Linden Long Maple
		Marsh Mill Moss New Oak Otter Pine Raven Red Rook Rose Rush Salt Sand Silver Stone Swan Thorn Wheat White Willow Wren Yew`)
	placeEnds = strings.Fields(`bank bridge brook bury by combe cote croft dale field ford gate haven holme hurst mead mere moor
		port ridge stead ton vale wick wood worth`)
	surnames = strings.Fields(`Abara Adeyemi Alvarez Amsel Banerjee Barros Bellamy Bergstrom Brandt Calloway Carvalho Castillo Chaudhry
		Dalgaard Delacroix Demir Dunmore Eriksen Esposito Farouk Ferreira Fontaine Galloway Grimaldi Haddad Halloran Hartley Hoang
		Ibarra Ishikawa Jansen Kamau Kapoor Kessler Kowalski Laurent Lindqvist Lombardi Macready Marchetti Mbeki Medina Mensah Moreau
		Nakamura Navarro Novak Okafor Oliveira Orlov Pemberton Petrov Quigley Rahman Ramos Rasmussen Rinaldi Salazar Sandoval Sato
		Sinclair Soriano Takeda Thackeray Torres Ueda Valdez Varga Vasquez Wainwright Whitlock Winslow Yilmaz Zamora Zielinski`)
	forenames = strings.Fields(`Ada Amir Anika Beatriz Bruno Carmen Chen Dara Diego Elena Emeka Farah Felix Grace Hana Hugo Imani
		Ines Jonas Kenji Lena Luis Maya Milan Nadia Noah Olga Omar Priya Rafael Rosa Samir Sofia Tariq Tessa Uma Viktor Wei Yara Zoe`)
	firmSuffixes = []string{"and Company", "Limited", "Group", "Partners", "and Sons", "Brothers", "Associates", "Holdings"}
)

// castNames draws the names of one story. No surname or place is used twice.
func castNames(r *mechanisms.Rand) map[string][]string {
	const places, traders = 32, 24
	partners := 4 + r.Index(3)
	sites := sample(r, placeStarts, places+partners)
	for i := range sites {
		sites[i] += placeEnds[r.Index(len(placeEnds))]
	}
	people := sample(r, surnames, 1+traders+2*partners)
	contacts := sample(r, forenames, partners)
	for i := range contacts {
		contacts[i] += " " + people[1+traders+partners+i]
	}
	return map[string][]string{
		"firm":     {people[0] + " " + firmSuffixes[r.Index(len(firmSuffixes))]},
		"traders":  people[1:][:traders],
		"partners": people[1+traders:][:partners],
		"suffixes": sample(r, firmSuffixes, partners),
		"contacts": contacts,
		"places":   sites[:places],
		"towns":    sites[places:],
	}
}

// sample returns up to n of some words, in a random order.
func sample(r *mechanisms.Rand, words []string, n int) []string {
	chosen := make([]string, min(n, len(words)))
	for i, at := range r.Perm(len(words))[:len(chosen)] {
		chosen[i] = words[at]
	}
	return chosen
}
