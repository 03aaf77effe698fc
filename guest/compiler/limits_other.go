//go:build !unix

package compiler

import (
	"errors"
	"time"
)

const canLimitTools = false

var started = time.Now()

// processorTime has to go by the clock here.
func processorTime() time.Duration { return time.Since(started) }

func becomeTool([]string) error { return errors.ErrUnsupported }
