package guest

// End ends the episode when the tool that calls it has returned. A call that is
// rolled back ends nothing.
func End() { hostEnd() }
