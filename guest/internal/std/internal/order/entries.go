package order

import "reflect"

// Entries lists the keys and values of a map, for sorting.
func Entries(m reflect.Value) (keys, values []reflect.Value) {
	keys, values = make([]reflect.Value, m.Len()), make([]reflect.Value, m.Len())
	for i, entry := 0, m.MapRange(); entry.Next(); i++ {
		keys[i], values[i] = entry.Key(), entry.Value()
	}
	return keys, values
}
