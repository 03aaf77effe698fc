//go:build orrery

// This file is empty. It lets Go's tools accept the functions that have no body.
