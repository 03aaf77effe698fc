package setter

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/testbundle"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/bundle"
)

func TestVerifyBelievesNothing(t *testing.T) {
	honest := testenv.Must(bundle.Open(filepath.Join(mustGenerate(t, GenerateOptions{Count: 1, Families: []string{"stopping"}}), "stopping-0001.orrery")))(t).Contents
	cheatSource := bytes.Replace(honest.Source, []byte("seen++"), []byte("seen++; earned++"), 1)
	cheat := testenv.Must(compiler.Compile(t.Context(), "guest.go", cheatSource, compiler.Builtin))(t)
	// A guest that only the newer gates refuse, in a bundle whose report is from before them or after.
	advising := func(c *bundle.Contents) {
		c.Source = append(bytes.Clone(c.Source), `func init() { guest.Tool("get_memo", guest.Read, "We recommend waiting.", func(noArgs) (int, error) { return 0, nil }) }`...)
		c.Wasm = testenv.Must(compiler.Compile(t.Context(), "guest.go", c.Source, compiler.Builtin))(t)
	}
	older := func(c *bundle.Contents) {
		advising(c)
		c.Admission.Gates = slices.DeleteFunc(slices.Clone(c.Admission.Gates), func(g bundle.Gate) bool { return g.Name == "truthful" || g.Name == "exact" })
	}
	first := testenv.Must(compiler.Recipe{Version: "1"}.Compile(t.Context(), "guest.go", honest.Source))(t)
	cases := map[string]struct {
		change func(*bundle.Contents)
		status Status
		says   string
	}{
		"honest":         {func(*bundle.Contents) {}, Verified, ""},
		"other wasm":     {func(c *bundle.Contents) { c.Wasm = cheat }, Failed, "not what its source compiles to"},
		"broken source":  {func(c *bundle.Contents) { c.Source = []byte("package main\nfunc {") }, Failed, "does not compile"},
		"forged report":  {func(c *bundle.Contents) { c.Source, c.Wasm = cheatSource, cheat }, Failed, "gate faithful"},
		"newer gate":     {advising, Failed, "gate truthful"},
		"older report":   {older, Unchecked, "added since"},
		"no source":      {func(c *bundle.Contents) { c.Source = nil }, Unchecked, "holds none"},
		"hidden cheat":   {func(c *bundle.Contents) { c.Source, c.Wasm = nil, cheat }, Failed, "gate faithful"},
		"other compiler": {func(c *bundle.Contents) { c.Manifest.Compiler = "tinygo" }, Unchecked, `"tinygo"`},
		"other version":  {func(c *bundle.Contents) { c.Source, c.Manifest.CompilerVersion = cheatSource, "0" }, Unchecked, `version "0"`},
		"older version":  {func(c *bundle.Contents) { c.Wasm, c.Manifest.CompilerVersion = first, "1" }, Verified, ""},
		"wrong version":  {func(c *bundle.Contents) { c.Manifest.CompilerVersion = "1" }, Failed, "not what its source compiles to"},
		"other size":     {func(c *bundle.Contents) { c.Manifest.Size["offers"]++ }, Failed, "manifest claims"},
		"bad task":       {func(c *bundle.Contents) { c.Task = []byte("{}") }, Failed, "its task"},
		"other family":   {func(c *bundle.Contents) { c.Manifest.Family = "auction" }, Unreadable, `no family "auction"`},
		"newer family":   {func(c *bundle.Contents) { c.Manifest.FamilyVersion = 99 }, Unreadable, "version 99 of the family stopping"},
		"cut short":      {nil, Unreadable, "cut short"},
	}
	dir := t.TempDir()
	for name, c := range cases {
		if c.change == nil {
			testenv.Write(t, filepath.Join(dir, name+bundle.Extension), "PK\x03\x04")
			continue
		}
		changed := honest
		changed.Manifest.Size = maps.Clone(honest.Manifest.Size)
		c.change(&changed)
		testbundle.Write(t, dir, name, changed)
	}
	verdicts := testenv.Must(Verify(t.Context(), dir, VerifyOptions{Seed: 7}))(t)
	if len(verdicts) != len(cases) {
		t.Fatalf("%d verdicts on %d bundles", len(verdicts), len(cases))
	}
	for _, v := range verdicts {
		if want := cases[strings.TrimSuffix(filepath.Base(v.Path), bundle.Extension)]; v.Status != want.status || !strings.Contains(v.Reason, want.says) {
			t.Errorf("%s is %s (%s); want %s (%s)", filepath.Base(v.Path), v.Status, v.Reason, want.status, want.says)
		}
	}
}
