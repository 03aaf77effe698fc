package trace

import "github.com/orrery/orrery/sandbox"

// Limits bounds an episode. A zero field means the bundle's own figure, or else the default.
type Limits struct {
	sandbox.Limits
	// Arguments is the most bytes in one call's arguments.
	Arguments int `json:"arguments"`
	// Calls is the most calls in an episode, wrong ones included.
	Calls int `json:"calls"`
	Budgets
}

// Budgets bounds the work that grows with a state and not with a call. A field that was
// never set stays zero in a trace, so that one which needs none keeps the older format.
type Budgets struct {
	// LoadFuel is for reading a base state, once.
	LoadFuel int64 `json:"load_fuel,omitempty"`
	// StartFuel is for beginning one task. The default is the fuel of a call.
	StartFuel int64 `json:"start_fuel,omitempty"`
	// CheckFuel is for each report of a state, and for the checker.
	CheckFuel int64 `json:"check_fuel,omitempty"`
	// State is the most bytes of JSON in a state that a guest reports.
	State int64 `json:"state,omitempty"`
}
