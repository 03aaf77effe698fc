package abi

import (
	"runtime"
	"testing"
)

func TestEqualFilesAreHeldOnce(t *testing.T) {
	first, kept := share(map[string][]byte{"a": []byte("the same"), "b": []byte("one")})
	runtime.GC()
	second, _ := share(map[string][]byte{"c": []byte("the same"), "b": []byte("two")})
	if &first["a"][0] != &second["c"][0] || string(second["b"]) != "two" {
		t.Errorf("%q and %q do not share just what is equal", first, second)
	}
	runtime.KeepAlive(kept)
	runtime.GC()
	if third, _ := share(map[string][]byte{"a": []byte("the same")}); &third["a"][0] == &first["a"][0] {
		t.Error("a file is held after its last guest has gone")
	}
}
