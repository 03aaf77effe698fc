package setter

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/setting"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/setter/internal/admission"
	"github.com/orrery/orrery/setter/internal/corpus"
	"github.com/orrery/orrery/setter/internal/job"
	"github.com/orrery/orrery/setter/internal/roll"
	"github.com/orrery/orrery/setter/internal/variety"
)

const (
	defaultCount = 10
	// mostBundles bounds a run, whose plan is held in memory.
	mostBundles   = 1_000_000
	instanceLimit = 8 << 20
)

// An order is one bundle of a run.
type order struct {
	job.Job
	// name is the bundle's path below the run's folder, with no extension.
	name  string
	split string
	// request identifies all that the bundle depends on.
	request  string
	taskSeed uint64
	// instance is the text of an instance file, if the task is read from one.
	instance string
}

func (o *order) task() (*mechanisms.Task, error) {
	if o.instance != "" {
		return o.Family.Instance(o.instance, o.taskSeed, o.Rules)
	}
	return o.Family.Task(o.taskSeed, o.Size, o.Rules)
}

// A split is a run of bundles that takes its families and passages in turn.
type split struct {
	// name is empty outside a suite.
	name     string
	count    int
	families []*mechanisms.Family
	passages []corpus.Passage
}

// plan lists a run's bundles. What is drawn for one depends only on the seed and
// its place, so a larger count or another style leaves the rest as it was.
func (o *GenerateOptions) plan(setter job.Setter) ([]*order, error) {
	if o.Count < 0 || o.Count > mostBundles {
		return nil, fmt.Errorf("a run makes from 1 to %d bundles, not %d", mostBundles, o.Count)
	}
	if o.MinTools < 0 {
		return nil, setting.Error("the fewest tools cannot be negative", "min-tools")
	}
	if err := o.About.Check(); err != nil {
		return nil, err
	}
	splits, err := o.splits()
	if err != nil {
		return nil, err
	}
	var families []*mechanisms.Family
	for _, s := range splits {
		families = append(families, s.families...)
	}
	courses, err := o.courses(families)
	if err != nil {
		return nil, err
	}
	var orders []*order
	for _, s := range splits {
		turns, passages := map[string]int{}, slices.Clone(s.passages)
		for i := range s.count {
			// In one fixed order, a passage would keep meeting the same family and rules.
			if i > 0 && i%len(passages) == 0 {
				for to, from := range mechanisms.NewRand("passages", o.Seed, s.name, i).Perm(len(passages)) {
					passages[to] = s.passages[from]
				}
			}
			c := courses[s.families[i%len(s.families)].Name]
			r, turn := mechanisms.NewRand("generate", o.Seed, s.name, i), turns[c.family.Name]
			turns[c.family.Name]++
			next := &order{
				Job:  job.Job{Family: c.family, Rules: c.rules[turn%len(c.rules)], Size: o.sizeAt(c, turn), Passage: passages[i%len(passages)], Seed: r.Seed()},
				name: path.Join(s.name, fmt.Sprintf("%s-%04d", c.family.Name, turn+1)), split: s.name, taskSeed: r.Seed(), instance: c.instance,
			}
			if next.Style, err = variety.Draw(r, o.Style); err != nil {
				return nil, err
			}
			p := next.Passage
			next.request = digest(setter.Name, setter.Settings, cmp.Or(o.Compiler, compiler.Builtin), c.family.Name, c.family.Version, next.Rules, next.Size,
				next.Style, p.ID, p.Domain, p.Title, p.Hash(), next.Seed, next.taskSeed, c.instanceDigest)
			if next.MinTools = cmp.Or(o.MinTools, admission.SetterTools); next.MinTools != admission.SetterTools {
				next.request = digest(next.request, next.MinTools)
			}
			if c.family.File != "" {
				next.request = digest(next.request, c.family.File)
			}
			if a := o.About; a != (bundle.About{}) {
				next.request = digest(next.request, a.Author, a.Licence, a.Version, a.Description)
			}
			orders = append(orders, next)
		}
	}
	return orders, nil
}

func digest(parts ...any) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%q", fmt.Sprint(part))
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:16])
}

// shuffledPassages reads a corpus, or the built-in one, in the order in which a run takes it.
func shuffledPassages(path string, seed uint64) (passages []corpus.Passage, err error) {
	all := corpus.Builtin()
	if path != "" {
		if all, err = corpus.Load(path); err != nil {
			return nil, err
		}
	}
	// A text that is filed twice counts once, so that it cannot fall on both sides of a split.
	seen := map[string]bool{}
	for _, i := range mechanisms.NewRand("passages", seed).Perm(len(all)) {
		if p := all[i]; !seen[p.Text] {
			seen[p.Text], passages = true, append(passages, p)
		}
	}
	return passages, nil
}

