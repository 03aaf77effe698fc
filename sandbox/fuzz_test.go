package sandbox

import (
	"bytes"
	"errors"
	"testing"
)

// validElsewhere asks an independent validator, where the build has one.
var validElsewhere = func([]byte) error { return nil }

func isRefusal(err error) bool {
	_, ok := errors.AsType[*Refusal](err)
	return ok
}

// FuzzDecode checks that any bytes are either refused, or are a valid module
// on which the engines agree.
func FuzzDecode(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(generate(seededChoices(seed)[:400]))
	}
	for _, bad := range refusals() {
		if len(bad.module) < 4096 {
			f.Add(bad.module)
		}
	}
	f.Fuzz(func(t *testing.T, module []byte) {
		m, err := NewRuntime(RuntimeConfig{}).Load(module, Interpreter, Limits{Memory: 1 << 20})
		if err != nil {
			if !isRefusal(err) {
				t.Fatal(err)
			}
			return
		}
		m.Unload()
		if err := validElsewhere(module); err != nil {
			t.Fatalf("an invalid module was accepted: %v", err)
		}
		checkEngines(t, module)
	})
}

// FuzzEngines runs generated guests on every engine, and outside the sandbox.
func FuzzEngines(f *testing.F) {
	for seed := range uint64(4) {
		f.Add(seededChoices(seed)[:1000])
	}
	f.Fuzz(func(t *testing.T, choices []byte) {
		module := generate(choices[:min(len(choices), 4000)])
		checkEngines(t, module)
		checkAgainstNaive(t, module, Interpreter)
	})
}

// FuzzRestore checks that any bytes are either refused, or are a state that
// can be run and saved.
func FuzzRestore(f *testing.F) {
	m := load(f, generate(seededChoices(1)), Wazero, generatedLimits)
	s := first(f, m)
	base := s.AsBase()
	for _, s := range []State{s, base} {
		for turn := range 3 {
			f.Add(must(s.MarshalBinary()))
			s = must(m.Call(f.Context(), s, someRequest(turn))).State
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var over State
		if bytes.HasPrefix(data, append([]byte(stateMagic), formatLayered)) {
			over = base
		}
		s, err := m.RestoreOver(over, data)
		if err != nil {
			if !isRefusal(err) {
				t.Fatal(err)
			}
			return
		}
		again := must(m.RestoreOver(over, must(s.MarshalBinary())))
		if !bytes.Equal(memoryOf(s), memoryOf(again)) {
			t.Fatal("saving changed the memory")
		}
		if a, b := must(m.Call(t.Context(), s, someRequest(0))), must(m.Call(t.Context(), again, someRequest(0))); outcome(a) != outcome(b) {
			t.Fatalf("saving changed the next call:\n%s\n%s", outcome(a), outcome(b))
		}
	})
}
