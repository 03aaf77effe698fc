// Package errors makes and inspects errors.
package errors

import "reflect"

// The type names are Go's, because %T shows them.
type (
	errorString struct{ s string }
	joinError   struct{ errs []error }
)

var ErrUnsupported error = &errorString{"unsupported operation"}

func New(text string) error { return &errorString{text} }

func (e *errorString) Error() string { return e.s }

func Join(errs ...error) error {
	var kept []error
	for _, err := range errs {
		if err != nil {
			kept = append(kept, err)
		}
	}
	if kept == nil {
		return nil
	}
	return &joinError{kept}
}

func (e *joinError) Error() string {
	text := e.errs[0].Error()
	for _, err := range e.errs[1:] {
		text += "\n" + err.Error()
	}
	return text
}

func (e *joinError) Unwrap() []error { return e.errs }

func Unwrap(err error) error {
	if w, ok := err.(interface{ Unwrap() error }); ok {
		return w.Unwrap()
	}
	return nil
}

// search reports whether match accepts an error of err's tree, depth first.
func search(err error, match func(error) bool) bool {
	for ; err != nil; err = Unwrap(err) {
		if match(err) {
			return true
		}
		if w, ok := err.(interface{ Unwrap() []error }); ok {
			for _, branch := range w.Unwrap() {
				if search(branch, match) {
					return true
				}
			}
		}
	}
	return false
}

func Is(err, target error) bool {
	if target == nil {
		return err == nil
	}
	canCompare := reflect.TypeOf(target).Comparable()
	return search(err, func(err error) bool {
		if canCompare && err == target { //nolint:errorlint // this is errors.Is
			return true
		}
		e, ok := err.(interface{ Is(error) bool })
		return ok && e.Is(target)
	})
}

func As(err error, target any) bool {
	if err == nil {
		return false
	}
	if target == nil {
		panic("errors: target cannot be nil")
	}
	pointer := reflect.ValueOf(target)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		panic("errors: target must be a non-nil pointer")
	}
	slot := pointer.Elem()
	if _, ok := slot.Interface().(error); !ok && slot.Kind() != reflect.Interface {
		panic("errors: *target must be interface or implement error")
	}
	return search(err, func(err error) bool {
		if reflect.TypeOf(err).AssignableTo(slot.Type()) {
			slot.Set(reflect.ValueOf(err))
			return true
		}
		return offers(err, target)
	})
}

func AsType[E error](err error) (E, bool) {
	var target E
	found := search(err, func(err error) bool {
		if e, ok := err.(E); ok { //nolint:errorlint // this is errors.AsType
			target = e
			return true
		}
		return offers(err, &target)
	})
	return target, found
}

// offers lets an error with an As method fill target.
func offers(err error, target any) bool {
	e, ok := err.(interface{ As(any) bool })
	return ok && e.As(target)
}