func (o *GenerateOptions) splits() ([]split, error) {
	passages, err := shuffledPassages(o.Corpus, o.Seed)
	if err != nil {
		return nil, err
	}
	if o.Suite != "" {
		return o.suiteSplits(passages)
	}
	s := split{count: cmp.Or(o.Count, defaultCount), passages: passages}
	if s.families, err = roll.Families(o.Families); err != nil {
		return nil, err
	}
	if o.Instance != "" {
		if len(s.families) != 1 {
			return nil, setting.Error("an instance file is of one family; name it", "family")
		}
		s.count = cmp.Or(o.Count, 1)
	}
	if len(s.families) == 0 {
		s.families = catalogue.All()
	}
	if o.Count == 0 && o.Instance == "" {
		s.count = max(s.count, len(s.families))
	}
	return []split{s}, nil
}

// ownFiles names the families whose files are not those of the built-in families.
func ownFiles(orders []*order) (names []string) {
	for _, o := range orders {
		if f := o.Family; f.File != "" && !slices.Contains(names, f.Name) {
			if builtIn, err := catalogue.Lookup(f.Name); err != nil || builtIn.File != f.File {
				names = append(names, f.Name)
			}
		}
	}
	return names
}

// A course is what a run asks of one family.
type course struct {
	family *mechanisms.Family
	size   mechanisms.Size
	// rules holds the rule-sets that its bundles take in turn.
	rules                    []mechanisms.Rules
	instance, instanceDigest string
}

// courses gives each family the settings that it has. One that no family has is an error.
func (o *GenerateOptions) courses(families []*mechanisms.Family) (map[string]*course, error) {
	courses := map[string]*course{}
	spareSize, spareRules := maps.Clone(o.Size), maps.Clone(o.Rules)
	for _, f := range families {
		size, rules := mechanisms.Size{}, mechanisms.Rules{}
		for _, s := range f.Sizes {
			if n, given := o.Size[s.Name]; given {
				size[s.Name] = n
				delete(spareSize, s.Name)
			}
		}
		for _, r := range f.Rules {
			if option := o.Rules[r.Name]; slices.Contains(r.Options, option) {
				rules[r.Name] = option
				delete(spareRules, r.Name)
			}
		}
		c, err := o.course(f, size, rules)
		if err != nil {
			return nil, err
		}
		courses[f.Name] = c
	}
	if len(spareSize)+len(spareRules) == 0 {
		return courses, o.checkRanges(courses)
	}
	var causes []error
	for _, name := range slices.Sorted(maps.Keys(courses)) {
		_, _, err := courses[name].family.Complete(spareSize, spareRules)
		causes = append(causes, err)
	}
	return nil, errors.Join(causes...)
}

// ruleSetsInTurn starts with the default. A file has many, and in their own order a short run would never try its last switches.
func ruleSetsInTurn(f *mechanisms.Family) []mechanisms.Rules {
	sets := f.RuleSets()
	if f.File == "" {
		return sets
	}
	spread := make([]mechanisms.Rules, len(sets))
	for turn := range spread {
		spread[turn] = sets[turn*stride(len(sets))%len(sets)]
	}
	return spread
}

func (o *GenerateOptions) course(f *mechanisms.Family, size mechanisms.Size, rules mechanisms.Rules) (*course, error) {
	if o.Instance == "" {
		fullSize, fullRules, err := f.Complete(size, rules)
		if len(rules) == 0 {
			return &course{family: f, size: fullSize, rules: ruleSetsInTurn(f)}, err
		}
		return &course{family: f, size: fullSize, rules: []mechanisms.Rules{fullRules}}, err
	}
	if len(o.Size) > 0 {
		return nil, setting.Error("an instance file has its own size; give no other", "size")
	}
	text, err := files.ReadText(o.Instance, instanceLimit)
	if err != nil {
		return nil, err
	}
	task, err := f.Instance(text, o.Seed, rules)
	if err != nil {
		return nil, files.Named(o.Instance, err)
	}
	// The task stands for the file, so that saving it with other line ends changes nothing.
	stored, err := task.MarshalJSON()
	return &course{task.Family(), task.Size(), []mechanisms.Rules{task.Rules()}, text, digest(string(stored))}, err
}
