package guest

import (
	"encoding/json"
	"errors"
	"reflect"
)

// load and begin split Start in two, so that many episodes share one decoded state.
var load, begin handler //nolint:unused // serve_layered.go reads them, and is built only for Wasm

func startFromBase[T any](f func(T) string) {
	var base *T
	load = func(input []byte) (any, error) {
		// What JSON works out about a type is then part of the base.
		_, _ = json.Marshal(members(nil))
		values := new(T)
		if err := json.Unmarshal(input, values); err != nil {
			return nil, err
		}
		base = values
		return nil, nil
	}
	begin = func(patch []byte) (any, error) {
		if base == nil {
			return nil, errors.New("no base state has been loaded")
		}
		if err := applyPatch(reflect.ValueOf(base).Elem(), patch); err != nil {
			return nil, err
		}
		return f(*base), nil
	}
}
