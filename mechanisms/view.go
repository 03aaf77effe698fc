package mechanisms

import "fmt"

// A View is how a task is presented. The zero value means [Hidden].
type View string

// The three views of one task. All have the same optimum and default.
const (
	// Hidden keeps the true values behind probes.
	Hidden View = "hidden"
	// Informed makes the public values the true ones.
	Informed View = "informed"
	// Written gives the whole problem as text, and takes one plan.
	Written View = "written"
)

// ParseView returns the view of a name; no name means [Hidden].
func ParseView(name string) (View, error) {
	switch v := View(name); v {
	case "":
		return Hidden, nil
	case Hidden, Informed, Written:
		return v, nil
	}
	return "", fmt.Errorf("there is no view %q; use hidden, informed or written", name)
}
