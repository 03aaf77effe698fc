package guest

import (
	"encoding/json"
	"errors"
	"reflect"
	"strconv"
)

// members are those of a JSON object.
type members = map[string]json.RawMessage

// applyPatch changes v, which was decoded from some JSON, to what decoding gives
// once patch is merged into that JSON (RFC 7386). It visits only what the patch
// names. An empty object changes nothing, whatever v is.
func applyPatch(v reflect.Value, patch []byte) error {
	if string(patch) == "{}" {
		return nil
	}
	var trimmed json.RawMessage
	if err := json.Unmarshal(patch, &trimmed); err != nil {
		return err
	}
	return patcher{}.value(v, trimmed, "", false)
}

// A patcher remembers the fields of the structs that it has met.
type patcher map[reflect.Type][]field

// value patches v, which must be settable. absent says that the JSON has no value there.
func (p patcher) value(v reflect.Value, patch json.RawMessage, path string, absent bool) error {
	if patch[0] != '{' {
		return replace(v, patch, path)
	}
	if _, custom := v.Addr().Interface().(json.Unmarshaler); custom {
		return mergeAsJSON(v, patch, path, absent)
	}
	_, isText := v.Addr().Interface().(textUnmarshaler)
	switch kind := v.Kind(); {
	case isText:
	case kind == reflect.Pointer:
		if absent = v.IsNil(); absent {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return p.value(v.Elem(), patch, path, absent)
	case kind == reflect.Interface && v.Type().NumMethod() == 0:
		object, _ := v.Interface().(map[string]any)
		held := reflect.ValueOf(&object).Elem()
		err := p.entries(held, patch, path)
		v.Set(held)
		return err
	case kind == reflect.Map:
		return p.entries(v, patch, path)
	case kind == reflect.Struct:
		return p.fields(v, patch, path, absent)
	}
	return replace(v, patch, path) // which words the mismatch
}

func (p patcher) entries(m reflect.Value, patch json.RawMessage, path string) error {
	if m.IsNil() {
		m.Set(reflect.MakeMap(m.Type()))
	}
	for name, change := range membersOf(patch) {
		key, err := mapKey(m.Type().Key(), name)
		if isNull(change) {
			if err == nil { // otherwise there is no such entry
				m.SetMapIndex(key, reflect.Value{})
			}
			continue
		}
		if err != nil {
			return locate(join(path, name), err)
		}
		entry, old := reflect.New(m.Type().Elem()).Elem(), m.MapIndex(key)
		if old.IsValid() {
			entry.Set(old)
		}
		if err := p.value(entry, change, join(path, name), !old.IsValid()); err != nil {
			return err
		}
		m.SetMapIndex(key, entry)
	}
	return nil
}

func (p patcher) fields(v reflect.Value, patch json.RawMessage, path string, absent bool) error {
	if p[v.Type()] == nil {
		p[v.Type()] = fieldsOf(v.Type())
	}
	for name, change := range membersOf(patch) {
		f := findField(p[v.Type()], name)
		if f == nil {
			continue
		}
		var err error
		switch target := f.in(v, !isNull(change)); {
		case !target.IsValid():
		case !target.CanSet(): // an embedded struct of an unexported type, which only package json can fill
			err = mergeAsJSON(v, object(f.name, change), path, false)
		case isNull(change):
			target.SetZero()
		case change[0] == '{':
			err = p.value(target, change, join(path, name), absent)
		default:
			// Decoding through the struct honours the options in the field's tag.
			target.SetZero()
			err = locate(join(path, name), json.Unmarshal(object(name, change), v.Addr().Interface()))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func replace(v reflect.Value, text []byte, path string) error {
	v.SetZero()
	return locate(path, json.Unmarshal(text, v.Addr().Interface()))
}

// mergeAsJSON patches a value that decodes itself, by way of the JSON that it writes.
func mergeAsJSON(v reflect.Value, patch json.RawMessage, path string, absent bool) error {
	var old []byte
	if !absent {
		var err error
		if old, err = json.Marshal(v.Addr().Interface()); err != nil {
			return locate(path, err)
		}
	}
	return replace(v, merge(old, patch), path)
}

// merge is RFC 7386 on two valid texts, of which old may be empty.
func merge(old, patch json.RawMessage) json.RawMessage {
	if patch[0] != '{' {
		return patch
	}
	merged := members{}
	if len(old) > 0 && old[0] == '{' {
		merged = membersOf(old)
	}
	for name, change := range membersOf(patch) {
		if isNull(change) {
			delete(merged, name)
		} else {
			merged[name] = merge(merged[name], change)
		}
	}
	text, _ := json.Marshal(merged) // every member is valid
	return text
}

type textUnmarshaler interface{ UnmarshalText([]byte) error }

// mapKey reads a key as package json does.
func mapKey(t reflect.Type, name string) (reflect.Value, error) {
	key := reflect.New(t).Elem()
	if custom, ok := key.Addr().Interface().(textUnmarshaler); ok {
		return key, custom.UnmarshalText([]byte(name))
	}
	switch kind, bits := t.Kind(), 8*int(t.Size()); {
	case kind == reflect.String:
		key.SetString(name)
		return key, nil
	case kind >= reflect.Int && kind <= reflect.Int64:
		if n, err := strconv.ParseInt(name, 10, bits); err == nil {
			key.SetInt(n)
			return key, nil
		}
	case kind >= reflect.Uint && kind <= reflect.Uintptr:
		if n, err := strconv.ParseUint(name, 10, bits); err == nil {
			key.SetUint(n)
			return key, nil
		}
	}
	return key, errors.New("the key is not of type " + t.String())
}

func membersOf(validObject json.RawMessage) (m members) {
	_ = json.Unmarshal(validObject, &m)
	return m
}

func object(name string, value json.RawMessage) json.RawMessage {
	return append(append(append(quote([]byte("{"), name), ':'), value...), '}')
}

func isNull(value json.RawMessage) bool { return value[0] == 'n' }

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

func locate(path string, err error) error {
	if err == nil || path == "" {
		return err
	}
	return errors.New("at " + path + ": " + err.Error())
}
